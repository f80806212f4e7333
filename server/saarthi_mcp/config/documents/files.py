"""One config file, read and checked as far as its text alone allows."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from saarthi_mcp.config.checks.fields import check_entry
from saarthi_mcp.config.checks.holds import Holds, find_holds
from saarthi_mcp.config.checks.layout import WRAPPER, Layout
from saarthi_mcp.config.checks.profiles import read_profiles
from saarthi_mcp.config.checks.settings import read_project_settings, read_settings
from saarthi_mcp.config.checks.source import source_problems
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import Scope, Settings, WrittenProfile
from saarthi_mcp.config.problems import Fix, Problem, capped, first_error, problem
from saarthi_mcp.config.text_files import TOO_LARGE
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import Document, JsonPath, Node
from saarthi_mcp.limits import CONFIG_BYTES, CONFIG_SERVERS

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/])+')


@dataclass(frozen=True)
class Location:
    path: Path
    # The workspace folder that owns a project file.
    folder: Path | None = None

    @property
    def scope(self) -> Scope:
        return "project" if self.folder else "global"


@dataclass(eq=False)
class ConfigFile:
    location: Location
    document: Document
    # The problems outside the entries.
    problems: list[Problem] = field(default_factory=list)
    # Why the file as a whole cannot be used or written to.
    fault: Problem | None = None
    entries: dict[str, Entry] = field(default_factory=dict)
    servers_path: JsonPath = (WRAPPER,)
    settings: Settings = field(default_factory=Settings)
    settings_fault: Problem | None = None
    profiles: dict[str, WrittenProfile] = field(default_factory=dict)
    holds: Holds = field(default_factory=Holds)

    @cached_property
    def lines(self) -> LineIndex:
        return LineIndex(self.document.text)

    def may_define(self, name: str) -> bool:
        """For a file with a fault, whose structure is a guess: any mention of the name counts."""
        text = self._unescaped_text
        # Unreadable, filled with zeros by a crash, or cut off in the middle of this name.
        last_word = text[-len(name) - 1 :].rpartition('"')
        if not text or text.endswith("\0") or (last_word[1] and last_word[2] and name.startswith(last_word[2])):
            return True
        return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", text))

    @cached_property
    def _unescaped_text(self) -> str:
        return _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), self.document.text)

    def describe(self, found: Problem) -> str:
        return f"{self.location.path}, line {self.lines.position(found.start)[0] + 1}: {found.message}"


def unreadable_file(location: Location, message: str, text: str = "") -> ConfigFile:
    fault = problem("syntax", Node(0, 0, None), message)
    return ConfigFile(location, Document(text, None), [fault], fault)


def syntax_problems(document: Document) -> Iterator[Problem]:
    for each in document.problems:
        fixes = [Fix(each.remedy, each.edits)] if each.remedy else []
        yield Problem("syntax", "error", each.start, each.end, each.message, fixes)


def read_config(location: Location, text: str) -> ConfigFile:
    if len(text) > CONFIG_BYTES:
        return unreadable_file(location, TOO_LARGE)
    document = parse(text)
    file = ConfigFile(location, document, list(syntax_problems(document)))
    root = document.root
    if root and not any(each.confusing for each in document.problems):
        if isinstance(root.value, dict):
            _read_content(file, root)
        else:
            message = 'The file must be one object, such as {"mcpServers": {}}.'
            file.fault = problem("wrong-type", Node(root.start, root.start + 1, None), message)
            file.problems.append(file.fault)
    if document.problems:
        file.fault = file.problems[0]
    return file


def _read_content(file: ConfigFile, root: Node) -> None:
    editor, text = Editor(file.document), file.document.text
    layout = Layout(editor, text, root, file.location.scope)
    servers = layout.servers()
    if len(servers) > CONFIG_SERVERS:
        message = f"The file has {len(servers):,} servers; the limit is {CONFIG_SERVERS:,}. Remove some."
        file.fault = problem("wrong-value", servers[CONFIG_SERVERS].label, message)
        file.problems.append(file.fault)
        return
    file.servers_path = layout.path
    around_servers = capped(layout.problems(), opening := Node(root.start, root.start + 1, None))
    file.problems += [*around_servers, *capped(source_problems(editor, text, root), opening)]
    for node in servers:
        file.entries[node.name] = entry = Entry(node, text, editor)
        check_entry(entry)
    file.holds = find_holds(layout, root, file.entries, file.problems)
    is_global = file.location.scope == "global"
    if is_global and (profiles := root.find("profiles")):
        file.profiles, problems = read_profiles(editor, profiles)
        file.problems += problems
    # A misspelt "settings" must not leave its restrictions unapplied.
    misplaced = [each for each in file.problems if layout.concerns_settings(each)]
    file.settings_fault = first_error(misplaced)
    if settings := root.find("settings"):
        read = partial(read_settings, profiles=file.profiles) if is_global else read_project_settings
        file.settings, problems = read(editor, settings)
        file.problems += problems
        file.settings_fault = file.settings_fault or first_error(problems)
