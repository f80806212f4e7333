"""The format of a file of checks. These models validate it, and give its JSON Schema, hovers and completions."""

from functools import cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema

from saarthi_mcp.config.format.models import Model
from saarthi_mcp.config.format.schema import PlainSchema
from saarthi_mcp.wire import Json

_Texts = Annotated[
    list[str],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}),
]


class Expectation(Model):
    contains: _Texts | None = Field(None, description="Text that the result must contain, or a list of such texts.")
    matches: str | None = Field(
        None, description="A regular expression that must match somewhere in the result's text."
    )
    is_error: bool | None = Field(
        None,
        description="Whether the call must fail. With `true`, arguments that break the tool's schema are sent as they "
        "are. If absent, an error fails the check.",
    )
    structured: Any = Field(
        None,
        description="What `structuredContent` must hold. An object may have more keys. A list must have these items, "
        "in this order.",
    )
    # A model has a method called "schema".
    json_schema: dict[str, Any] | None = Field(
        None, alias="schema", description="A JSON Schema that `structuredContent` must fit."
    )

    @property
    def expects_structure(self) -> bool:
        return "structured" in self.model_fields_set


class Check(Model):
    name: str | None = Field(None, description="What reports call it. If absent, the tool's name.")
    server: str = Field(description="The server's name in the config.")
    tool: str = Field(description="The tool to call.")
    arguments: dict[str, Any] = Field(
        default_factory=dict, description="The call's arguments. `${projectDir}` is the only variable."
    )
    expect: Expectation = Field(description="All of this must hold. So must the tool's own `outputSchema`.")


class CheckFileModel(Model):
    checks: list[Check] = Field(description="They run in this order, on one connection to each server.")


def keys_in(model: type[Model]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


@cache
def checks_schema() -> Json:
    schema = CheckFileModel.model_json_schema(schema_generator=PlainSchema)
    return {"$schema": PlainSchema.schema_dialect, **schema, "title": "Saarthi MCP checks", "allowTrailingCommas": True}
