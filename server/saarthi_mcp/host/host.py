"""The state that all features share, and the reload that keeps it in step with the files."""

import asyncio
import logging
import math
import os
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.config.values.launch import local_path
from saarthi_mcp.config.values.secret_spotting import inherited_secrets
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.census import Census, Twin
from saarthi_mcp.host.state.changes import Changes
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.inbox import Inbox
from saarthi_mcp.host.state.logs import Logs
from saarthi_mcp.host.state.meaning import Meaning
from saarthi_mcp.host.state.permissions import Permissions
from saarthi_mcp.host.state.recorder import Recorder
from saarthi_mcp.host.state.recovery import keep_recovering
from saarthi_mcp.host.state.registry_news import AllHeard
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.host.state.sandboxes import witness_for
from saarthi_mcp.host.state.scrubbing import Scrubber
from saarthi_mcp.host.state.search_model import chosen_model
from saarthi_mcp.host.state.sharing import SharedServers
from saarthi_mcp.host.state.sign_in_service import SignInService
from saarthi_mcp.host.state.supervisor import Supervisor
from saarthi_mcp.host.state.tool_catalog import ToolCatalog, ToolsByServer
from saarthi_mcp.host.state.turns import Turns
from saarthi_mcp.host.state.workspace import Source, Workspace, read_saved, read_source
from saarthi_mcp.masking import Masker
from saarthi_mcp.released.host_attributes import ReleasedHostAttributes
from saarthi_mcp.storage.cache import CatalogCache
from saarthi_mcp.storage.paths import LOCK_FILE_NAME, Paths, checks_folder, project_file, project_file_candidates
from saarthi_mcp.storage.store import Store
from saarthi_mcp.storage.vault import Vault
from saarthi_mcp.storage.watching import Watcher, last_change
from saarthi_mcp.wire import Json

_SECONDS_BETWEEN_UNLOCKS = 60
# Long enough for all the quick retries of a server that fails at once.
_LEAST_WAIT_SECONDS = 10
_LAST_LISTS_SECONDS = 0.5
_FILE_TIME_LAG_SECONDS = 0.02
_WATCHER_SECONDS = 3
_NEXT_STEP = {"untrusted": "trust", "needsSignIn": "login", "failed": "test"}


