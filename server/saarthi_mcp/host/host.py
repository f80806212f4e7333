"""The state that all features share, and the reload that keeps it in step with the files."""

import asyncio
import logging
import os
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.config.values.launch import RemoteLaunch, local_path
from saarthi_mcp.config.values.secret_spotting import inherited_secrets
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.context import Context, Tokens
from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.changes import Changes
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.permissions import Permissions
from saarthi_mcp.host.state.recorder import Recorder
from saarthi_mcp.host.state.recovery import keep_recovering
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.host.state.scrubbing import Scrubber
from saarthi_mcp.host.state.supervisor import Supervisor
from saarthi_mcp.host.state.workspace import Source, Workspace, read_saved, read_source
from saarthi_mcp.masking import Masker
from saarthi_mcp.storage.cache import CatalogCache
from saarthi_mcp.storage.paths import Paths, project_file_candidates
from saarthi_mcp.storage.sign_ins import SignIn, SignIns, sign_in_key
from saarthi_mcp.storage.store import Store
from saarthi_mcp.storage.vault import Vault
from saarthi_mcp.storage.watching import Watcher

if TYPE_CHECKING:
    from saarthi_mcp.connections.sdk.login import Login

_SECONDS_BETWEEN_UNLOCKS = 60
# Long enough for all the quick retries of a server that fails at once.
_LEAST_WAIT_SECONDS = 10
_NEXT_STEP = {"untrusted": "saarthi-mcp trust", "needsSignIn": "saarthi-mcp login", "failed": "saarthi-mcp test"}


