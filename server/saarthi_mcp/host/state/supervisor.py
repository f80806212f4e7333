"""Makes the running servers match the wanted ones. The only place that starts or stops one."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from saarthi_mcp.config.values.launch import Launch, in_any_folder
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.context import Context
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.storage.cache import CatalogCache


class Plan(NamedTuple):
    """A server that restarts is in both lists."""

    stop: list[str]
    create: list[str]


def plan(running: Mapping[str, Launch], wanted: Mapping[str, Launch], restart: Collection[str] = ()) -> Plan:
    kept = {name for name, launch in running.items() if wanted.get(name) == launch and name not in restart}
    return Plan([name for name in running if name not in kept], [name for name in wanted if name not in kept])


class Supervisor:
    def __init__(
        self, cache: CatalogCache, context_for: Callable[[Definition], Context], on_change: Callable[[str], None]
    ) -> None:
        self.connections: dict[str, Connection] = {}
        self._cache, self._context_for, self._on_change = cache, context_for, on_change
        self._leaving: dict[str, asyncio.Future[None]] = {}

    def apply(
        self,
        definitions: Mapping[str, Definition],
        restart: Collection[str],
        *,
        autostart: bool,
        left_out: Collection[str] = (),
    ) -> None:
        """A server that is `left_out` keeps an idle connection, so that a call to a cached tool is told why not."""
        in_use = {name for name, each in self.connections.items() if each.state != "idle"}
        restart = {*restart, *in_use.intersection(left_out)}
        wanted = {
            name: each.launch for name, each in definitions.items() if each.launch and self._may_run(each, restart)
        }
        steps = plan({name: each.launch for name, each in self.connections.items()}, wanted, restart)
        for name in steps.stop:
            if leaving := self.connections.pop(name).stop():
                self._leaving[name] = leaving
        self._leaving = {name: task for name, task in self._leaving.items() if not task.done()}
        for name in steps.create:
            self.connections[name] = self._create(definitions[name], wanted[name])
        for name, connection in self.connections.items():
            connection.config = definitions[name].config
            is_due = (autostart and not connection.config.lazy) or (name in in_use and name in restart)
            if is_due and name not in left_out:
                connection.start()

    async def close(self) -> None:
        self.apply({}, (), autostart=False)
        if self._leaving:
            await asyncio.wait(self._leaving.values())

    def _may_run(self, definition: Definition, restart: Collection[str]) -> bool:
        if definition.block is None:
            return True
        # A program that vanishes for a moment, as in a rebuild, is no reason to stop the copy that runs.
        running = self.connections.get(definition.name)
        if running is None or not running.is_connected or definition.name in restart:
            return False
        return definition.block.state == "failed" and running.launch == definition.launch

    def _create(self, definition: Definition, launch: Launch) -> Connection:
        name, saved = definition.name, self._cached(launch)

        def on_change(connection: Connection) -> None:
            nonlocal saved
            if connection.catalog and connection.catalog is not saved:
                if saved is None:
                    self._cache.note_answered(in_any_folder(launch))
                if connection.catalog != saved:
                    self._cache.put(launch.fingerprint, vars(connection.catalog))
                saved = connection.catalog
            self._on_change(name)

        context = self._context_for(definition)
        return Connection(launch, definition.config, context, saved, on_change, self._leaving.get(name))

    def _cached(self, launch: Launch) -> Catalog | None:
        stored = self._cache.get(launch.fingerprint)
        try:
            return Catalog(**stored) if stored else None
        except TypeError:
            return None
