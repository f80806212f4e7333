"""Which folders a server is offered as its roots."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from saarthi_mcp.config.values.commands import program_name, split_words
from saarthi_mcp.config.values.launch import Launch, StdioLaunch

_LAUNCHERS = ("uv", "uvx", "npm", "npx", "pnpm", "poetry")
_LAUNCHER_FOLDER_FLAGS = ("--directory", "--project", "--from", "--with", "--with-editable", "--prefix", "--dir", "-C")
# A Windows switch such as "/c" is no path.
_PATH = re.compile(r"/(?![cCdDkKsS]$)|~|\.\.?(?:[/\\]|$)|[A-Za-z]:[/\\]|\\\\|.*[/\\]$")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{,6}$")
_FOLDER_VARIABLE = re.compile(r"ALLOW|(?:^|(?:FS|FILES?|MCP|WORKSPACE|PROJECT)_)ROOTS?(?:_|$)", re.IGNORECASE)
# What a shell's variable or script passes on cannot be seen from here.
_HIDDEN_BY_SHELL = re.compile(r"\$[\w({]|%\w+%|\.(?:sh|bash|zsh|ps1|bat)\b")


def fixed_roots(launch: Launch) -> tuple[Path, ...] | None:
    """None if the server gets the workspace's folders.

    Some servers let roots replace the folders in their arguments. So one that was given any gets no roots.
    """
    if launch.roots is None and isinstance(launch, StdioLaunch) and _names_a_folder(launch):
        return ()
    return launch.shared_roots if isinstance(launch, StdioLaunch) and launch.roots is None else launch.roots


def _names_a_folder(launch: StdioLaunch) -> bool:
    """A path that does not exist counts too: the server may create it, or see it inside a container."""
    values = [*_own_arguments(launch), *(value for name, value in launch.env.items() if _FOLDER_VARIABLE.search(name))]
    if any(map(_HIDDEN_BY_SHELL.search, (launch.command, *launch.args))):
        return True
    parts = (part for value in values if not os.path.isfile(launch.cwd / value) for part in _parts(value))
    return any(_is_folder(part, launch.cwd) for part in parts if part and "://" not in part)


def _is_folder(part: str, cwd: Path) -> bool:
    if os.path.exists(cwd / part):
        return os.path.isdir(cwd / part)
    return bool(_PATH.match(part)) and not _FILE_NAME.search(part)


def _own_arguments(launch: StdioLaunch) -> list[str]:
    """Without the folder that holds the server itself, as in `node DIR` or `uv --directory DIR run server`."""
    words = list(launch.args[1:] if program_name(launch.command) == "node" else launch.args)
    while words and program_name(launch.command) in _LAUNCHERS:
        if words[0] in _LAUNCHER_FOLDER_FLAGS:
            del words[:2]
        elif words[0] in ("run", "tool", "exec", "-y") or words[0].partition("=")[0] in _LAUNCHER_FOLDER_FLAGS:
            del words[0]
        else:
            break
    return words


def _parts(value: str) -> Iterator[str]:
    """A folder may stand alone, after `--flag=`, in a list, or in a shell's command line."""
    yield value
    for word in split_words(value):
        yield from re.split(r"[=,;\[\]]", word)
