"""The fields of a server's form, as lines to type."""

from typing import Any

from saarthi_mcp.cli.values import convert
from saarthi_mcp.host.catalog.arguments import mismatches
from saarthi_mcp.wire import Json

_BOOLEANS = {"y": "true", "yes": "true", "n": "false", "no": "false"}


def field_prompt(schema: Json, name: str) -> str:
    field = schema["properties"][name]
    hints = [
        field.get("description"),
        "/".join(_options(field)) or ("y/n" if field.get("type") == "boolean" else field.get("type")),
        field.get("type") == "array" and "separated by commas",
        "default" in field and f"default {field['default']}",
        _is_needed(schema, name) and "required",
    ]
    return f"{field.get('title', name)} ({'; '.join(map(str, filter(None, hints)))}):"


def read_field(schema: Json, name: str, typed: str) -> tuple[Json, str | None]:
    """The field and its value, or nothing if it is left out; and what is wrong with that."""
    if not typed:
        return {}, "This field is required." if _is_needed(schema, name) else None
    kind = schema["properties"][name].get("type")
    value: Any = convert(schema, name, _BOOLEANS.get(typed.lower(), typed) if kind == "boolean" else typed)
    if kind == "array" and not isinstance(value, list):
        value = [each.strip() for each in typed.split(",")]
    problems = mismatches(schema, {name: value}, partial=True)
    return {name: value}, problems[0][1] if problems else None


def _is_needed(schema: Json, name: str) -> bool:
    return name in schema.get("required", ()) and "default" not in schema["properties"][name]


def _options(field: Json) -> list[str]:
    holder = field.get("items", field)
    titled = [(each.get("const"), each.get("title")) for each in holder.get("oneOf") or holder.get("anyOf") or ()]
    values = holder.get("enum", ())
    plain = zip(values, holder.get("enumNames") or [None] * len(values), strict=False)
    return [f"{value} = {title}" if title else str(value) for value, title in titled or plain]
