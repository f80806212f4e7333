"""Gives a value typed on the command line the type that a schema wants."""

import json
from typing import Any

from saarthi_mcp.host.catalog.arguments import mismatches
from saarthi_mcp.wire import Json

_ANNOTATIONS = {"title", "description", "default", "examples"}


def convert(schema: Json, name: str, text: str) -> Any:
    """Text stays text wherever the schema takes it as such. Otherwise it is read as JSON."""
    declared = schema.get("properties", {}).get(name)
    kind = declared.get("type") if isinstance(declared, dict) else None
    if kind == "string":
        return text
    try:
        parsed = json.loads(text.lower() if kind == "boolean" else text)
    except (ValueError, RecursionError):
        return text
    if not isinstance(declared, dict) or declared.keys() <= _ANNOTATIONS or isinstance(kind, str):
        return parsed
    return parsed if any(path[:1] == (name,) for path, _ in mismatches(schema, {name: text}, partial=True)) else text
