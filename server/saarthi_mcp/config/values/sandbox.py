"""What a sandbox lets a server reach, with variables put in."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from saarthi_mcp.config.values.commands import find_command


@dataclass(frozen=True)
class Sandbox:
    # The entry's project and the task's worktree.
    projects: tuple[Path, ...]
    read: tuple[Path, ...]
    write: tuple[Path, ...]
    network: bool | tuple[str, ...]

    @property
    def grants(self) -> list[object]:
        return [list(map(str, self.read)), list(map(str, self.write)), self.network]


def find_bubblewrap(environment: Mapping[str, str]) -> str | None:
    """Never on an entry's PATH or in its folder, where a repository could put its own."""
    folders = filter(os.path.isabs, environment.get("PATH", os.defpath).split(os.pathsep))
    return find_command("bwrap", os.pathsep.join(folders), Path("/")) if sys.platform == "linux" else None


def why_no_sandbox() -> str:
    if sys.platform == "linux":
        return (
            "The sandbox needs bubblewrap, so this server does not start. "
            "Install the package bubblewrap, as with: sudo apt install bubblewrap"
        )
    way = "Install WSL 2 and open the project there" if sys.platform == "win32" else "Use a Linux dev container"
    return f"Saarthi has a sandbox only on Linux, so this server does not start. {way}, with bubblewrap installed."
