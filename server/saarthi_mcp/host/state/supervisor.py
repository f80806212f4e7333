"""Makes the running servers match the wanted ones. The only place that starts or stops one."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from saarthi_mcp.config.values.launch import Launch
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.context import Context
from saarthi_mcp.host.state.cached_lists import CachedLists
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.storage.cache import CatalogCache

# Starting servers competes with the event loop, so an editor's first requests get a moment to themselves.
_HEAD_START_SECONDS = 0.15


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
        self._lists, self._context_for, self._on_change = CachedLists(cache), context_for, on_change
        self._left_out: Collection[str] = ()
        self._head_start: asyncio.Task[None] | None = None
        self._leaving: dict[str, asyncio.Future[None]] = {}

    def apply(
        self,
        definitions: Mapping[str, Definition],
        restart: Collection[str],
        *,
        autostart: bool,
        left_out: Collection[str] = (),
        on_demand: bool = False,
    ) -> None:
        """A server that is `left_out` keeps an idle connection, so that a call to a cached tool is told why not.

        With `on_demand`, a server is lazy unless its entry says otherwise, and its lists are kept fresh unasked.
        """
        in_use = {name for name, each in self.connections.items() if each.is_in_use}
        awake = {name for name, each in self.connections.items() if each.state != "idle"}
        restart, self._left_out = {*restart, *awake.intersection(left_out)}, left_out
        wanted = {
            name: each.launch for name, each in definitions.items() if each.launch and self._may_run(each, restart)
        }
        steps = plan({name: each.launch for name, each in self.connections.items()}, wanted, restart)
        for name in steps.stop:
            if leaving := self.connections.pop(name).stop():
                self._leaving[name] = leaving
        self._leaving = {name: task for name, task in self._leaving.items() if not task.done()}
        if autostart and not on_demand and self._head_start is None:
            self._head_start = asyncio.create_task(asyncio.sleep(_HEAD_START_SECONDS))
        for name in steps.create:
            self.connections[name] = self._create(definitions[name], wanted[name])
        for name, connection in self.connections.items():
            config = connection.config = definitions[name].config
            connection.lazy = config.lazy if "lazy" in config.model_fields_set else on_demand
            connection.eager = autostart and not connection.lazy
            connection.follow_config()
            if name in left_out:
                continue
            is_due = connection.eager and not connection.rested
            if (is_due and not connection.is_in_use) or (name in in_use and name in restart):
                connection.start()
            elif autostart and on_demand and (connection.catalog is None or name in restart):
                connection.start_to_list()
        if autostart and on_demand:
            self.refresh_stale_lists()

    def refresh_stale_lists(self) -> None:
        def sleepers() -> Iterator[Connection]:
            wanted = (each for name, each in self.connections.items() if name not in self._left_out)
            return (each for each in wanted if each.state == "idle" and each.lazy)

        self._lists.refresh_soon(sleepers)

    async def close(self) -> None:
        self._lists.close()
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
        def on_change(connection: Connection) -> None:
            # Of two gateways that list a server at once, one fails if it cannot run twice. The other's lists will do.
            if connection.catalog is None and connection.state == "retrying" and not connection.is_in_use:
                self._lists.load(connection)
            self._lists.save(connection)
            self._on_change(definition.name)

        context, predecessor = self._context_for(definition), self._leaving.get(definition.name, self._head_start)
        connection = Connection(launch, definition.config, context, None, on_change, predecessor)
        self._lists.load(connection)
        return connection
