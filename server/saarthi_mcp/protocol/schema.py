"""The method table as one JSON Schema, from which the TypeScript types and the reference are generated."""

from typing import Any

from pydantic import TypeAdapter

from saarthi_mcp.config.format.schema import PlainSchema
from saarthi_mcp.protocol.methods import METHODS, OUTGOING, InitializationOptions
from saarthi_mcp.wire import Json


def protocol_schema() -> Json:
    groups: dict[str, dict[str, tuple[Any, Any, str]]] = {
        "Requests": {name: (each.params, each.result, each.description) for name, each in METHODS.items()},
        "ServerRequests": {name: each for name, each in OUTGOING.items() if each.result},
        "ServerNotifications": {name: each for name, each in OUTGOING.items() if not each.result},
    }
    types = {
        InitializationOptions,
        *(kind for group in groups.values() for each in group.values() for kind in each[:2] if kind),
    }
    inputs: list[Any] = [(kind, "validation", TypeAdapter(kind)) for kind in types]
    schemas, shared = TypeAdapter.json_schemas(inputs, schema_generator=PlainSchema)

    def message(params: Any, result: Any, description: str) -> Json:
        parts = {"params": params, "result": result} if result else {"params": params}
        shape = _object({part: schemas[kind, "validation"] for part, kind in parts.items()})
        return {**shape, "description": " ".join(description.split())}

    tables = {title: _object({name: message(*each) for name, each in group.items()}) for title, group in groups.items()}
    options = schemas[InitializationOptions, "validation"]
    return {"title": "Protocol", **_object({**tables, "InitializationOptions": options}), **shared}


def _object(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
