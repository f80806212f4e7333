"""Finds the paths in a call, for the answer "Always allow inside this folder"."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from saarthi_mcp.config.entry import strings_in
from saarthi_mcp.config.values.folders import holds_home, is_absolute, is_inside, with_home
from saarthi_mcp.policy.grants import FolderApproval
from saarthi_mcp.wire import Json

_PATH_NAME = re.compile(
    r"(?:paths?|files?|file_?names?|dirs?|director(?:y|ies)|folders?|source|src|destination|dest|root|cwd)$",
    re.IGNORECASE,
)
_MOST_PATHS = 100


def path_arguments(arguments: Json) -> list[str]:
    return list(dict.fromkeys(name for name, _ in _paths(arguments)))


def folder_to_offer(arguments: Json) -> str | None:
    """The smallest folder that holds every path of the call, unless that is the home folder or more."""
    paths = [path for _, path in _paths(arguments)]
    if not (0 < len(paths) <= _MOST_PATHS and all(map(is_absolute, paths))) or paths[0].startswith(("\\\\", "//")):
        return None
    if len({Path(with_home(each)).anchor for each in paths}) > 1:
        return None
    real = (os.path.realpath(with_home(each)) for each in paths)
    try:
        folder = Path(os.path.commonpath([each if os.path.isdir(each) else os.path.dirname(each) for each in real]))
    except ValueError:
        return None
    is_wide = holds_home(folder) or folder.parent == folder
    if is_wide or not str(folder).isprintable():
        return None
    return str(folder) if all(is_inside(each, [folder]) for each in paths) else None


def covers(answer: FolderApproval, arguments: Json) -> bool:
    """A call that leaves out a path of the one that was allowed gets the server's default, which may be anywhere."""
    found, folder = list(_paths(arguments)), Path(answer.inside)
    # The folder may have been replaced by a link to another.
    if len(found) > _MOST_PATHS or Path(os.path.realpath(folder)) != folder:
        return False
    has_each = set(answer.arguments) <= {name for name, _ in found}
    given = [text for name in answer.arguments if isinstance(text := arguments.get(name), str)]
    return has_each and all(
        is_absolute(each) and is_inside(each, [folder]) for each in (*given, *(path for _, path in found))
    )


def _paths(arguments: Json) -> Iterator[tuple[str, str]]:
    """Each text that is named like a path or reads as one, with its argument."""
    for steps, text in strings_in((), arguments):
        name = next(step for step in reversed(steps) if isinstance(step, str))
        is_prose = "\n" in text or text.startswith(("// ", "/* ", "/** "))
        if _PATH_NAME.search(name) or (not is_prose and (is_absolute(text) or text.startswith(("..", "file:")))):
            yield str(steps[0]), text
