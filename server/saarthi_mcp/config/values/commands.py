"""Finds the program that a `command` names."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

WINDOWS = sys.platform == "win32"
# The most that Windows takes. Beyond it shlex, whose time is quadratic, would stall on a mere mistake.
_LONGEST_COMMAND_LINE = 32_767
_MANAGED_BIN_FOLDERS = {
    "nvm": ("NVM_DIR", ".nvm", ["versions/node/*/bin"]),
    "asdf": ("ASDF_DATA_DIR", ".asdf", ["shims", "installs/*/*/bin"]),
    "mise": ("MISE_DATA_DIR", ".local/share/mise", ["shims", "installs/*/*/bin"]),
    "uv": ("UV_TOOL_BIN_DIR", ".local/bin", ["", "../share/uv/tools/*/bin", "../share/uv/python/*/bin"]),
}


def search_path(environment: Mapping[str, str], own: Mapping[str, str]) -> str:
    found = (value for name, value in own.items() if name == "PATH" or (WINDOWS and name.upper() == "PATH"))
    return next(found, None) or environment.get("PATH", os.defpath)


def has_folder(command: str) -> bool:
    return bool(os.path.dirname(command))


def find_command(command: str, path: str, cwd: Path) -> str | None:
    """Unlike `shutil.which`, starts from the server's folder, and looks in it only if told to."""
    suffixes = [""]
    if WINDOWS:
        known = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        suffixes = [""] if command.lower().endswith(tuple(known)) else known
    for folder in [""] if has_folder(command) else filter(None, path.split(os.pathsep)):
        for suffix in suffixes:
            candidate = os.path.join(cwd, folder, command + suffix)
            if os.path.isfile(candidate) and os.access(candidate, os.X_OK):
                return candidate
    return None


def managed_copies(command: str, environment: Mapping[str, str], home: Path) -> dict[str, str]:
    """Copies that version managers hold. A shell's start-up file adds them to PATH; an editor does not."""
    copies: dict[str, str] = {}
    for manager, (variable, default, patterns) in _MANAGED_BIN_FOLDERS.items():
        root = Path(environment.get(variable) or home / default)
        folders = [
            os.path.normpath(folder)
            for pattern in patterns
            for folder in sorted(root.glob(pattern) if pattern else [root], key=_version_order, reverse=True)
        ]
        if found := find_command(command, os.pathsep.join(folders), home):
            copies[manager] = found
    return copies


def _version_order(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder.parent.name)]


@lru_cache(maxsize=1024)
def program_name(command: str) -> str:
    return re.sub(r"\.(exe|cmd|bat)$", "", command.replace("\\", "/").rpartition("/")[2].lower())


def split_words(line: str) -> list[str]:
    """Splits at spaces outside quotes, and leaves backslashes alone for the sake of Windows paths."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer) if len(line) <= _LONGEST_COMMAND_LINE else line.split()
    except ValueError:
        return line.split()
