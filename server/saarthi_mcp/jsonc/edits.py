"""The smallest text edits that give a node a new value, in the style of the text around it."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from saarthi_mcp.jsonc.lines import indent_before, line_ending
from saarthi_mcp.jsonc.tree import Document, Edit, JsonPath, Node

_FIRST_INDENT = re.compile(r'[\r\n]([ \t]+)"')
_BLANK_TO_LINE_END = re.compile(r"[ \t]*(?=[\r\n])")
_SPACES = re.compile(r"[ \t]*")
_LONGEST_INLINE_LIST = 80


class Verbatim(str):
    """JSON source to put in as it is, comments included."""


def with_value(value: Any, path: JsonPath, new: Any) -> Any:
    """A copy of an object with `new` at a path of keys. None removes the key."""
    if not path:
        return new
    copy = dict(value) if isinstance(value, dict) else {}
    if new is None and path[0] not in copy:
        return value
    child = with_value(copy.get(path[0]), path[1:], new)
    if new is None and len(path) == 1:
        del copy[path[0]]
    else:
        copy[path[0]] = child
    return copy


class Editor:
    def __init__(self, document: Document) -> None:
        self._text = document.text
        self._root = document.root

    @cached_property
    def _newline(self) -> str:
        return line_ending(self._text)

    @cached_property
    def _step(self) -> str:
        found = _FIRST_INDENT.search(self._text)
        return found[1] if found else "  "

    def assign_root(self, value: Any) -> list[Edit]:
        if self._root:
            return self.assign(self._root, value)
        lead = self._newline if self._text and not self._text.endswith(("\r", "\n")) else ""
        return [Edit(len(self._text), len(self._text), lead + self._render(value, "") + self._newline)]

    def assign(self, node: Node, value: Any) -> list[Edit]:
        if value is node.value:
            return []
        if isinstance(node.value, dict) and isinstance(value, dict):
            members = node.members()
            edits = [edit for key, child in members.items() if key in value for edit in self.assign(child, value[key])]
            removed = [child for child in node.children if child.name not in value]
            return edits + self.change(node, removed, {key: value[key] for key in value if key not in members})
        if isinstance(node.value, list) and isinstance(value, list):
            return self._assign_list(node, value)
        if type(node.value) is type(value) and node.value == value:
            return []
        return [self.replace(node, value)]

    def replace(self, node: Node, value: Any) -> Edit:
        return Edit(node.start, node.end, self._render(value, indent_before(self._text, node.label.start)))

    def change(
        self, parent: Node, remove: Collection[Node] = (), add: Mapping[str, Any] | Sequence[Any] = ()
    ) -> list[Edit]:
        """Removes some children of a container and appends others."""
        if not remove and not add:
            return []
        gone = set(remove)
        kept = [child for child in parent.children if child not in gone]
        trailing_comma = bool(parent.children) and parent.children[-1].comma is not None
        tail = parent.end - 1
        while self._text[tail - 1] in " \t\r\n":
            tail -= 1
        edits = [edit for child in remove for edit in self._removal(parent, child, tail)]
        if add:
            if kept and kept[-1].comma is None:
                edits.append(Edit(kept[-1].end, kept[-1].end, ","))
            edits.append(self._addition(parent, tail, add, after_sibling=bool(kept), comma=trailing_comma))
        elif kept and kept[-1].comma is not None and not trailing_comma:
            edits.append(Edit(kept[-1].comma, kept[-1].comma + 1, ""))
        return edits

    def _assign_list(self, node: Node, values: list[Any]) -> list[Edit]:
        if len(values) == len(node.children):
            return [edit for child, new in zip(node.children, values, strict=True) for edit in self.assign(child, new)]
        matched = 0
        removed: list[Node] = []
        for child in node.children:
            if matched < len(values) and not self.assign(child, values[matched]):
                matched += 1
            else:
                removed.append(child)
        return self.change(node, removed, values[matched:])

    def _removal(self, parent: Node, child: Node, tail: int) -> list[Edit]:
        start, end, comma = child.label.start, child.end, child.comma
        edits: list[Edit] = []
        if comma is not None and self._text[end:comma].strip():
            edits.append(Edit(comma, comma + 1, ""))
        elif comma is not None:
            end = comma + 1
        indent = indent_before(self._text, start)
        if indent is not None and _BLANK_TO_LINE_END.match(self._text, end):
            start -= len(indent)
            start -= 2 if self._text.endswith("\r\n", 0, start) else 1
        elif indent is None and child is parent.children[-1]:
            while self._text[start - 1] == " ":
                start -= 1
        elif spaces := _SPACES.match(self._text, end, tail):
            end = max(end, spaces.end())
        return [Edit(start, end, ""), *edits]

    def _addition(
        self, parent: Node, tail: int, add: Mapping[str, Any] | Sequence[Any], *, after_sibling: bool, comma: bool
    ) -> Edit:
        closer = parent.end - 1
        closer_indent = indent_before(self._text, closer)
        own_indent = indent_before(self._text, parent.label.start)
        ending = "," if comma else ""
        if closer_indent is not None:
            last = indent_before(self._text, parent.children[-1].label.start) if parent.children else None
            return Edit(tail, tail, self._lines(add, closer_indent + self._step if last is None else last) + ending)
        if own_indent is not None and not parent.children and isinstance(add, Mapping):
            return Edit(tail, closer, self._lines(add, own_indent + self._step) + self._newline + own_indent)
        return Edit(tail, tail, (" " if after_sibling else "") + ", ".join(self._items(add, None)) + ending)

    def _lines(self, values: Mapping[str, Any] | Sequence[Any], indent: str) -> str:
        return ",".join(self._newline + indent + item for item in self._items(values, indent))

    def _items(self, values: Mapping[str, Any] | Sequence[Any], indent: str | None) -> list[str]:
        if isinstance(values, Mapping):
            return [f"{quote(key)}: {self._render(value, indent)}" for key, value in values.items()]
        return [self._render(value, indent) for value in values]

    def _render(self, value: Any, indent: str | None) -> str:
        """`indent` is that of the value's line, or None to keep it on one line."""
        if isinstance(value, Verbatim):
            return value
        if not isinstance(value, dict | list):
            return quote(value)
        opener, closer = "{}" if isinstance(value, dict) else "[]"
        inline = opener + ", ".join(self._items(value, None)) + closer
        if indent is None or not value or (opener == "[" and len(inline) <= _LONGEST_INLINE_LIST):
            return inline
        return opener + self._lines(value, indent + self._step) + self._newline + indent + closer


def quote(value: Any) -> str:
    """JSON source for a value. Only half a surrogate pair is escaped, as no encoding can store it."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
