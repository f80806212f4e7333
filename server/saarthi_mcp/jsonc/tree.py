"""What parsing gives. Offsets count characters of the text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

JsonPath = tuple[str | int, ...]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Node:
    """A value and where it stands. The values of an object carry their `key`."""

    __slots__ = ("children", "comma", "end", "key", "start", "value")

    def __init__(self, start: int, end: int, value: Any, children: Sequence["Node"] = ()) -> None:
        self.start = start
        self.end = end
        self.value = value
        self.children = children
        self.key: Node | None = None
        self.comma: int | None = None

    @property
    def name(self) -> str:
        return self.key.value if self.key else ""

    @property
    def label(self) -> "Node":
        """The token that stands for this value in a message: its key, if it has one."""
        return self.key or self

    def members(self) -> dict[str, "Node"]:
        """An object's values by key. Of two equal keys the last wins."""
        return {child.key.value: child for child in self.children if child.key}

    def find(self, *path: str | int) -> "Node | None":
        node: Node | None = self
        for step in path:
            if node is None:
                break
            if isinstance(step, str):
                node = next((child for child in reversed(node.children) if child.key and child.name == step), None)
            else:
                node = node.children[step] if isinstance(node.value, list) and step < len(node.children) else None
        return node

    def nearest(self, *path: str | int) -> "Node":
        """The node at a path, or the deepest one on the way to it."""
        child = self.find(*path[:1])
        return child.nearest(*path[1:]) if path and child else self

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class SyntaxProblem:
    start: int
    end: int
    message: str
    remedy: str | None = None
    edits: tuple[Edit, ...] = ()
    # The tree around this problem is a guess, so further checks there would raise false alarms.
    confusing: bool = False


@dataclass(frozen=True)
class Document:
    text: str
    root: Node | None
    problems: Sequence[SyntaxProblem] = ()


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        pieces += [text[done : edit.start], edit.text]
        done = max(done, edit.end)
    return "".join(pieces) + text[done:]
