"""One server's entry, and the way from its fields back to the text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.format.spellings import canonical, field_sources
from saarthi_mcp.config.problems import Fix, Problem
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import JsonPath, Node

STDIO_FIELDS = ("command", "args", "env", "envFile", "cwd")
REMOTE_FIELDS = ("url", "headers", "oauth")
LAUNCH_FIELDS = ("type", *STDIO_FIELDS, *REMOTE_FIELDS)


@dataclass(eq=False)
class Entry:
    node: Node
    text: str
    editor: Editor
    # None while the fields do not fit the model.
    config: ServerConfig | None = None
    problems: list[Problem] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.name = self.node.name
        self.sources = field_sources(self.node)
        self.fields = canonical(self.sources, self.text)

    def at(self, *path: str | int) -> Node:
        """The node of a field in whichever spelling it has, or the nearest one that exists."""
        places = self.sources.get(str(path[0])) if path else None
        return places[-1].node.nearest(*path[1:]) if places else self.node.label

    def within(self, path: JsonPath, part: str) -> Node:
        """The place of some text inside a string, or the whole string if escapes hide it."""
        node = self.at(*path)
        start = self.text.find(part, node.start, node.end)
        return node if start < 0 else Node(start, start + len(part), part)

    @cached_property
    def strings(self) -> list[tuple[JsonPath, str]]:
        """Every string in use in which variables work."""
        assert self.config
        keys = (*(STDIO_FIELDS if self.config.transport == "stdio" else REMOTE_FIELDS), "roots", "watchPaths")
        found = [each for key in keys if key in self.fields for each in strings_in((key,), self.fields[key])]
        if self.config.sandbox:
            found += strings_in(("sandbox",), {"read": self.config.sandbox.read, "write": self.config.sandbox.write})
        for tool, rule in self.config.tools.items():
            found += strings_in(("tools", tool, "arguments"), rule.arguments)
            found += strings_in(("tools", tool, "require"), rule.require)
        return found

    def replacing(self, title: str, path: JsonPath, value: Any) -> Fix:
        return Fix(title, [self.editor.replace(self.at(*path), value)])

    def removing(self, title: str, key: str) -> Fix:
        parent, node = self.sources[key][-1]
        return Fix(title, self.editor.change(parent, remove=[node]))

    def running(self, title: str, words: list[str]) -> Fix:
        """Makes `words` the command and its arguments."""
        parent = self.sources["command"][-1].parent
        arguments = {"args": words[1:]} if words[1:] or "args" in parent.value else {}
        return Fix(title, self.editor.assign(parent, {**parent.value, "command": words[0], **arguments}))


def strings_in(path: JsonPath, value: Any) -> Iterator[tuple[JsonPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings_in((*path, step), child)


def rewrite_strings(value: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: rewrite_strings(item, rewrite) for key, item in value.items()}
    if isinstance(value, list):
        return [rewrite_strings(item, rewrite) for item in value]
    return rewrite(value) if isinstance(value, str) else value
