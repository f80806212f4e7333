"""Keeps the cache in step with running servers, and sleeping servers' lists from growing stale."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from weakref import WeakKeyDictionary

from saarthi_mcp.config.values.commands import find_command, search_path
from saarthi_mcp.config.values.launch import Launch, StdioLaunch, in_any_folder
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.storage.cache import CatalogCache

_FRESH_SECONDS = 3600
# The client's first requests come first.
_DELAY_SECONDS = 1
# One slow server must not hold up the rest.
_SECONDS_EACH = 10


class CachedLists:
    def __init__(self, cache: CatalogCache) -> None:
        self._cache = cache
        self._saved: WeakKeyDictionary[Connection, Catalog] = WeakKeyDictionary()
        # When its lists were last given, or asked for.
        self._checked_at: WeakKeyDictionary[Connection, float] = WeakKeyDictionary()
        self._refreshing: asyncio.Task[None] | None = None

    def load(self, connection: Connection) -> None:
        if catalog := self._stored(connection):
            connection.catalog = catalog

    def save(self, connection: Connection) -> None:
        catalog, saved, launch = connection.catalog, self._saved.get(connection), connection.launch
        if catalog is None or catalog is saved:
            return
        if saved is None:
            self._cache.note_answered(in_any_folder(launch))
        if catalog == saved and self._cache.listed_at(launch.fingerprint):
            self._cache.confirm(launch.fingerprint)
        else:
            self._cache.put(launch.fingerprint, vars(catalog))
        self._saved[connection], self._checked_at[connection] = catalog, time.time()

    def refresh_soon(self, sleepers: Callable[[], Iterable[Connection]]) -> None:
        if self._refreshing is None or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._refresh(sleepers))

    def close(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()

    async def _refresh(self, sleepers: Callable[[], Iterable[Connection]]) -> None:
        """One at a time, so that the machine stays quiet, and so that other gateways' work can be used."""
        await asyncio.sleep(_DELAY_SECONDS)
        seen: set[Connection] = set()
        while connection := next((each for each in sleepers() if each not in seen), None):
            seen.add(connection)
            self._adopt_if_newer(connection)
            checked_at = self._checked_at.get(connection, 0)
            if not 0 <= time.time() - checked_at < _FRESH_SECONDS or checked_at < _changed_at(connection.launch):
                self._checked_at[connection] = time.time()
                connection.start_to_list()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SECONDS_EACH):
                        while connection.state == "starting" and not connection.stopped:
                            await connection.changed()

    def _adopt_if_newer(self, connection: Connection) -> None:
        is_newer = self._cache.listed_at(connection.launch.fingerprint) > self._checked_at.get(connection, 0)
        if is_newer and (catalog := self._stored(connection)):
            connection.adopt_catalog(catalog)

    def _stored(self, connection: Connection) -> Catalog | None:
        fingerprint = connection.launch.fingerprint
        with suppress(TypeError):
            if stored := self._cache.get(fingerprint):
                self._saved[connection] = Catalog(**stored)
                self._checked_at[connection] = self._cache.listed_at(fingerprint)
                return self._saved[connection]
        return None


def _changed_at(launch: Launch) -> float:
    """When its program, or a file that it is given, was last written."""
    if not isinstance(launch, StdioLaunch):
        return 0
    program = find_command(launch.command, search_path(os.environ, launch.env), launch.cwd)
    times = [0.0]
    for word in filter(None, [program, *launch.args]):
        with suppress(OSError):
            if os.path.isfile(launch.cwd / word):
                times.append(os.path.getmtime(launch.cwd / word))
    return max(times)
