"""The latest calls of all Saarthi processes."""

import json
import logging
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count, zip_longest
from typing import Any

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.limits import HISTORY_CALLS
from saarthi_mcp.storage.paths import Paths

_FILE_NAME = "calls-1.sqlite3"
_WRITES_BETWEEN_TRIMS = 20
# A call moves to the top when it ends. It is found by its text too: after a clear, the same number is another call's.
_COMPLETE = "UPDATE calls SET call = ?, id = (SELECT max(id) + 1 FROM calls) WHERE id = ? AND call = ?"
_INSERT = "INSERT INTO calls (call) VALUES (?)"
_TRIM = "DELETE FROM calls WHERE id <= (SELECT id FROM calls ORDER BY id DESC LIMIT 1 OFFSET ?)"
Row = tuple[int | None, str]


class History:
    def __init__(self, paths: Paths) -> None:
        self._paths, self._writes = paths, count()
        self._file = str(paths.state / "history" / _FILE_NAME)

    def begin(self, call: str) -> Row | None:
        """Takes a call as JSON text. It waits for this write, so the write is as small as can be."""
        with _only_logged(), self._transaction() as database:
            return database.execute(_INSERT, (call,)).lastrowid, call
        return None

    def add(self, calls: list[str], begun: Sequence[Row | None] = ()) -> None:
        """Takes calls that have ended, and for each the row that `begin` gave, if any."""
        with _only_logged(), self._transaction() as database:
            for call, row in zip_longest(calls, begun):
                if row:
                    database.execute(_COMPLETE, (call, *row))
                else:
                    database.execute(_INSERT, (call,))
            if next(self._writes) % _WRITES_BETWEEN_TRIMS == 0:
                database.execute(_TRIM, (HISTORY_CALLS,))

    def newest_first(self) -> list[Any]:
        with self._transaction() as database:
            rows = database.execute("SELECT call FROM calls ORDER BY id DESC LIMIT ?", (HISTORY_CALLS,))
            return [json.loads(call) for (call,) in rows]

    def clear(self) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM calls")
            database.commit()
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # Writes to a file that was deleted meanwhile would succeed, and be lost.
        if not os.path.exists(self._file):
            self.close()
        try:
            with self._database as database:
                yield database
        except (sqlite3.Error, OSError) as error:
            # Windows would not let the user delete a file that Saarthi still has open.
            self.close()
            folder = self._paths.state / "history"
            advice = f"Delete {folder}."
            if _may_be_held(error):
                advice = f"Close any other program that has it open, or check the access to {folder}, and try again."
            raise SaarthiError("unavailable", f"The call history cannot be used ({error}). {advice}") from error

    @cached_property
    def _database(self) -> sqlite3.Connection:
        path = self._paths.private_folder("history") / _FILE_NAME
        path.touch(mode=0o600)
        database = sqlite3.connect(path, timeout=2)
        try:
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                "CREATE TABLE IF NOT EXISTS calls (id INTEGER PRIMARY KEY, call TEXT NOT NULL)"
            )
        except sqlite3.Error:
            database.close()
            raise
        return database


@contextmanager
def _only_logged() -> Iterator[None]:
    """A full disk must not fail a call."""
    try:
        yield
    except SaarthiError as error:
        logging.getLogger(__name__).warning(error.message)


def _may_be_held(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorname", "")
    return isinstance(error, PermissionError) or code.startswith(("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY"))
