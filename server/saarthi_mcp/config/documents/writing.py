"""Changes to a config file's value. They see the entry as written, never an expanded variable."""

from collections.abc import Mapping, Sequence
from typing import Any

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.documents.snippets import read_snippet, without_fence
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.spellings import FIELDS
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.edits import Editor, Verbatim, with_value
from saarthi_mcp.jsonc.tree import JsonPath, Node, apply_edits
from saarthi_mcp.wire import Json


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
        if key == "disabled" and (new is None or isinstance(new, bool)):
            value = _switched(value, paths, off=bool(new))
            continue
        target = paths[-1] if paths and key not in FIELDS and paths[-1][-1] not in ("trust", "hitl") else (key,)
        for path in paths:
            value = value if path == target else with_value(value, path, None)
        value = with_value(value, target, new)
    return value


def _switched(value: Json, paths: Sequence[JsonPath], *, off: bool) -> Json:
    """The user's keys stay where they are, with their comments. Switching on needs no new key."""
    for path in paths or ([("disabled",)] if off else []):
        value = with_value(value, path, not off if path[-1] == "enabled" else off)
    return value


def pasted_servers(text: str, name: str | None) -> Json:
    """The servers in a snippet from a README, as plain values. `name` is for a single one."""
    snippet = read_snippet(without_fence(text))
    if snippet.holder is None and not name:
        raise SaarthiError("invalidConfig", 'This entry has no name. Paste it as "name": { ... }.')
    given = name if len(snippet.servers) == 1 else None
    return {given or node.name: keeping_numbers(node, snippet.text) for node in snippet.servers}


def keeping_numbers(node: Node, text: str) -> Any:
    """Decimals stay as typed, because an argument 3.10 is not 3.1."""
    if isinstance(node.value, dict):
        return {key: keeping_numbers(child, text) for key, child in node.members().items()}
    if isinstance(node.value, list):
        return [keeping_numbers(child, text) for child in node.children]
    return Verbatim(text[node.start : node.end]) if isinstance(node.value, float) else node.value
