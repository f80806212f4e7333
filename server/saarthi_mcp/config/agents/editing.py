"""Gives an agent's JSON, TOML or YAML file a new value, and keeps its comments, order and style."""

import io
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from saarthi_mcp.config.agents import formats
from saarthi_mcp.config.agents.splicing import spliced
from saarthi_mcp.config.text_files import TextFile, read_text_file
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.edits import Editor, with_value
from saarthi_mcp.jsonc.lines import line_ending
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import apply_edits
from saarthi_mcp.wire import Json

_YAML_INDENT = re.compile(r"^[^\s#].*:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*( +)[^\s#-]", re.MULTILINE)


class AgentFile:
    """A file as it was read, and the `value` that it is to have."""

    def __init__(self, path: Path, stored: TextFile) -> None:
        self.path, self.stored = path, stored
        try:
            self.value = self.stored_value = formats.load(path, stored.text)
        except SaarthiError as error:
            raise SaarthiError(error.kind, f"{path} was left alone. Mend it first. {error.message}") from error
        # By its new path, the old path of each value that goes elsewhere as it is written.
        self.moved: dict[tuple[str, ...], tuple[str, ...]] = {}

    @classmethod
    def read(cls, path: Path) -> "AgentFile":
        try:
            stored = read_text_file(path, formats.LARGEST_FILE)
        except SaarthiError as error:
            raise SaarthiError(error.kind, f"{path} was left alone. {error.message}") from error
        return cls(path, stored)

    def text(self) -> str:
        if self.value == self.stored_value:
            return self.stored.text
        for text in self._edited_texts():
            if self._means_the_value(text):
                return text
        message = f"{self.path} is laid out in a way that Saarthi cannot edit safely. Make the change by hand."
        raise SaarthiError("invalidConfig", message)

    def _means_the_value(self, text: str) -> bool:
        try:
            return formats.load(self.path, text) == self.value
        except SaarthiError:
            return False

    def _edited_texts(self) -> Iterator[str]:
        text = self.stored.text
        if not (formats.is_toml(self.path) or formats.is_yaml(self.path)):
            yield self._edited_json()
            return
        ending = line_ending(text)
        edits = _toml_edits if formats.is_toml(self.path) else _yaml_edits
        ended = text if not text or text.endswith("\n") else text + ending
        for before, after in edits(ended.replace("\r\n", "\n"), self.stored_value, self.value):
            # The library's own layout is the second choice, for new lines that do not fit among the old ones.
            for lines in (ended, before.replace("\n", ending)):
                edited = spliced(lines, before, after, ending)
                yield edited if ended == text else edited.removesuffix(ending)

    def _edited_json(self) -> str:
        document = parse(self.stored.text)
        editor, value = Editor(document), self.value
        for target, source in self.moved.items():
            if node := document.root and document.root.find(*source):
                value = with_value(value, target, editor.source(node))
        return apply_edits(document.text, editor.assign_root(value))


def _toml_edits(text: str, old: Json, new: Json) -> Iterator[tuple[str, str]]:
    import tomlkit

    def edited(value: Json) -> str:
        _assign(document := tomlkit.parse(text), old, value)
        return document.as_string()

    before, rest, added = tomlkit.parse(text).as_string(), new, {}
    for path, table in _new_tables(old, new):
        rest, added = with_value(rest, path, None), with_value(added, path, table)
    # In the middle, a new table would come between another one and the comment above it.
    yield before, "\n".join(filter(None, [edited(rest), tomlkit.dumps(added)]))
    # An inline table cannot be continued further down.
    yield before, edited(new)


def _new_tables(old: Json, new: Json) -> Iterator[tuple[tuple[str, ...], Json]]:
    for key, value in new.items():
        if isinstance(value, dict) and key not in old:
            yield (key,), value
        elif isinstance(value, dict) and isinstance(old[key], dict):
            yield from (((key, *path), table) for path, table in _new_tables(old[key], value))


def _yaml_edits(text: str, old: Json, new: Json) -> Iterator[tuple[str, str]]:
    from ruamel.yaml import YAML

    yaml, indent = YAML(), _YAML_INDENT.search(text)
    yaml.preserve_quotes, yaml.width = True, 100_000
    yaml.indent(mapping=len(indent[1]) if indent else 2)

    def dump(document: Any) -> str:
        yaml.dump(document, stream := io.StringIO())
        return stream.getvalue()

    document = yaml.load(text)
    if document is None:
        # The library keeps no comments of a file that has nothing else.
        yield text, text + dump(new)
        return
    before = dump(document)
    _assign(document, old, new)
    yield before, dump(document) if new else ""


def _assign(container: Any, old: Json, new: Json) -> None:
    for key in old.keys() - new.keys():
        del container[key]
    for key, value in new.items():
        was = old.get(key)
        if isinstance(was, dict) and isinstance(value, dict):
            _assign(container[key], was, value)
        elif isinstance(was, list) and isinstance(value, list):
            _assign_list(container[key], was, value)
        elif key not in old or was != value:
            container[key] = value


def _assign_list(items: Any, old: list[Any], new: list[Any]) -> None:
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for operation, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if operation != "equal":
            for at in reversed(range(start, end)):
                del items[at]
            for offset, item in enumerate(new[new_start:new_end]):
                items.insert(start + offset, item)