class Host:
    def __init__(self, workspace: Workspace, user: Caller | None = None, paths: Paths | None = None) -> None:
        self.workspace, self.paths = workspace, paths or Paths.for_user()
        # Reaches the person at this front end, for questions that belong to no call.
        self.user = user or Caller()
        self.masker, self.changes = Masker(), Changes()
        self.vault, self.permissions = Vault(self.paths), Permissions(self.paths, self.masker)
        self._scrubber = Scrubber(self.permissions.grants, self.permissions.pins, self.masker)
        self.sign_ins = Store(self.paths, "sign-ins.json", SignIns)
        self.recorder = Recorder(self.paths, self.masker)
        self.logins: dict[str, Login] = {}
        # Values worked out from the current state. Any change drops them.
        self.derived: dict[Any, Any] = {}
        # By server: the tools that were counted, and the count of each.
        self.token_counts: dict[str, tuple[object, dict[str, int]]] = {}
        # By server: its catalog, the masker's revision, and that catalog as people and agents see it.
        self.shown_catalogs: dict[str, tuple[Catalog, int, Catalog]] = {}
        # Qualified names once given out, so that a call to a server that has since failed says why.
        self.names_given: dict[str, tuple[str, str]] = {}
        self._supervisor = Supervisor(CatalogCache(self.paths, self.masker), self._context_for, self._on_server_change)
        self._watcher = Watcher(self._on_files_changed)
        self._logs: dict[str, ServerLog] = {}
        self._sources: dict[Path, Source] = {}
        self._restarted_by: dict[Path, set[str]] = {}
        self._signed_in_at: dict[str, float | None] = {}
        self._serving = self._closed = False
        self._reloaded_at = 0.0
        self.masker.learn(inherited_secrets(os.environ))

    @asynccontextmanager
    async def running(self, *, serve: bool) -> AsyncIterator[Self]:
        """With `serve`, starts the servers and follows the files. Without, a server starts only when it is used."""
        self._serving = serve
        jobs = [self._watcher.run(), keep_recovering(self._after_sleep, self._look_at_machine)] if serve else []
        tasks = list(map(asyncio.create_task, jobs))
        try:
            self.reload()
            yield self
        finally:
            self._closed = True
            for task in tasks:
                task.cancel()
            await self._supervisor.close()
            self.recorder.close()
            if tasks:
                await asyncio.wait(tasks)

    @property
    def definitions(self) -> dict[str, Definition]:
        return self.resolution.definitions

    @property
    def connections(self) -> dict[str, Connection]:
        return self._supervisor.connections

    def reload(self, restart: Collection[str] = ()) -> None:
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
        self._supervisor.apply(self.definitions, {*restart, *self._changed_sign_ins()}, autostart=self._serving)
        self._logs = {name: log for name, log in self._logs.items() if name in self.definitions}
        for name in self.connections:
            self.note_tools(name)
        self._reloaded_at = time.monotonic()
        self.derived.clear()
        self.changes.add([*before, *self.definitions])

    def restart(self, name: str | None) -> None:
        """One server, which then starts even if it is lazy, or all."""
        self.reload(list(self.definitions) if name is None else [name])
        if name is not None and self.definition(name) and name in self.connections:
            self.connections[name].start()

    def move(self, *, task_dir: Path | None, folders: list[Path] | None = None) -> None:
        """Changes where the work happens, and tells the servers that keep running of their new roots."""
        if task_dir and task_dir != self.workspace.task_dir and not task_dir.is_dir():
            raise SaarthiError("invalidArguments", f"{task_dir} is not a folder. Create it first.")
        self.workspace.task_dir = task_dir
        self.workspace.folders = self.workspace.folders if folders is None else folders
        self.reload()
        for connection in self.connections.values():
            if connection.live:
                connection.live.session.roots_changed.set()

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

    async def connected(self, name: str) -> Connection:
        """Starts the server if need be, and waits for it through any restart."""
        started = time.monotonic()
        while True:
            connection = self.connection(name)
            connection.start()
            if connection.live and not connection.live.session.link.ended.done():
                return connection
            out_of_time = time.monotonic() - started > max(connection.config.timeout, _LEAST_WAIT_SECONDS)
            gave_up = connection.state in ("failed", "needsSignIn") or (out_of_time and connection.tried)
            if connection.failure and gave_up:
                outlook = "\nSaarthi keeps trying to reach it." if self._serving and connection.expected_back else ""
                error = self._unavailable(name, connection.state, connection.failure.message + outlook)
                raise SaarthiError("tooLarge", error.message) if connection.failure.kind == "tooLarge" else error
            await connection.changed()

    async def revive(self, name: str) -> None:
        """Someone wants the server now, so whatever kept it from running is given another try."""
        definition = self.definitions.get(name)
        if self._serving and name not in self.connections:
            waits_for_vault = self.resolution.vault_fault and definition and definition.vault_secrets
            self.reload() if waits_for_vault else self._look_at_machine()
        if connection := self.connections.get(name):
            await connection.try_again()

    def look_again(self) -> None:
        """For when an agent lists its tools. Seldom for the vault, as opening a locked keyring asks the user."""
        if self._serving:
            due = self.resolution.vault_fault and time.monotonic() - self._reloaded_at > _SECONDS_BETWEEN_UNLOCKS
            self.reload() if due else self._look_at_machine()

    def note_tools(self, name: str) -> None:
        """Lets the rules know what a server's tools are called, and pins those that are allowed."""
        connection = self.connections.get(name)
        if connection and connection.catalog:
            self.permissions.note_tools(self.definitions[name], connection.catalog.tools)
            try:
                if connection.live:
                    self.permissions.pin_allowed(self.definitions[name], connection.catalog.tools)
            except SaarthiError as error:
                logging.getLogger(__name__).warning(error.message)

    async def settle(self, names: Collection[str], seconds: float | None = None) -> None:
        """Waits until these servers are connected or have failed."""

        async def attempt(name: str) -> None:
            with suppress(SaarthiError):
                await self.connected(name)

        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(attempt, names)), seconds)

    def log(self, name: str) -> ServerLog:
        return self._logs.setdefault(name, ServerLog(self.masker))

    def sign_in(self, definition: Definition) -> SignIn | None:
        launch = definition.launch
        return self.sign_ins.read().records.get(sign_in_key(launch)) if isinstance(launch, RemoteLaunch) else None

    def tokens(self, record: SignIn | None) -> Tokens:
        folder = self.paths.private_folder("tokens-1")
        return Tokens(folder, self.vault.existing_key, self.masker, record and record.issuer)

    def _unavailable(self, name: str, state: str, cause: str) -> SaarthiError:
        command = f"\nNext: {_NEXT_STEP[state]} {name}" if state in _NEXT_STEP else ""
        return SaarthiError("unavailable", self.masker.text(f'"{name}" is not available ({state}). {cause}{command}'))

    def _after_sleep(self) -> None:
        for connection in self.connections.values():
            connection.try_soon()

    def _look_at_machine(self) -> None:
        """A program may have been installed, a folder mounted, or a file become readable."""
        fresh = self.resolution.afresh()
        waiting = (each for each in self.definitions.values() if each.block and each.block.state == "failed")
        unread = (each.saved for each in self.resolution.sources if each.broken and not each.saved.document.text)
        if any(fresh.define(each.file, each.entry).block != each.block for each in waiting) or any(
            read_saved(each.location).fault != each.fault for each in unread
        ):
            self.reload()

    def _changed_sign_ins(self) -> set[str]:
        """Servers to reconnect because some process signed in or out."""
        records = {name: self.sign_in(definition) for name, definition in self.definitions.items()}
        now = {name: each and each.signed_in_at for name, each in records.items()}
        before, self._signed_in_at = self._signed_in_at, now
        changed = {name for name in self.connections if before.get(name) != now.get(name)}
        for name in list(changed):
            # A connection reads its token afresh for each request, so a wider sign-in needs no new one.
            if before.get(name) and now.get(name) and self.connections[name].live:
                self.connections[name].signed_in()
                changed.remove(name)
        return changed

    def _context_for(self, definition: Definition) -> Context:
        record = self.sign_in(definition)
        return Context(
            self.log(definition.name),
            lambda: [*filter(None, [self.workspace.task_dir]), *self.workspace.folders],
            partial(self.user.masked(self.masker).ask_for_input, definition.name),
            self.paths.global_file,
            self.tokens(record) if record and record.signed_in_at else None,
        )

    def _note_watched_paths(self, name: str, definition: Definition) -> None:
        config = definition.config
        if definition.launch and (definition.block is None or definition.block.state == "failed"):
            for path in config.watch_paths:
                self._restarted_by.setdefault(local_path(path, definition.variables), set()).add(name)
            if config.env_file:
                self._restarted_by.setdefault(local_path(config.env_file, definition.variables), set())

    def _watch(self) -> None:
        projects = [path for folder in self.workspace.folders for path in project_file_candidates(folder)]
        stores = [
            each.path for each in (self.permissions.grants, self.permissions.pins, self.vault.store, self.sign_ins)
        ]
        self._watcher.watch({self.paths.global_file, self.vault.key_file, *projects, *stores, *self._restarted_by})

    def _on_files_changed(self, paths: set[Path]) -> None:
        self.reload({name for path in paths for name in self._restarted_by.get(path, ())})

    def _on_server_change(self, name: str) -> None:
        self.note_tools(name)
        self.derived.clear()
        self.changes.add([name])
