"""The file in which the SDK keeps tokens, when it is damaged."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from saarthi_mcp.config.held_files import CHANGE_SECONDS, once_free

_FILE_NAME = "oauth.sqlite3"


def is_damage(error: BaseException) -> bool:
    """A lock, a full disk or a missing right is transient, and so is not damage."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside_if_damaged(folder: Path) -> Path | None:
    """Makes room for a new file, and gives the damaged one's new place."""
    path = folder / _FILE_NAME
    if not path.is_file():
        return None
    try:
        with closing(sqlite3.connect(path)) as database:
            if database.execute("PRAGMA integrity_check").fetchone() == ("ok",):
                return None
    except sqlite3.Error as error:
        if not is_damage(error):
            return None
    new_place = folder / f"damaged-{time.time_ns()}.sqlite3"
    return once_free(path, lambda: path.replace(new_place), CHANGE_SECONDS)
