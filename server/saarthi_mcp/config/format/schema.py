"""The config's JSON Schema, and look-ups in it for hovers and completion."""

from functools import cache
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from saarthi_mcp.config.format.models import ConfigFileModel
from saarthi_mcp.config.format.spellings import FIELDS, SWITCHES, TRANSPORTS
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.wire import Json


class PlainSchema(GenerateJsonSchema):
    """Leaves out generated titles, and shows an optional field as absent rather than null."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        inner: Any = schema["schema"]
        if schema.get("default", ...) is None:
            return self.generate_inner(inner["schema"] if inner["type"] == "nullable" else inner)
        return super().default_schema(schema)


@cache
def config_schema() -> Json:
    schema = ConfigFileModel.model_json_schema(schema_generator=PlainSchema)
    entry = schema["$defs"]["ServerConfig"]["properties"]
    entry["type"]["examples"] = entry["type"]["enum"]
    entry["type"]["enum"] = [*entry["type"]["enum"], *TRANSPORTS]
    for spelling, field in FIELDS.items():
        shape = {"type": "boolean"} if spelling in SWITCHES else entry[field]
        if spelling == "transport":
            shape = {"anyOf": [{"enum": shape["enum"]}, {"$ref": "#/$defs/ServerConfig"}]}
        entry[spelling] = {**shape, "description": f"Another product's way to set `{field}`.", "doNotSuggest": True}
    return {"$schema": PlainSchema.schema_dialect, **schema, "title": "Saarthi MCP config", "allowTrailingCommas": True}


def schema_at(path: JsonPath, whole: Json | None = None) -> Json:
    """The schema of the value at a path, by default in a config file with the usual wrapper. Empty if unknown."""
    schema = whole = whole or config_schema()
    for step in path:
        inner = schema.get("items") if isinstance(step, int) else schema.get("properties", {}).get(step)
        inner = inner or schema.get("additionalProperties")
        schema = _flattened(inner, whole) if isinstance(inner, dict) else {}
    return schema


def _flattened(schema: Json, whole: Json) -> Json:
    for option in schema.get("anyOf", ()):
        schema = {**_flattened(option, whole), **schema}
    if "$ref" in schema:
        schema = {**whole["$defs"][schema["$ref"].rpartition("/")[2]], **schema}
    return schema
