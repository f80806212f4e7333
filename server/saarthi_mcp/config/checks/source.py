"""Mistakes that are legal JSON, and show only in the source text."""

import re
from collections.abc import Iterator

from saarthi_mcp.config.checks.layout import holds_servers, looks_like_server
from saarthi_mcp.config.checks.shape import merging
from saarthi_mcp.config.format.restrictions import limits_arguments, restricts, restricts_all, states_any
from saarthi_mcp.config.problems import Fix, Problem, lost_restriction, problem
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.scanner import as_typed
from saarthi_mcp.jsonc.tree import Node

_WINDOWS_PATH = re.compile(r'"(?:--?[\w-]+=)?(?:[A-Za-z]:\\|\.{1,2}\\|~\\|\\\\\w|(?:%\w+%|\$\{[\w:]+\})\\)')
_RELATIVE_PATH = re.compile(r'"[\w.-]+(?:\\[\w.-]+)+\.\w{1,4}"')
_SINGLE_BACKSLASH = re.compile(r'\\\\|\\u[0-9a-fA-F]{4}|\\["/].|(\\)')


def source_problems(editor: Editor, text: str, root: Node) -> Iterator[Problem]:
    lines: LineIndex | None = None
    containers = [(root, False)]
    while containers:
        parent, in_require = containers.pop()
        containers += [(child, in_require or _is_require(child)) for child in parent.children if child.children]
        if isinstance(parent.value, dict) and len(parent.value) < len(parent.children):
            lines = lines or LineIndex(text)
            yield from _duplicates(editor, parent, lines, in_require)
    yield from backslash_problems(editor, text, root)


def backslash_problems(editor: Editor, text: str, root: Node) -> Iterator[Problem]:
    if "\\" in text:
        for node in root.walk():
            if isinstance(node.value, str) and _has_single_backslashes(source := text[node.start : node.end]):
                message = "JSON reads a single backslash as an escape (\\t is a tab). Write each one in a path as \\\\."
                fix = Fix("Double the backslashes", [editor.replace(node, as_typed(source))])
                yield problem("backslash-path", node, message, fix)


def _has_single_backslashes(source: str) -> bool:
    is_path = _WINDOWS_PATH.match(source) or _RELATIVE_PATH.fullmatch(source)
    return bool(is_path) and any(match[1] for match in _SINGLE_BACKSLASH.finditer(source))


def _is_require(node: Node) -> bool:
    return node.name == "require" and limits_arguments(node.name, node.value)


def _duplicates(editor: Editor, parent: Node, lines: LineIndex, in_require: bool) -> Iterator[Problem]:
    winners = parent.members()
    losers = [child for child in parent.children if winners[child.name] is not child]
    for loser in losers:
        line = lines.position(winners[loser.name].label.start)[0] + 1
        message = f'"{loser.name}" appears again on line {line}. The last one wins, so this one is ignored.'
        winner = winners[loser.name]
        if loser.value != winner.value and (in_require or _is_restriction(parent, loser)):
            merge = merging(editor, parent, loser, winner) if loser.name == "disabledTools" else None
            yield lost_restriction("duplicate-key", loser.label, f"{message} Merge the two.", merge)
        else:
            # An ignored entry's restrictions hold its server back, which removing them would undo.
            restricted = loser.value != winner.value and any(states_any(each.value) for each in loser.walk())
            remove = None if restricted else Fix("Remove this one", editor.change(parent, [loser]))
            yield problem("duplicate-key", loser.label, message, remove)
    for name in dict.fromkeys(loser.name for loser in losers):
        message = f'"{name}" appears more than once. This last one wins; rename or remove the others.'
        yield problem("duplicate-key", winners[name].label, message)


def _is_restriction(parent: Node, node: Node) -> bool:
    if parent.name in ("env", "headers", "arguments") or looks_like_server(node.value) or holds_servers(node.value):
        return False
    if node.name == "settings" or parent.name == "settings":
        return restricts_all(node.value if node.name == "settings" else {node.name: node.value})
    about_tools = "tools" in (parent.name, node.name)
    if any(each.name == "arguments" and each.value for each in (node.walk() if about_tools else [node])):
        return True
    return states_any(node.value) if parent.name == "tools" else restricts(node.name, node.value)
