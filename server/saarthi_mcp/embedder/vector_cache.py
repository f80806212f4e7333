"""Vectors on disk, for all Saarthi processes. Losing them costs only time, so no fault here is an error."""

import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path

from saarthi_mcp.storage.files import discard_if_damaged

FILE_NAME = "vectors-1.sqlite3"
_WRITES_BETWEEN_TRIMS = 500
_SECONDS_A_DAY = 24 * 3600
_SET_UP = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB, checksum INTEGER, day_used INTEGER);
    CREATE INDEX IF NOT EXISTS by_use ON vectors (day_used)"""
_SELECT = "SELECT CAST(vector AS BLOB), checksum, day_used FROM vectors WHERE key = ?"
_TRIM = """DELETE FROM vectors WHERE rowid IN
    (SELECT rowid FROM vectors ORDER BY day_used DESC, rowid DESC LIMIT -1 OFFSET ?)"""


class VectorCache:
    def __init__(self, folder: Path, most_vectors: int = 50_000) -> None:
        self._file, self._most_vectors, self._writes = folder / FILE_NAME, most_vectors, count()

    def get(self, key: str) -> bytes | None:
        with self._tolerating_faults():
            for vector, checksum, day_used in self._database.execute(_SELECT, (key,)).fetchall():
                if vector and zlib.crc32(vector) == checksum:
                    if day_used != _today():
                        self._database.execute("UPDATE vectors SET day_used = ? WHERE key = ?", (_today(), key))
                    return vector
        return None

    def put(self, key: str, vector: bytes) -> None:
        with self._tolerating_faults():
            row = (key, vector, zlib.crc32(vector), _today())
            self._database.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", row)
            if next(self._writes) % _WRITES_BETWEEN_TRIMS == 0:
                self._database.execute(_TRIM, (self._most_vectors,))

    def close(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self.close()
            discard_if_damaged(self._file, error)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        self._file.touch(mode=0o600)
        database = sqlite3.connect(self._file, timeout=1, isolation_level=None)
        try:
            database.executescript(_SET_UP)
        except sqlite3.Error:
            database.close()
            raise
        return database


def _today() -> int:
    return int(time.time() // _SECONDS_A_DAY)
