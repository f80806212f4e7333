"""Completion and hover in a file of checks."""

from collections.abc import Iterator
from itertools import islice

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.format.schema import schema_at
from saarthi_mcp.config.saved_checks.models import checks_schema
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection import assist
from saarthi_mcp.host.inspection.assist import Explanation, Suggestion, key_suggestion, value_suggestion
from saarthi_mcp.jsonc.cursor import Cursor, locate
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.wire import Json

_MOST_SNIPPETS = 500


def complete(host: Host, file: ConfigFile, offset: int) -> tuple[int, int, list[Suggestion]]:
    """The suggestions, and the span that they replace."""
    cursor = locate(file.document.text, offset)
    return assist.not_yet_there(file, cursor, (_keys if cursor.on_key else _values)(host, file, cursor))


def explain(host: Host, file: ConfigFile, offset: int) -> Explanation | None:
    cursor = locate(file.document.text, offset)
    if cursor.start == cursor.end:
        return None
    if cursor.path[2:] == ("tool",) and (tool := _tools(host, file, cursor.path).get(cursor.word)):
        return assist.tool_explanation(host, cursor, tool)
    path = (*cursor.path, cursor.word) if cursor.on_key else cursor.path
    return assist.field_explanation(cursor, schema_at(path, checks_schema()))


def _keys(host: Host, file: ConfigFile, cursor: Cursor) -> Iterator[Suggestion]:
    for name, schema in _properties(_from_tool(host, file, cursor.path)).items():
        yield key_suggestion(cursor, name, "key", schema)
    for name in schema_at(cursor.path, checks_schema()).get("properties", ()):
        yield key_suggestion(cursor, name, "key", schema_at((*cursor.path, name), checks_schema()))


def _values(host: Host, file: ConfigFile, cursor: Cursor) -> Iterator[Suggestion]:
    match cursor.path:
        case ("checks", int()):
            tools = ((server, tool) for server in host.definitions for tool in assist.tools_of(host, server))
            for server, tool in islice(tools, _MOST_SNIPPETS):
                snippet = _new_check(server, tool) + ("," if cursor.next_kind == "{" else "")
                yield Suggestion(f"{server}: {tool}", "snippet", snippet)
        case ("checks", int(), "server"):
            yield from map(value_suggestion, host.definitions)
        case ("checks", int(), "tool"):
            for name, tool in _tools(host, file, cursor.path).items():
                yield value_suggestion(name, "tool", str(tool.get("description") or ""))
        case path:
            schema = _from_tool(host, file, path) or schema_at(path, checks_schema())
            choices = [True, False] if schema.get("type") == "boolean" else schema.get("enum")
            yield from map(value_suggestion, choices if isinstance(choices, list) else ())


def _new_check(server: str, tool: str) -> str:
    server, tool = value_suggestion(server).snippet, value_suggestion(tool).snippet
    fields = [f'"server": {server}', f'"tool": {tool}', '"arguments": {$1}', '"expect": { "contains": "$2" }']
    return "{\n\t" + ",\n\t".join(fields) + "\n}"


def _from_tool(host: Host, file: ConfigFile, path: JsonPath) -> Json:
    """The part of the tool's own schemas that describes this place."""
    match path:
        case ("checks", int(), "arguments", *steps):
            key = "inputSchema"
        case ("checks", int(), "expect", "structured", *steps):
            key = "outputSchema"
        case _:
            return {}
    schema = _tools(host, file, path).get(_field(file, path, "tool"), {}).get(key)
    for step in steps:
        if isinstance(schema, dict):
            schema = schema.get("items") if isinstance(step, int) else _properties(schema).get(step)
    return schema if isinstance(schema, dict) else {}


def _properties(schema: Json) -> dict[str, Json]:
    found = schema["properties"] if isinstance(schema.get("properties"), dict) else {}
    return {name: each if isinstance(each, dict) else {} for name, each in found.items()}


def _tools(host: Host, file: ConfigFile, path: JsonPath) -> dict[str, Json]:
    return assist.tools_of(host, _field(file, path, "server"))


def _field(file: ConfigFile, path: JsonPath, key: str) -> str:
    """Of the check that the path leads into."""
    node = file.document.root and file.document.root.find(*path[:2], key)
    return node.value if node and isinstance(node.value, str) else ""
