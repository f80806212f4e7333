"""The latest calls of all Saarthi processes."""

import json
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.limits import HISTORY_CALLS
from saarthi_mcp.storage.paths import Paths

_FILE_NAME = "calls-1.sqlite3"
Row = tuple[int | None, str]


class History:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def add(self, calls: list[str], completed: Sequence[tuple[Row, str]] = ()) -> Row | None:
        """Takes calls as JSON text, and new texts for earlier rows. Gives the row of the last call.

        A full disk must not fail a call that has already run.
        """
        try:
            with self._transaction() as database:
                # By its text too: after a clear, the same number is another call's.
                changes = [(text, *row) for row, text in completed]
                database.executemany("UPDATE calls SET call = ? WHERE id = ? AND call = ?", changes)
                rows = [
                    (database.execute("INSERT INTO calls (call) VALUES (?)", (each,)).lastrowid, each) for each in calls
                ]
                database.executemany(
                    "DELETE FROM calls WHERE id <= ? - ?", [(row[0], HISTORY_CALLS) for row in rows[-1:]]
                )
                return rows[-1] if rows else None
        except SaarthiError as error:
            logging.getLogger(__name__).warning(error.message)
            return None

    def newest_first(self) -> list[Any]:
        with self._transaction() as database:
            return [json.loads(call) for (call,) in database.execute("SELECT call FROM calls ORDER BY id DESC")]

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
        if not (self._paths.state / "history" / _FILE_NAME).exists():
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


def _may_be_held(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorname", "")
    return isinstance(error, PermissionError) or code.startswith(("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY"))
