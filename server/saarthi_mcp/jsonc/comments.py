"""A document's comments by the value that each belongs to, so that they can go with it to another document."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from saarthi_mcp.jsonc.tree import JsonPath, Node

STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\r\n]|\\.)*+"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
LINE_END = re.compile(r"[\r\n]")


@dataclass
class Comments:
    above: list[str] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)

    @property
    def all(self) -> list[str]:
        return [*self.above, *self.beside, *self.below]


class Commented(NamedTuple):
    """A value to add to a container, with its comments."""

    value: Any
    comments: Comments


def comments_between(text: str, start: int, end: int) -> list[re.Match[str]]:
    return [each for each in STRING_OR_COMMENT.finditer(text, start, end) if each[1]]


def comments_by_path(root: Node, text: str) -> dict[JsonPath, Comments]:
    found: dict[JsonPath, Comments] = {}

    def of(path: JsonPath) -> Comments:
        return found.setdefault(path, Comments())

    def visit(node: Node, path: JsonPath) -> None:
        start, previous = node.start, None
        for index, child in enumerate((*node.children, None)):
            own = child and (*path, child.name if child.key else index)
            for comment in comments_between(text, start, child.start if child else node.end):
                if previous and not LINE_END.search(text, start, comment.start()):
                    of(previous).beside.append(comment[1])
                elif previous and not own:
                    of(previous).below.append(comment[1])
                else:
                    of(own or path).above.append(comment[1])
            if child and own:
                visit(child, own)
                start, previous = child.end, own

    visit(root, ())
    for start, end in ((0, root.start), (root.end, len(text))):
        of(()).above += [each[1] for each in comments_between(text, start, end)]
    return found


def with_comments(value: Any, comments: Mapping[JsonPath, Comments]) -> Any:
    """The comments of a path that the value lacks go above the whole."""
    left = dict(comments)
    own = left.pop((), Comments())

    def inside(parent: Any, path: JsonPath) -> Any:
        if isinstance(parent, dict):
            return {key: child(item, (*path, key)) for key, item in parent.items()}
        if isinstance(parent, list):
            return [child(item, (*path, index)) for index, item in enumerate(parent)]
        return parent

    def child(item: Any, path: JsonPath) -> Any:
        return Commented(inside(item, path), left.pop(path)) if path in left else inside(item, path)

    whole = inside(value, ())
    own = Comments([*own.above, *(each for orphans in left.values() for each in orphans.all)], own.beside, own.below)
    return Commented(whole, own) if own.all else whole
