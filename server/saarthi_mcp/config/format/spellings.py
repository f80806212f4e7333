"""Other products' spellings of an entry, read as Saarthi's own."""

from typing import Any, NamedTuple

from saarthi_mcp.jsonc.tree import Node
from saarthi_mcp.wire import Json

TRANSPORTS = {
    "local": "stdio",
    "http": "streamable-http",
    "streamable_http": "streamable-http",
    "streamableHttp": "streamable-http",
    "remote": "streamable-http",
}
FIELDS = {
    "autoApprove": "alwaysAllow",
    "serverUrl": "url",
    "transport": "type",
    "enabled": "disabled",
    "trust": "permission",
    "hitl": "permission",
}
SWITCHES = ("enabled", "trust", "hitl")


class FieldPlace(NamedTuple):
    """Where a field stands, and the object that holds it."""

    parent: Node
    node: Node


def field_sources(entry: Node) -> dict[str, list[FieldPlace]]:
    """Every place that sets each field, the one that wins last."""
    sources: dict[str, list[FieldPlace]] = {}
    for key, node in entry.members().items():
        if key == "transport" and isinstance(node.value, dict):
            places = [FieldPlace(node, each) for each in node.members().values()]
        else:
            places = [FieldPlace(entry, node)]
        for place in places:
            sources.setdefault(FIELDS.get(place.node.name, place.node.name), []).append(place)
    for key, places in sources.items():
        if len(places) > 1:
            # Saarthi's own spelling wins, and then a field of the entry itself over one inside "transport".
            places.sort(key=lambda place: (place.node.name == key, place.parent is entry, place.node.name == "hitl"))
    return sources


def canonical(sources: dict[str, list[FieldPlace]], text: str) -> Json:
    fields: Json = {}
    for key, places in sources.items():
        for _, node in places:
            value = _value(key, node, text)
            if node.name in SWITCHES and value is None:
                continue
            if key == "alwaysAllow" and isinstance(value, list) and isinstance(fields.get(key), list):
                value = value + [name for name in fields[key] if name not in value]
            if key == "permission" and value == "allow" and fields.get(key) in ("ask", "deny"):
                continue
            # A server that either spelling switches off stays off.
            if key == "disabled" and value is False and fields.get(key):
                value = True
            fields[key] = value
    return fields


def _value(key: str, node: Node, text: str) -> Any:
    value = node.value
    if node.name in SWITCHES:
        if not isinstance(value, bool):
            return None
        if node.name == "enabled":
            return not value
        return {"trust": "allow", "hitl": "ask"}[node.name] if value else None
    if key == "type" and isinstance(value, str):
        return TRANSPORTS.get(value, value)
    if key == "args" and isinstance(value, list):
        return [numbers_as_text(child, text) for child in node.children]
    if key in ("env", "headers") and isinstance(value, dict):
        return {name: numbers_as_text(child, text) for name, child in node.members().items()}
    return value


def numbers_as_text(node: Node, text: str) -> Any:
    # The source text, because version 3.10 is not 3.1.
    return text[node.start : node.end] if isinstance(node.value, int | float) else node.value


# The released name.
Source = FieldPlace
