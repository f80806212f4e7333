"""The smallest text edits that give a node a new value, in the style of the text around it."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from saarthi_mcp.jsonc.comments import LINE_END, STRING_OR_COMMENT, Commented, Comments, comments_between
from saarthi_mcp.jsonc.lines import indent_before, line_ending
from saarthi_mcp.jsonc.tree import Document, Edit, JsonPath, Node

_FIRST_INDENT = re.compile(r'[\r\n]([ \t]+)"')
_BLANK_TO_LINE_END = re.compile(r"[ \t]*(?=[\r\n])")
_SPACES = re.compile(r"[ \t]*")
_LONGEST_INLINE_LIST = 80


class Verbatim(str):
    """JSON source to put in as it is, comments included."""


class _Moved(NamedTuple):
    """A value's source on its way to another container, with the comments that stood around it."""

    source: str
    indent: str | None
    comments: list[str]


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
        """Comments inside the old value stay, in front of the new one."""
        indent = indent_before(self._text, node.label.start)
        new = self._render(value, indent)
        kept = set(STRING_OR_COMMENT.findall(new)) if isinstance(value, Verbatim) else ()
        inside = self._comments(node.start, node.end) if isinstance(node.value, dict | list) else ()
        return Edit(node.start, node.end, self._lead([each[1] for each in inside if each[1] not in kept], indent) + new)

    def source(self, node: Node) -> Verbatim:
        return Verbatim(self._text[node.start : node.end])

    def braces_for_brackets(self, node: Node) -> list[Edit]:
        """Half of making a list an object where it stands. The caller gives each item its key."""
        return [Edit(node.start, node.start + 1, "{"), Edit(node.end - 1, node.end, "}")]

    def move(self, parent: Node, node: Node, parts: Sequence[Node], into: Node) -> list[Edit]:
        """Removes `node`, and appends `parts` to `into` as they are written. They are `node`, or lie within it."""
        moved = [_Moved(self.source(each), indent_before(self._text, each.label.start), []) for each in parts]
        gaps = zip(
            [node.start, *(each.end for each in parts)], [*(each.start for each in parts), node.end], strict=True
        )
        for number, (start, end) in enumerate(gaps if parts else ()):
            for comment in self._comments(start, end):
                trails = number == len(parts) or (number and not LINE_END.search(self._text, start, comment.start()))
                moved[number - 1 if trails else number].comments.append(comment[1])
        add = moved if isinstance(into.value, list) else {each.name: it for each, it in zip(parts, moved, strict=True)}
        if parent is into:
            return self.change(into, [node], add)
        return self.change(into, add=add) + self.change(parent, [node])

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
        if between := [each[1] for each in self._comments(child.label.end, child.start)]:
            return [Edit(start, end, self._lead(between, indent)), *edits]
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
            return Edit(tail, tail, self._lines(add, closer_indent + self._step if last is None else last, ending))
        if own_indent is not None and not parent.children and isinstance(add, Mapping):
            return Edit(tail, closer, self._lines(add, own_indent + self._step) + self._newline + own_indent)
        return Edit(tail, tail, (" " if after_sibling else "") + ", ".join(self._items(add, None)) + ending)

    def _lines(self, values: Mapping[str, Any] | Sequence[Any], indent: str, ending: str = "") -> str:
        members, next_line = _members(values), self._newline + indent
        text = ""
        for number, (key, member) in enumerate(members, 1):
            value, comments = member if isinstance(member, Commented) else (member, Comments())
            item = self._item(key, value, indent) + ("," if number < len(members) else ending)
            above = "".join(next_line + each for each in comments.above)
            after = "".join([*(f" {each}" for each in comments.beside), *(next_line + each for each in comments.below)])
            text += self._own_line_ends(above) + next_line + item + self._own_line_ends(after)
        return text

    def _own_line_ends(self, text: str) -> str:
        return re.sub(r"\r\n?|\n", self._newline, text)

    def _items(self, values: Mapping[str, Any] | Sequence[Any], indent: str | None) -> list[str]:
        return [self._item(key, value, indent) for key, value in _members(values)]

    def _item(self, key: str, value: Any, indent: str | None) -> str:
        if isinstance(value, Commented):
            return self._own_line_ends(self._lead(value.comments.all, indent)) + self._item(key, value.value, indent)
        if not isinstance(value, _Moved):
            return key + self._render(value, indent)
        source = value.source
        if indent is not None and value.indent is not None:
            source = source.replace(self._newline + value.indent, self._newline + indent)
        return self._lead(value.comments, indent) + key + source

    def _comments(self, start: int, end: int) -> list[re.Match[str]]:
        return comments_between(self._text, start, end)

    def _lead(self, comments: Sequence[str], indent: str | None) -> str:
        next_line = self._newline + (indent or "")
        return "".join(each + (next_line if each.startswith("//") else " ") for each in comments)

    def _render(self, value: Any, indent: str | None) -> str:
        """`indent` is that of the value's line, or None to keep it on one line."""
        if isinstance(value, Verbatim):
            return value
        if not isinstance(value, dict | list):
            return quote(value)
        opener, closer = "{}" if isinstance(value, dict) else "[]"
        inline = opener + ", ".join(self._items(value, None)) + closer
        is_short_list = opener == "[" and len(inline) <= _LONGEST_INLINE_LIST
        if indent is None or not value or (is_short_list and not any(isinstance(each, Commented) for each in value)):
            return inline
        return opener + self._lines(value, indent + self._step) + self._newline + indent + closer


def _members(values: Mapping[str, Any] | Sequence[Any]) -> list[tuple[str, Any]]:
    """Each value, with the source that goes before it."""
    if isinstance(values, Mapping):
        return [(f"{quote(key)}: ", value) for key, value in values.items()]
    return [("", value) for value in values]


def quote(value: Any) -> str:
    """JSON source for a value. Only half a surrogate pair is escaped, as no encoding can store it."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
