"""Files that another program has open. Windows then refuses to replace or remove them, and sometimes to read them.

Virus scanners, indexers and other Saarthi processes hold a file for a moment, so a refusal is tried again.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from saarthi_mcp.errors import SaarthiError

T = TypeVar("T")
# The wait blocks the event loop. Files are read far more often than they are changed, so a read gives up sooner.
READ_SECONDS = 0.5
CHANGE_SECONDS = 2.0
_PAUSE_SECONDS = 0.02


class FileHeld(SaarthiError):
    def __init__(self, path: Path) -> None:
        # Windows reports both causes as "Access denied".
        cause = "Another program has it open, or you lack access to it."
        advice = "Close that program or check the access, and try again."
        super().__init__("conflict", f"{path} cannot be used, and is unchanged. {cause} {advice}")


def once_free(path: Path, action: Callable[[], T], seconds: float) -> T:
    """Does something with the file. Raises `FileHeld` if Windows refuses it for that long."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if time.monotonic() >= deadline:
                raise FileHeld(path) from error
        time.sleep(_PAUSE_SECONDS)


def is_held(path: Path) -> bool:
    """Whether Windows refuses to read the file now."""
    if sys.platform != "win32" or not os.path.isfile(path):
        return False
    try:
        path.open("rb").close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
