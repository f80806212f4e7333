"""Finds the servers in a piece of JSON from a README: with a wrapper, without one, or a single entry."""

import re
import textwrap
from typing import NamedTuple

from saarthi_mcp.config.checks.layout import Layout, holds_servers, looks_like_server
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import JsonPath, Node
from saarthi_mcp.limits import CONFIG_BYTES

_FENCE = re.compile(r"^[ \t]*(?:```+|~~~+)[^`~\n]*$", re.MULTILINE)


class Snippet(NamedTuple):
    text: str
    root: Node
    # The path of the object that holds the servers. None for a single entry, which is the root.
    holder: JsonPath | None
    servers: list[Node]


def without_fence(text: str) -> str:
    """The code of a Markdown block, without the prose around it."""
    if len(text) > CONFIG_BYTES:
        raise SaarthiError("tooLarge", "The pasted text is larger than the limit of a config file. Paste less.")
    parts = _FENCE.split(text.removeprefix("\ufeff"))
    if len(parts) > 3:
        raise SaarthiError("invalidConfig", "The pasted text has several blocks of code. Paste one.")
    code = parts[1] if len(parts) == 3 else "".join(parts)
    inline = re.fullmatch(r"(`+)([^`]+)\1", code.strip())
    return inline[2] if inline else textwrap.dedent(code).rstrip(" \t\r\n")


def read_snippet(text: str) -> Snippet:
    document = parse(text := text.rstrip(", \t\r\n"))
    if document.root and text[document.root.start] == '"':
        document = parse(text := f"{{{text}\n}}")
    for fault in document.problems[:1]:
        line = LineIndex(text).position(fault.start)[0] + 1
        raise SaarthiError("invalidConfig", f"Line {line} of the pasted JSON: {fault.message}")
    root = document.root
    if root and looks_like_server(root.value):
        return Snippet(text, root, None, [root])
    if root and isinstance(root.value, dict):
        layout = Layout(Editor(document), text, root, "global")
        if servers := layout.servers():
            return Snippet(text, root, layout.path, servers)
        # Other products have wrappers of their own.
        if wrapper := next((each for each in root.children if holds_servers(each.value)), None):
            servers = [each for each in wrapper.members().values() if looks_like_server(each.value)]
            return Snippet(text, root, (wrapper.name,), servers)
    raise SaarthiError("invalidConfig", 'The pasted JSON holds no server. Each needs a "command" or a "url".')
