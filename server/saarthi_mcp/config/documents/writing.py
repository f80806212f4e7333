"""Changes to a config file's value. They see the entry as written, never an expanded variable."""

import re
from collections.abc import Mapping
from typing import Any

from saarthi_mcp.config.checks.layout import Layout, looks_like_server
from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.spellings import FIELDS
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.edits import Editor, Verbatim, with_value
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import JsonPath, Node, apply_edits
from saarthi_mcp.limits import CONFIG_BYTES
from saarthi_mcp.wire import Json

_FENCE = re.compile(r"^[ \t]*```\w*", re.MULTILINE)


def rewritten(file: ConfigFile, changes: Mapping[JsonPath, Any]) -> str:
    """The file's text with new values at some paths. None removes a key."""
    value = file.document.root.value if file.document.root else {}
    for path, new in changes.items():
        value = with_value(value, path, new)
    return apply_edits(file.document.text, Editor(file.document).assign_root(value))


def with_fields(entry: Entry, fields: Json) -> Json:
    """The entry's value with some fields set, in the spellings that it already uses."""
    value = entry.node.value if isinstance(entry.node.value, dict) else {}
    for key, new in fields.items():
        if key in ("trust", "hitl"):
            value = with_value(value, (key,), new)
            continue
        places = entry.sources.get(FIELDS.get(key, key), [])
        paths = [(node.name,) if parent is entry.node else (parent.name, node.name) for parent, node in places]
        target = paths[-1] if paths and key not in FIELDS and paths[-1][-1] not in ("trust", "hitl") else (key,)
        for path in paths:
            value = value if path == target else with_value(value, path, None)
        inverted = key == "disabled" and target[-1] == "enabled" and isinstance(new, bool)
        value = with_value(value, target, not new if inverted else new)
    return value


def pasted_servers(text: str, name: str | None) -> Json:
    """The servers in a snippet from a README: with a wrapper, without one, or a single entry."""
    if len(text) > CONFIG_BYTES:
        raise SaarthiError("tooLarge", "The pasted text is larger than the limit of a config file. Paste less.")
    text = _FENCE.sub("", text.removeprefix("\ufeff")).rstrip(", \t\r\n")
    document = parse(text)
    if document.root and text[document.root.start] == '"':
        document = parse(text := f"{{{text}\n}}")
    for fault in document.problems[:1]:
        line = LineIndex(text).position(fault.start)[0] + 1
        raise SaarthiError("invalidConfig", f"Line {line} of the pasted JSON: {fault.message}")
    root = document.root
    if root and looks_like_server(root.value):
        if not name:
            raise SaarthiError("invalidConfig", 'This entry has no name. Paste it as "name": { ... }.')
        return {name: keeping_numbers(root, text)}
    is_object = root and isinstance(root.value, dict)
    nodes = Layout(Editor(document), text, root, "global").servers() if root and is_object else []
    if not nodes:
        raise SaarthiError("invalidConfig", 'The pasted JSON holds no server. Each needs a "command" or a "url".')
    return {node.name: keeping_numbers(node, text) for node in nodes}


def keeping_numbers(node: Node, text: str) -> Any:
    """Decimals stay as typed, because an argument 3.10 is not 3.1."""
    if isinstance(node.value, dict):
        return {key: keeping_numbers(child, text) for key, child in node.members().items()}
    if isinstance(node.value, list):
        return [keeping_numbers(child, text) for child in node.children]
    return Verbatim(text[node.start : node.end]) if isinstance(node.value, float) else node.value
