"""Changes to an agent's files that are worked out in memory, to be shown or written."""

import difflib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from saarthi_mcp.config.agents.editing import AgentFile
from saarthi_mcp.config.agents.formats import LARGEST_FILE
from saarthi_mcp.config.agents.steps import Step, value_at
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.config.values.secret_spotting import masker_for, without_secrets
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.connecting.finding import Place
from saarthi_mcp.host.connecting.records import Record
from saarthi_mcp.host.connecting.views import FileChange
from saarthi_mcp.host.host import Host
from saarthi_mcp.jsonc.edits import with_value
from saarthi_mcp.storage.files import locked, replace_file
from saarthi_mcp.wire import Json

_CONTEXT_LINES = 2


class Draft:
    def __init__(self, host: Host, place: Place, record: Record | None) -> None:
        self.host, self.place = host, place
        self.record = record.model_copy(deep=True) if record else Record()
        self._files: dict[str, AgentFile] = {}
        self._emptied: list[str] = []
        self.main = self.file(str(place.file))

    def file(self, name: str) -> AgentFile:
        if name not in self._files:
            self._files[name] = AgentFile.read(Path(name))
        return self._files[name]

    def contents(self) -> dict[Path, Json]:
        """The files that it has touched, as they will be."""
        return {file.path: file.value for file in self._files.values()}

    def apply(self, steps: Iterable[Step]) -> None:
        record = self.record
        for step in steps:
            file = self.file(step.file)
            if step.is_done(file):
                continue
            if not os.path.lexists(file.path) and step.file not in record.new_files:
                record.new_files.append(step.file)
                record.new_folders += [str(folder) for folder in file.path.parents if not os.path.lexists(folder)]
            record.new_containers += [(step.file, path) for path in step.containers_missing_from(file)]
            record.steps = [each for each in record.steps if not each.does_the_same_as(step)] + [step.apply(file)]

    def undo(self, steps: Iterable[Step]) -> None:
        for step in reversed(list(steps)):
            step.undo(self.file(step.file))
            self.record.steps = [each for each in self.record.steps if each is not step]

    def remove_what_is_empty(self) -> None:
        for name, path in sorted(self.record.new_containers, key=lambda each: -len(each[1])):
            file = self.file(name)
            if value_at(file.value, path) in ({}, []):
                file.value = with_value(file.value, path, None)
        self._emptied = [name for name in self.record.new_files if not self.file(name).text().strip("{} \t\r\n")]

    def changes(self) -> list[FileChange]:
        return [{"file": str(file.path), "diff": self._diff(file, text)} for file, text in self._new_texts()]

    def write(self) -> None:
        written: list[str] = []
        for file, text in self._new_texts():
            try:
                self._write(file, text)
            except SaarthiError as error:
                rest = f" {', '.join(written)} was changed already. Run this again to finish." if written else ""
                raise SaarthiError(error.kind, error.message + rest) from error
            written.append(str(file.path))
        for folder in sorted(self.record.new_folders, key=len, reverse=True) if self._emptied else ():
            with suppress(OSError):
                os.rmdir(folder)

    def _new_texts(self) -> list[tuple[AgentFile, str]]:
        changed = [(name, file) for name, file in self._files.items() if file.value != file.stored_value]
        for _, file in changed:
            self._require_writable(file.path)
        return [(file, "" if name in self._emptied else file.text()) for name, file in changed]

    def _require_writable(self, path: Path) -> None:
        project = self.place.project
        if project and not path.resolve().is_relative_to(project.resolve()):
            message = f"{path} is a link that leads out of the project, so it was left alone. Put a file in its place."
            raise SaarthiError("invalidConfig", message)

    def _write(self, file: AgentFile, text: str) -> None:
        with locked(self.host.paths, file.path):
            if read_text_file(file.path, LARGEST_FILE) != file.stored:
                message = f"Another program changed {file.path} meanwhile. Its change was kept; try again."
                raise SaarthiError("conflict", message)
            if str(file.path) in self._emptied and not file.path.is_symlink():
                file.path.unlink()
            else:
                replace_file(file.path, file.stored.encode(text or file.text()), 0o644 if self.place.project else 0o600)

    def _diff(self, file: AgentFile, text: str) -> str:
        name = str(file.path)
        lines = difflib.unified_diff(
            file.stored.text.splitlines(), text.splitlines(), name, name, n=_CONTEXT_LINES, lineterm=""
        )
        return without_secrets(self.host.masker.distinctive.text(masker_for(file.stored_value).text("\n".join(lines))))
