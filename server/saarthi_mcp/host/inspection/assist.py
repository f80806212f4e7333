"""Completion and hover in a config file. Neither ever shows a variable's value."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.format.models import GLOBAL_ONLY_SETTINGS, ONLY_TOOLS
from saarthi_mcp.config.format.schema import schema_at
from saarthi_mcp.config.format.tool_names import fits
from saarthi_mcp.config.values.variables import BUILT_IN, NAME, PLACEHOLDER, read_reference
from saarthi_mcp.host.catalog.offers import catalogs
from saarthi_mcp.host.host import Host
from saarthi_mcp.jsonc.cursor import Cursor, locate
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.wire import Json

_OPEN_REFERENCE = re.compile(r"(?<!\$)\$(?:\{[\w:.-]*)?$")
_TOOL_LISTS = ("alwaysAllow", "autoApprove", "disabledTools", "enabledTools")
_EMPTY_VALUES = {"string": '"$1"', "array": "[$1]", "object": "{$1}"}
_ENTRY_SNIPPETS = {
    "stdio server": '"${1:name}": {\n\t"command": "${2:npx}",\n\t"args": [$3]\n}',
    "streamable-http server": '"${1:name}": {\n\t"type": "streamable-http",\n\t"url": "https://$2"\n}',
    "sse server": '"${1:name}": {\n\t"type": "sse",\n\t"url": "https://$2"\n}',
}


@dataclass(frozen=True)
class Suggestion:
    label: str
    kind: Literal["key", "value", "variable", "tool", "snippet"]
    # In LSP's snippet syntax.
    snippet: str
    documentation: str = ""


@dataclass(frozen=True)
class Explanation:
    start: int
    end: int
    text: str
    # False for text from a server, which must not be rendered.
    markdown: bool = True


def complete(host: Host, file: ConfigFile, offset: int) -> tuple[int, int, list[Suggestion]]:
    """The suggestions, and the span that they replace."""
    text = file.document.text
    cursor = locate(text, offset)
    if not cursor.on_key and (opened := _OPEN_REFERENCE.search(text, max(cursor.start, offset - 200), offset)):
        rest = re.compile(r"[\w:.-]*\}|").match(text, offset)
        return opened.start(), rest.end() if rest else offset, list(_variables(host))
    path = _usual_path(file, cursor.path)
    return not_yet_there(file, cursor, _keys(host, file, path, cursor) if cursor.on_key else _values(host, file, path))


def not_yet_there(file: ConfigFile, cursor: Cursor, found: Iterable[Suggestion]) -> tuple[int, int, list[Suggestion]]:
    present = file.document.root and file.document.root.find(*cursor.path)
    taken = set(present.members()) - {cursor.word} if present and cursor.on_key else set()
    return cursor.start, cursor.end, [each for each in found if each.label not in taken]


def explain(host: Host, file: ConfigFile, offset: int) -> Explanation | None:
    text = file.document.text
    cursor = locate(text, offset)
    if cursor.start == cursor.end:
        return None
    for match in PLACEHOLDER.finditer(text, cursor.start, cursor.end):
        if match.start() <= offset < match.end() and (reference := read_reference(match)):
            variables = host.resolution.variables(file.location.folder)
            if reference.source is None and reference.name in BUILT_IN:
                return Explanation(*match.span(), BUILT_IN[reference.name])
            state = "set in the vault" if variables.in_vault(reference) else "set in the environment"
            if variables.lookup(reference) is None:
                state = "not set" if reference.default is None else "not set, so the default is used"
            return Explanation(*match.span(), f"`{reference.name}` is {state}.")
    path = _usual_path(file, cursor.path)
    if tool := _tools_named_here(host, path, cursor.on_key).get(cursor.word):
        return tool_explanation(host, cursor, tool)
    return field_explanation(cursor, schema_at((*path, cursor.word) if cursor.on_key else path))


def tool_explanation(host: Host, cursor: Cursor, tool: Json) -> Explanation:
    parameters = ", ".join(tool["inputSchema"].get("properties", ()))
    summary = f"{tool['name']}({parameters})\n\n{tool.get('description') or ''}"
    return Explanation(cursor.start, cursor.end, host.masker.text(summary.strip()), markdown=False)


def field_explanation(cursor: Cursor, schema: Json) -> Explanation | None:
    if "description" not in schema:
        return None
    default = f"\n\nDefault: `{quote(schema['default'])}`" if "default" in schema else ""
    return Explanation(cursor.start, cursor.end, schema["description"] + default)


def _usual_path(file: ConfigFile, path: JsonPath) -> JsonPath:
    """The path as it would be with the usual wrapper."""
    for wrapper in (("servers",), ("mcp", "servers")):
        if path[: len(wrapper)] == wrapper:
            return ("mcpServers", *path[len(wrapper) :])
    return ("mcpServers", *path) if path and not file.servers_path and path[0] in file.entries else path


def _variables(host: Host) -> Iterator[Suggestion]:
    documented = {**BUILT_IN, **{f"secret:{name}": "From the vault." for name in host.vault.names()}}
    names = sorted(name for name in host.resolution.environment if re.fullmatch(NAME, name))
    for name, documentation in (documented | {f"env:{name}": "From the environment." for name in names}).items():
        yield Suggestion(f"${{{name}}}", "variable", _literal(f"${{{name}}}"), documentation)


def key_suggestion(cursor: Cursor, name: str, kind: Literal["key", "tool"], schema: Json) -> Suggestion:
    value = _EMPTY_VALUES.get(str(schema.get("type")), "$1") + ("," if cursor.next_kind == "string" else "")
    snippet = _literal(quote(name)) + ("" if cursor.next_kind == ":" else f": {value}")
    return Suggestion(name, kind, snippet, str(schema.get("description") or ""))


def value_suggestion(value: object, kind: Literal["value", "tool"] = "value", documentation: str = "") -> Suggestion:
    return Suggestion(value if isinstance(value, str) else quote(value), kind, _literal(quote(value)), documentation)


def _keys(host: Host, file: ConfigFile, path: JsonPath, cursor: Cursor) -> Iterator[Suggestion]:
    comma, key = "," if cursor.next_kind == "string" else "", partial(key_suggestion, cursor)
    if path == ("mcpServers",) and cursor.next_kind != ":":
        yield from (Suggestion(label, "snippet", snippet + comma) for label, snippet in _ENTRY_SNIPPETS.items())
    for name, tool in _tools_named_here(host, path, on_key=True).items():
        yield key(
            name,
            "tool",
            {"type": "string" if path[0] == "profiles" else "object", "description": tool.get("description")},
        )
    match path:
        case ("profiles", _):
            yield from (key(name, "key", {}) for name in host.definitions)
        case ("mcpServers", str() as server, "tools", str() as tool, "arguments"):
            yield from (key(name, "key", each) for name, each in _parameters(host, server, tool).items())
        case ("mcpServers", str() as server, "tools", str() as tool, "require"):
            parameters = _parameters(host, server, tool).items()
            yield from (key(name, "key", each | {"type": "object"}) for name, each in parameters)
    for name, schema in schema_at(path).get("properties", {}).items():
        global_only = name == "profiles" if not path else path == ("settings",) and name in GLOBAL_ONLY_SETTINGS
        if not schema.get("doNotSuggest") and not (global_only and file.location.folder):
            yield key(name, "key", schema_at((*path, name)))


def _values(host: Host, file: ConfigFile, path: JsonPath) -> Iterator[Suggestion]:
    for name, tool in _tools_named_here(host, path, on_key=False).items():
        yield Suggestion(name, "tool", _literal(quote(name)), tool.get("description") or "")
    if path[-3:-1] == ("sandbox", "env"):
        names = sorted(name for name in host.resolution.environment if re.fullmatch(NAME, name))
        yield from (Suggestion(name, "value", quote(name)) for name in names)
    schema = schema_at(path)
    choices = schema.get("examples") or schema.get("enum") or ([True, False] if schema.get("type") == "boolean" else [])
    for value in file.profiles if path == ("settings", "profile") else choices:
        yield value_suggestion(value)


def _tools_named_here(host: Host, path: JsonPath, on_key: bool) -> dict[str, Json]:
    match path:
        case ("mcpServers", str() as server, "tools") | ("profiles", _, str() as server) if on_key:
            return tools_of(host, server)
        case ("mcpServers", str() as server, field, int()) if field in _TOOL_LISTS:
            return tools_of(host, server)
        case ("profiles", _, str() as server, field, int()) if field == ONLY_TOOLS:
            return tools_of(host, server)
    return {}


def _parameters(host: Host, server: str, name: str) -> dict[str, Json]:
    schemas = (tool["inputSchema"] for each, tool in tools_of(host, server).items() if fits(each, name))
    pairs = (pair for schema in schemas for pair in schema.get("properties", {}).items())
    return {parameter: each if isinstance(each, dict) else {} for parameter, each in pairs}


def tools_of(host: Host, server: str) -> dict[str, Json]:
    found = catalogs(host, server) if server in host.definitions else ()
    return next((host.tool_catalog.shown(server, catalog).tools for _, catalog in found), {})


def _literal(text: str) -> str:
    return re.sub(r"[\\$}]", r"\\\g<0>", text)
