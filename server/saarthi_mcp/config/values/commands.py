"""Finds the program that a `command` names."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

WINDOWS = sys.platform == "win32"
# Windows takes no longer line. shlex needs quadratic time, and would stall on a longer one that was pasted by mistake.
_LONGEST_COMMAND_LINE = 32_767
# By version manager: the variable that names its folder, that folder's default below home, and where its programs are.
_MANAGED_BIN_FOLDERS = {
    "nvm": ("NVM_DIR", ".nvm", ["versions/node/*/bin"]),
    "asdf": ("ASDF_DATA_DIR", ".asdf", ["shims", "installs/*/*/bin"]),
    "mise": ("MISE_DATA_DIR", ".local/share/mise", ["shims", "installs/*/*/bin"]),
    "uv": ("UV_TOOL_BIN_DIR", ".local/bin", ["", "../share/uv/tools/*/bin", "../share/uv/python/*/bin"]),
}


def search_path(environment: Mapping[str, str], own: Mapping[str, str]) -> str:
    """The PATH in an entry's own variables, else Saarthi's."""
    found = (value for name, value in own.items() if name == "PATH" or (WINDOWS and name.upper() == "PATH"))
    return next(found, None) or environment.get("PATH", os.defpath)


def has_folder(command: str) -> bool:
    return bool(os.path.dirname(command))


def find_command(command: str, path: str, cwd: Path) -> str | None:
    """Unlike `shutil.which`, starts from the server's folder, and looks in it only if told to."""
    folders = [""] if has_folder(command) else _folders_of(path)
    file_names = _file_names(command)
    for folder in folders:
        for file_name in file_names:
            candidate = os.path.join(cwd, folder, file_name)
            if os.path.isfile(candidate) and os.access(candidate, os.X_OK):
                return candidate
    return None


def _folders_of(path: str) -> list[str]:
    # Windows allows quotes around a folder in PATH.
    unquoted = path.replace('"', "") if WINDOWS else path
    return [folder for folder in unquoted.split(os.pathsep) if folder]


def _file_names(command: str) -> list[str]:
    """On Windows, "npx" means npx.exe or npx.cmd, and never the shell script of that name beside them."""
    if not WINDOWS:
        return [command]
    listed = os.environ.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD"
    extensions = tuple(extension for extension in listed.lower().split(";") if extension)
    if command.lower().endswith(extensions):
        return [command]
    return [command + extension for extension in extensions]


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
    file_name = command.replace("\\", "/").rpartition("/")[2]
    return re.sub(r"\.(exe|cmd|bat)$", "", file_name.lower())


def split_words(line: str) -> list[str]:
    """Splits at spaces outside quotes, and leaves backslashes alone for the sake of Windows paths."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer) if len(line) <= _LONGEST_COMMAND_LINE else line.split()
    except ValueError:
        return line.split()
