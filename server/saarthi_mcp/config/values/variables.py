"""`${...}` references and their values."""

import os
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

BUILT_IN = {
    "projectDir": "The folder that owns the entry; for a global entry, the first workspace folder.",
    "workspaceFolder": "The same as `${projectDir}`.",
    "workspaceFolderBasename": "The name of `${projectDir}`, without its path.",
    "pathSeparator": "A backslash on Windows, and a slash elsewhere.",
    "taskDir": "The task's worktree if the client gave one, else `${projectDir}`.",
    "userHome": "Your home folder.",
    "saarthiPython": "The Python that Saarthi runs on, which has the MCP SDK installed.",
}
NAME = r"[A-Za-z_][A-Za-z0-9_]*"
SECRET_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]*"
PLACEHOLDER = re.compile(r"\$\$\{|\$\{((?:[^{}$]|\$(?!\{)|\$\{[^{}]*+\})*+)\}")
_REFERENCE = re.compile(rf"(?:(env|secret|input):(?!-)([\w.()-]+)|({NAME}))(?::-(.*))?", re.DOTALL)


class Reference(NamedTuple):
    text: str
    # "env", "secret", "input", or None for a bare name.
    source: str | None
    name: str
    default: str | None


def read_reference(match: re.Match[str]) -> Reference | None:
    parts = _REFERENCE.fullmatch(match[1]) if match[1] else None
    return parts and Reference(match[0], parts[1], parts[2] or parts[3], parts[4])


def references(text: str) -> Iterator[Reference]:
    for match in PLACEHOLDER.finditer(text):
        if reference := read_reference(match):
            yield reference
            yield from references(reference.default or "")


@dataclass(frozen=True)
class Variables:
    environment: Mapping[str, str]
    vault: Mapping[str, str]
    home: Path
    project_dir: Path
    task_dir: Path
    # Secrets that the vault holds but cannot open. Neither the environment nor a default stands in for one.
    unreadable: Collection[str] = ()

    def lookup(self, reference: Reference) -> str | None:
        if reference.source is None and reference.name in BUILT_IN:
            values = {"userHome": self.home, "taskDir": self.task_dir, "saarthiPython": sys.executable}
            values |= {"workspaceFolderBasename": self.project_dir.name, "pathSeparator": os.sep}
            return str(values.get(reference.name, self.project_dir))
        if self.in_vault(reference):
            return self.vault[reference.name]
        return self.environment.get(reference.name) if reference.source in (None, "env") else None

    def in_vault(self, reference: Reference) -> bool:
        return reference.source in (None, "secret") and reference.name in self.vault

    def is_unreadable(self, reference: Reference) -> bool:
        return reference.source in (None, "secret") and reference.name in self.unreadable

    def unset(self, text: str) -> Iterator[Reference]:
        for match in PLACEHOLDER.finditer(text):
            if reference := read_reference(match):
                if self.is_unreadable(reference) or (reference.default is None and self.lookup(reference) is None):
                    yield reference
                elif reference.default and not self.lookup(reference):
                    yield from self.unset(reference.default)

    def expand(self, text: str) -> str:
        """One pass, so a value is never read for variables of its own."""
        return PLACEHOLDER.sub(self._substitute, text) if "${" in text else text

    def expand_path(self, text: str) -> str:
        if text == "~" or text.startswith(("~/", "~\\")):
            return str(self.home) + self.expand(text[1:])
        return self.expand(text)

    def expand_all(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.expand_all(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.expand_all(item) for item in value]
        return self.expand(value) if isinstance(value, str) else value

    def _substitute(self, match: re.Match[str]) -> str:
        reference = read_reference(match)
        if reference is None:
            return "${" if match[1] is None else match[0]
        value = self.lookup(reference)
        if not value and reference.default is not None:
            return self.expand(reference.default)
        return match[0] if value is None else value
