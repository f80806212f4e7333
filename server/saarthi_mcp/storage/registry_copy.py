"""The local copy of the registries, with a full-text index. All Saarthi processes share it."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import NamedTuple

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.files import discard_if_damaged, locked
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.wire import Json, encode

_FOLDER, _FILE_NAME = "registries-1", "servers.sqlite3"
_TABLES = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS progress (registry TEXT PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS servers (
    id INTEGER PRIMARY KEY, registry TEXT, name TEXT, weight REAL, changed TEXT, seen REAL, UNIQUE (name, registry)
);
CREATE INDEX IF NOT EXISTS servers_by_registry ON servers (registry, seen);
CREATE TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS in_use (
    registry TEXT, name TEXT, version TEXT, record BLOB, UNIQUE (name, registry, version)
);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (name, owner, title, description, package);
CREATE TRIGGER IF NOT EXISTS forget AFTER DELETE ON servers BEGIN
    DELETE FROM words WHERE rowid = old.id; DELETE FROM records WHERE id = old.id;
END;
"""
_FIELD_WEIGHTS = "3, 3, 2, 1, 0.5"
# A score doubles for each: it has all the words, and one of them is its publisher's name, which a clone cannot take.
_BONUS = "(1 + (servers.id IN (SELECT rowid FROM words WHERE words MATCH ?)))"


class Words(NamedTuple):
    name: str
    owner: str
    title: str
    description: str
    package: str


class Term(NamedTuple):
    word: str
    # Longer words that start with it match too.
    may_go_on: bool


class Listed(NamedTuple):
    name: str
    record: Json
    words: Words
    # What its score is multiplied by.
    weight: float
    changed: str


@dataclass
class Progress:
    """How far a registry has been copied. Times are seconds since 1970."""

    # When the last pass that ended had begun, here and by the registry's clock.
    copied_at: float | None = None
    changes_since: float | None = None
    whole_at: float | None = None
    # The pass that is under way or was cut off, and the page that it goes on at.
    began_at: float | None = None
    began_there: float | None = None
    is_whole: bool = True
    cursor: str | None = None
    unreadable: int = 0


class _Dropped(SaarthiError):
    pass


class RegistryCopy:
    """Each use has its own connection, so any thread may use it, and deleting the file does no harm."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._file = paths.state / _FOLDER / _FILE_NAME

    def progress(self, registry: str) -> Progress:
        rows = self._read("SELECT state FROM progress WHERE registry = ?", registry)
        return Progress(**json.loads(rows[0][0])) if rows else Progress()

    def count(self, registry: str) -> int:
        return sum(count for (count,) in self._read("SELECT count(*) FROM servers WHERE registry = ?", registry))

    def records(self, registry: str, names: Sequence[str]) -> dict[str, Json]:
        query = "SELECT name, record FROM servers JOIN records USING (id) WHERE name IN ({}) AND registry = ?"
        rows = self._read(query.format(_marks(names)), *names, registry)
        return {name: json.loads(record) for name, record in rows}

    def name_in_any_case(self, name: str) -> str | None:
        return next(
            (each for (each,) in self._read("SELECT name FROM servers WHERE name = ? COLLATE NOCASE", name)), None
        )

    def kept_version(self, registry: str, name: str, version: str) -> Json | None:
        query = "SELECT record FROM in_use WHERE registry = ? AND name = ? AND version = ?"
        return next((json.loads(record) for (record,) in self._read(query, registry, name, version)), None)

    def keep_version(self, registry: str, name: str, version: str, record: Json) -> None:
        with self._opened() as database:
            database.execute("REPLACE INTO in_use VALUES (?, ?, ?, ?)", (registry, name, version, encode(record)))

    def search(self, registries: Sequence[str], terms: Sequence[Term], limit: int) -> list[tuple[str, Json]]:
        """The best first, or without terms the last changed."""
        order = ", ".join(f"({place}, ?)" for place in range(len(registries)))
        whole = ['"{}"'.format(each.word.replace('"', "")) for each in terms]
        # A whole word then counts twice.
        forms = [f"({word} OR {word}*)" if each.may_go_on else word for word, each in zip(whole, terms, strict=True)]
        matches = [" AND ".join(forms), f"owner: ({' OR '.join(whole)})", " OR ".join(forms)] if terms else []
        # A cross join fixes the order. Left to choose, SQLite runs the whole match again for each server.
        source = "words CROSS JOIN servers ON servers.id = words.rowid AND words MATCH ?" if terms else "servers"
        score = f"bm25(words, {_FIELD_WEIGHTS}) * weight * {_BONUS} * {_BONUS}" if terms else "-weight"
        query = f"""
            WITH wanted (place, address) AS (VALUES {order})
            SELECT address, record FROM (
                SELECT servers.id, address, {score} AS score, changed FROM {source}
                CROSS JOIN wanted ON address = registry
                WHERE place = 0 OR NOT EXISTS (
                    SELECT 1 FROM servers AS twin JOIN wanted AS earlier ON earlier.address = twin.registry
                    WHERE twin.name = servers.name AND earlier.place < wanted.place
                )
                ORDER BY score, changed DESC LIMIT ?
            ) CROSS JOIN records USING (id) ORDER BY score, changed DESC
        """
        rows = self._read(query, *registries, *matches, limit)
        return [(registry, json.loads(record)) for registry, record in rows]

    def store(self, registry: str, listed: Sequence[Listed], gone: Sequence[str], now: float) -> None:
        with self._opened() as database:
            names = (*gone, *(each.name for each in listed))
            database.executemany("DELETE FROM servers WHERE name = ? AND registry = ?", ((n, registry) for n in names))
            for each in listed:
                row = (registry, each.name, each.weight, each.changed, now)
                number = database.execute("INSERT INTO servers VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
                database.execute("INSERT INTO records VALUES (?, ?)", (number, encode(each.record)))
                query = f"INSERT INTO words (rowid, {', '.join(Words._fields)}) VALUES (?, {_marks(each.words)})"
                database.execute(query, (number, *each.words))

    def note(self, registry: str, progress: Progress) -> None:
        with self._opened() as database:
            database.execute("REPLACE INTO progress VALUES (?, ?)", (registry, json.dumps(asdict(progress))))

    def drop_unseen(self, registry: str, since: float) -> None:
        with self._opened() as database:
            database.execute("DELETE FROM servers WHERE registry = ? AND seen < ?", (registry, since))

    def _read(self, query: str, *values: object) -> list[tuple]:
        if self._file.exists():
            with suppress(_Dropped), self._opened() as database:
                return database.execute(query, values).fetchall()
        return []

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._paths.private_folder(_FOLDER)
            with closing(sqlite3.connect(self._file, timeout=10)) as database:
                if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'forget'").fetchall():
                    # A change of the journal's mode does not wait for another process.
                    with locked(self._paths, self._file):
                        database.executescript(_TABLES)
                database.execute("PRAGMA synchronous = NORMAL")
                with database:
                    yield database
        except (sqlite3.Error, OSError) as error:
            cause = f"The copy of the registry cannot be used ({error})."
            if discard_if_damaged(self._file, error):
                raise _Dropped("unavailable", f"{cause} It was dropped. Try again, to fetch it anew.") from error
            message = f"{cause} Check the access to {self._file.parent} and its space, or delete it."
            raise SaarthiError("unavailable", message) from error


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
