"""What makes two launches the same shared server."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeGuard

from saarthi_mcp.config.values.commands import find_command, search_path
from saarthi_mcp.config.values.launch import Launch, StdioLaunch
from saarthi_mcp.wire import digest


def as_shared(launch: StdioLaunch, workspace_folders: Iterable[Path]) -> StdioLaunch:
    """Folders that it will not be told of count too. Whether it is told depends on files that it may itself create."""
    roots = workspace_folders if launch.roots is None else launch.roots
    return replace(launch, shared_roots=tuple(dict.fromkeys(roots)))


def is_shared(launch: Launch | None) -> TypeGuard[StdioLaunch]:
    return isinstance(launch, StdioLaunch) and launch.shared_roots is not None


def sharing_key(launch: StdioLaunch) -> str:
    """A link to a folder counts as that folder. One to the program does not: a virtual environment's Python is one."""
    program = find_command(launch.command, search_path(os.environ, launch.env), launch.cwd) or launch.command
    folder, name = os.path.split(program)
    folders = map(os.path.realpath, (launch.cwd, *(launch.shared_roots or ())))
    places = [os.path.join(os.path.realpath(folder), name), *folders]
    sandbox = [*map(os.path.realpath, launch.sandbox.projects), *launch.sandbox.grants] if launch.sandbox else []
    return digest([list(map(os.path.normcase, places)), launch.args, launch.env, *sandbox])
