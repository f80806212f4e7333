"""The one variable of checks. Any other would let a repository send the user's secrets to a server."""

import re
from pathlib import Path

from saarthi_mcp.config.entry import rewrite_strings
from saarthi_mcp.wire import Json

_VARIABLE = "${projectDir}"
_WRITTEN = re.compile(r"(\$?)\$\{projectDir\}")


def with_project_dir(arguments: Json, folder: Path) -> Json:
    """A second `$` makes it plain text."""
    return rewrite_strings(
        arguments, lambda text: _WRITTEN.sub(lambda found: _VARIABLE if found[1] else str(folder), text)
    )


def as_written(arguments: Json, folder: Path | None) -> Json:
    """Paths in the project then work in every clone."""

    def written(text: str) -> str:
        text = text.replace(_VARIABLE, f"${_VARIABLE}")
        if folder and (text + "/").replace("\\", "/").startswith(f"{folder.as_posix()}/"):
            rest = text[len(str(folder)) :]
            return _VARIABLE + (rest if folder.as_posix() == str(folder) else rest.replace("\\", "/"))
        return text

    return rewrite_strings(arguments, written)