class Host(ReleasedHostAttributes):
    def __init__(self, workspace: Workspace, user: Caller | None = None, paths: Paths | None = None) -> None:
        self.workspace, self.paths = workspace, paths or Paths.for_user()
        # Reaches the person at this front end, for questions that belong to no call.
        self.user = user or Caller()
        self.masker, self.changes = Masker(), Changes()
        self.vault, self.permissions = Vault(self.paths), Permissions(self.paths, self.masker)
        self._scrubber = Scrubber(self.permissions.grants, self.permissions.pins, self.masker)
        self.sign_in_service = SignInService(self.paths, self.vault, self.masker)
        self.tool_catalog = ToolCatalog(self.masker)
        self.meaning = Meaning(self.paths, self.changes, self._shown_tools)
        self.recorder = Recorder(self.paths, self.masker, lambda: self.resolution)
        self.inbox, self.turns = Inbox(self.paths), Turns()
        self.registry_news = Store(self.paths, "registry-news.json", AllHeard)
        self.catalog_cache = CatalogCache(self.paths, self.masker)
        self._supervisor = Supervisor(self.catalog_cache, self.context_for, self._on_server_change)
        self.census = Census(self.paths, workspace, lambda: self.connections)
        self._shared = SharedServers(self.paths, self.census)
        self._watcher = Watcher(self._on_files_changed)
        self.logs = Logs(self.masker)
        # Names the servers that a change to their watchPaths has restarted.
        self.restarts = Changes()
        self._sources: dict[Path, Source] = {}
        self._restarted_by: dict[Path, set[str]] = {}
        self._serving = self._closed = False
        self._reloaded_at = 0.0
        self.masker.learn(inherited_secrets(os.environ))

    @asynccontextmanager
    async def running(self, *, serve: bool) -> AsyncIterator[Self]:
        """With `serve`, starts the servers and follows the files. Without, a server starts only when it is used."""
        self._serving = serve
        if serve:
            self.census.role = "gateway" if self.workspace.client else "editor"
        self.census.open()
        jobs = [self._watcher.run(), keep_recovering(self._after_sleep, self._retry_blocked)] if serve else []
        tasks = list(map(asyncio.create_task, jobs))
        try:
            self.reload()
            if self.census.role == "editor":
                self.meaning.keep_ready()
            yield self
            if not serve:
                await self._complete_cache()
        finally:
            self._closed = True
            for task in tasks:
                task.cancel()
            await self.meaning.close()
            await self._supervisor.close()
            await self._shared.tidied()
            self.census.close()
            self.recorder.close()
            if tasks:
                await asyncio.wait(tasks)

    @property
    def definitions(self) -> dict[str, Definition]:
        return self.resolution.definitions

    @property
    def connections(self) -> dict[str, Connection]:
        return self._supervisor.connections

    @property
    def stores(self) -> list[Store[Any]]:
        return [self.permissions.grants, self.permissions.pins, self.vault.store, self.sign_in_service.store]

    def reload(self, restart: Collection[str] = (), *, cause_time: float = math.inf) -> None:
        """Reads everything again, and changes only the servers that differ. It never writes a config file."""
        if self._closed:
            return
        before = list(self.definitions) if self._sources else []
        self._watch()
        locations = self.workspace.locations(self.paths.global_file)
        self._sources = {each.path: read_source(each, self._sources.get(each.path)) for each in locations}
        secrets, vault_fault = self.vault.readable_values()
        grants, unreadable = self.permissions.grants.read(), set(self.vault.names()) - secrets.keys()
        self.resolution = Resolution(
            list(self._sources.values()),
            self.workspace,
            os.environ,
            secrets,
            grants,
            vault_fault,
            unreadable=unreadable,
        )
        self.permissions.use(self.resolution)
        self.masker.learn(secrets.values())
        self._restarted_by = {}
        for name, definition in self.definitions.items():
            self.masker.learn(definition.secrets())
            self._note_watched_paths(name, definition)
        self._watch()
        self._scrubber.run()
        to_reconnect = self.sign_in_service.follow_changes(self.definitions, self.connections)
        autostart = self._serving and not (self.workspace.client and self.workspace.client.roots_are_due)
        left_out = {name for name, each in self.definitions.items() if self.permissions.leaves_out(each)}
        self._shared.follow(self.resolution, restart, cause_time)
        self._supervisor.apply(
            self.definitions,
            {*restart, *to_reconnect},
            autostart=autostart,
            left_out=left_out,
            on_demand=self.workspace.client is not None,
        )
        self.census.note_change()
        self.logs.keep_only(self.definitions)
        for name in self.connections:
            self.note_tools(name)
        self._reloaded_at = time.monotonic()
        self.tool_catalog.invalidate()
        self.meaning.use(chosen_model(self.resolution.own_settings, self.resolution, self.paths))
        self.changes.add([*before, *self.definitions])

    def restart(self, name: str | None) -> None:
        """One server, which then starts even if it is lazy, or all."""
        self.reload(list(self.definitions) if name is None else [name])
        if name is not None and (connection := self.connections.get(self.definition(name).name)):
            connection.start()

    def note_saved(self, path: Path) -> None:
        """The editor has saved a config file. That may come sooner than the file's own event."""
        self.workspace.unsaved.discard(path)
        self.reload()

    def move(self, *, task_dir: Path | None, folders: list[Path] | None = None) -> None:
        """Changes where the work happens, and tells the servers that keep running of their new roots."""
        if task_dir and task_dir != self.workspace.task_dir and not task_dir.is_dir():
            raise SaarthiError("invalidArguments", f"{task_dir} is not a folder. Create it first.")
        self.workspace.task_dir = task_dir
        self.workspace.folders = self.workspace.folders if folders is None else folders
        self.reload()
        for connection in self.connections.values():
            connection.announce_roots()

    def use_stand_in(self, entry: Json) -> None:
        """Adds a server that is in no file, for this run."""
        self.workspace.stand_in = entry
        self.reload()

    def definition(self, name: str) -> Definition:
        if name not in self.definitions:
            broken = [each.saved.describe(each.saved.fault) for each in self.resolution.sources if each.saved.fault]
            advice = " ".join([did_you_mean(name, self.definitions), *broken]) or " See them with: saarthi-mcp list"
            raise SaarthiError("unknownServer", f'There is no server "{name}".{advice}')
        return self.definitions[name]

    def connection(self, name: str) -> Connection:
        """The server's connection, in whatever state, if it may run at all."""
        block = self.definition(name).block
        if block and name not in self.connections:
            raise self._unavailable(name, block.state, block.message)
        if self._closed:
            raise SaarthiError("unavailable", "Saarthi is shutting down. Start it again.")
        return self.connections[name]

    async def connected(self, name: str, *, only_to_list: bool = False) -> Connection:
        """Starts the server if need be, and waits for it through any restart."""
        started, connection = time.monotonic(), None
        while True:
            awaited, connection = connection, self.connection(name)
            # It has failed, and gone back to sleep on its cache. Starting it again would never end.
            if only_to_list and connection is awaited and connection.state == "idle":
                raise self._unavailable(name, "failed", "It could not be listed.")
            (connection.start_to_list if only_to_list else connection.start)()
            if connection.takes_requests:
                return connection
            out_of_time = time.monotonic() - started > max(connection.config.timeout, _LEAST_WAIT_SECONDS)
            gave_up = connection.state in ("failed", "needsSignIn") or (out_of_time and connection.tried)
            if connection.failure and gave_up:
                outlook = "\nSaarthi keeps trying to reach it." if self._serving and connection.expected_back else ""
                error = self._unavailable(name, connection.state, self.explain(connection) + outlook)
                raise SaarthiError("tooLarge", error.message) if connection.failure.kind == "tooLarge" else error
            await connection.changed()

    def explain(self, connection: Connection) -> str:
        """Its failure's message, and that another process runs the same server, if that may be the cause."""
        assert connection.failure
        twin = self.twin_behind_failure(connection)
        return f"{connection.failure.message}\n{twin.explanation}" if twin else connection.failure.message

    def twin_behind_failure(self, connection: Connection) -> Twin | None:
        has_started = connection.failure and connection.failure.step != "command"
        return self.census.twin_of(connection.launch) if has_started else None

    async def revive(self, name: str) -> None:
        """Someone wants the server now, so whatever kept it from running is given another try."""
        definition = self.definitions.get(name)
        if self._serving and name not in self.connections:
            waits_for_vault = self.resolution.vault_fault and definition and definition.vault_secrets
            self._retry_blocked(open_vault=bool(waits_for_vault))
        if connection := self.connections.get(name):
            await connection.try_again()

    async def catch_up(self, name: str) -> None:
        """Returns once the server no longer runs code from before the last change to its watchPaths."""
        connection, paths = self.connections.get(name), self.definition(name).watched_paths
        if not (connection and paths) or await asyncio.to_thread(last_change, paths) < connection.started_at:
            return
        # The change is probably on its way here, and a second restart would cut off what follows.
        with suppress(TimeoutError):
            async with asyncio.timeout(_WATCHER_SECONDS):
                while not connection.stopped:
                    await connection.changed()
        if not connection.stopped:
            self.restart(name)

    def look_again(self) -> None:
        """Retries blocked servers when an agent lists its tools. Seldom opens the vault, as that may ask the user."""
        if self._serving:
            unlock_is_due = time.monotonic() - self._reloaded_at > _SECONDS_BETWEEN_UNLOCKS
            self._retry_blocked(open_vault=unlock_is_due and bool(self.resolution.vault_fault))
            if self.workspace.client and not self.workspace.client.roots_are_due:
                self._supervisor.refresh_stale_lists()

    def note_tools(self, name: str) -> None:
        """Lets the rules know what a server's tools are called, and pins those that are allowed."""
        connection = self.connections.get(name)
        if connection and connection.catalog:
            self.permissions.note_tools(self.definitions[name], connection.catalog.tools)
            try:
                if connection.is_connected:
                    self.permissions.pin_allowed(self.definitions[name], connection.catalog.tools)
            except SaarthiError as error:
                logging.getLogger(__name__).warning(error.message)

    async def settle(self, names: Collection[str], seconds: float | None = None, *, only_to_list: bool = False) -> None:
        """Waits until these servers are connected or have failed."""

        async def attempt(name: str) -> None:
            with suppress(SaarthiError):
                if not self.permissions.leaves_out(self.definition(name)):
                    await self.connected(name, only_to_list=only_to_list)

        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.gather(*map(attempt, names))

    def log(self, name: str) -> ServerLog:
        return self.logs.of(name)

    async def _complete_cache(self) -> None:
        """A command is often done before the other lists come. A gateway would have to start the server for them."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_LISTS_SECONDS):
                for connection in list(self.connections.values()):
                    for kind in connection.catalog.unlisted if connection.catalog else ():
                        await connection.settle_list(kind)

    def _unavailable(self, name: str, state: str, cause: str) -> SaarthiError:
        command = f"\nNext: saarthi-mcp {_NEXT_STEP[state]} {name}" if state in _NEXT_STEP else ""
        return SaarthiError("unavailable", self.masker.text(f'"{name}" is not available ({state}). {cause}{command}'))

    def _after_sleep(self) -> None:
        for connection in self.connections.values():
            connection.try_soon()

    def _retry_blocked(self, *, open_vault: bool = False) -> None:
        if open_vault or self._machine_has_changed():
            self.reload()

    def _machine_has_changed(self) -> bool:
        """A program may have been installed, a folder mounted, or a file become readable."""
        fresh = self.resolution.afresh()
        waiting = (each for each in self.definitions.values() if each.block and each.block.state == "failed")
        if any(fresh.define(each.file, each.entry).block != each.block for each in waiting):
            return True
        unread = (each.saved for each in self.resolution.sources if each.broken and not each.saved.document.text)
        return any(read_saved(each.location).fault != each.fault for each in unread)

    def context_for(self, definition: Definition) -> Context:
        record = self.sign_in_service.record(definition.launch)
        return Context(
            self.log(definition.name),
            lambda: self.workspace.roots,
            partial(self.user.masked(self.masker).ask_for_input, definition.name),
            self.paths.global_file,
            self.sign_in_service.token_folder(record) if record and record.signed_in_at else None,
            sharer=self._shared.sharer_for(definition),
            witness=witness_for(definition, self.paths, lambda: self.resolution),
            protocol=self.workspace.protocol,
        )

    def _note_watched_paths(self, name: str, definition: Definition) -> None:
        config = definition.config
        if definition.launch and (definition.block is None or definition.block.state == "failed"):
            for path in definition.watched_paths:
                self._restarted_by.setdefault(path, set()).add(name)
            if config.env_file:
                self._restarted_by.setdefault(local_path(config.env_file, definition.variables), set())

    def _watch(self) -> None:
        projects = [path for folder in self.workspace.folders for path in project_file_candidates(folder)]
        projects += [path.with_name(LOCK_FILE_NAME) for path in projects]
        stores = [store.path for store in (*self.stores, self.registry_news)]
        # Only an editor shows saved checks while they change.
        if not self.workspace.client:
            projects += map(checks_folder, [self.paths.global_file, *map(project_file, self.workspace.folders)])
        self._watcher.watch({self.paths.global_file, self.vault.key_file, *projects, *stores, *self._restarted_by})

    def _on_files_changed(self, paths: set[Path]) -> None:
        causes = [path for path in paths if self._restarted_by.get(path)]
        restart = {name for path in causes for name in self._restarted_by[path]}
        self.reload(restart, cause_time=max(map(_changed_at, causes), default=math.inf))
        if restart:
            self.restarts.add(restart)

    def _on_server_change(self, name: str) -> None:
        self.census.note_change()
        self.note_tools(name)
        self.tool_catalog.invalidate()
        self.meaning.follow_tools()
        self.changes.add([name])

    def _shown_tools(self) -> ToolsByServer:
        catalogs = ((name, each.catalog) for name, each in self.connections.items())
        return {name: self.tool_catalog.shown(name, catalog).tools for name, catalog in catalogs if catalog}


def _changed_at(path: Path) -> float:
    """A folder's own time says nothing about the files in it."""
    with suppress(OSError):
        if path.is_file():
            # A file that is moved into place keeps its old time of writing. File times may lag the clock by a tick.
            return max(path.stat().st_mtime, path.stat().st_ctime) + _FILE_TIME_LAG_SECONDS
    return math.inf
