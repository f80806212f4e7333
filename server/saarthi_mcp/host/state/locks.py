"""Tells which of a project's tools differ from its lock file."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path

from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.masking import Masker
from saarthi_mcp.policy.locked_tools import locked_form
from saarthi_mcp.storage.lock_file import LockFile, read_lock, reviewable
from saarthi_mcp.wire import Json


class Locks:
    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._files: dict[Path, LockFile | None] = {}
        # By server and tool: the definition that was last looked at, and its locked form.
        self._forms: dict[tuple[str, str], tuple[Json, Json]] = {}

    def use(self, folders: Iterable[Path]) -> None:
        self._files = {folder: read_lock(folder, self._files.get(folder)) for folder in folders}
        self._forms.clear()

    def last_read(self, folder: Path) -> LockFile | None:
        return self._files.get(folder)

    def file_of(self, definition: Definition) -> LockFile | None:
        return definition.location.folder and self.last_read(definition.location.folder)

    def form(self, definition: Definition, tool: Json) -> Json:
        known = self._forms.get(key := (definition.name, tool["name"]))
        if known is None or known[0] is not tool:
            known = self._forms[key] = tool, locked_form(tool, _places(definition), self._masker)
        return known[1]

    def objection(self, definition: Definition, tool: Json) -> str | None:
        """Why the tool must not run unasked, to follow "because"."""
        if (file := self.file_of(definition)) is None:
            return None
        if file.fault:
            return f"the project's lock file cannot be read. {file.fault.rstrip('.')}"
        if (locked := file.servers.get(definition.name, {}).get(tool["name"])) is None:
            return "it is not in the project's lock file"
        return None if locked == self.form(definition, tool) else "it differs from the project's lock file"

    def change(self, definition: Definition, tool: Json) -> str | None:
        file = self.file_of(definition)
        locked = file and file.servers.get(definition.name, {}).get(tool["name"])
        return lock_difference(locked, self.form(definition, tool)) or None if locked else None


def lock_difference(old: Json | None, new: Json | None) -> str:
    before, after = ([] if each is None else reviewable(each).split("\n") for each in (old, new))
    lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]
    return "\n".join(line for line in lines if not line.startswith("@@"))


def _places(definition: Definition) -> dict[str, str]:
    """A later one wins where two are the same folder."""
    variables = definition.variables
    named = [(variables.lookup(each) or "", f"${{{each.name}}}") for each in definition.references]
    named += [(str(variables.home), "${userHome}")]
    named += [(str(each), "${projectDir}") for each in (variables.task_dir, variables.project_dir)]
    paths = [(text, name) for text, name in named if os.path.isabs(text) and len(Path(text).parts) > 1]
    return {form: name for text, name in paths for form in (text, os.path.realpath(text), Path(text).as_posix())}
