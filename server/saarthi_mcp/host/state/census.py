"""Shows this process and its servers to the other Saarthi processes, and finds theirs."""

import asyncio
import json
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from saarthi_mcp.config.values.launch import Launch, StdioLaunch, in_any_folder
from saarthi_mcp.config.values.sharing import is_shared, sharing_key
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.host.state.definitions import folder_key
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.running import OwnRecord, Record, Role, RunningServer, other_records
from saarthi_mcp.wire import Json
from saarthi_mcp.wording import listed

# Most commands are over before they would be listed.
_SECONDS_UNTIL_LISTED: dict[Role, float] = {"editor": 0.1, "gateway": 0.1, "command": 0.5}
_READ_EVERY_SECONDS = 1


class Twin(NamedTuple):
    """Another process's copy of a server."""

    runner: Record
    server: RunningServer
    in_same_folder: bool
    # What both entries need in order to lead to one process. Empty if they have it all, and still do not.
    fields: Json

    @property
    def explanation(self) -> str:
        runs = f"{self.runner['label']} (process {self.runner['pid']}) runs the same server"
        if "shared" in self.server:
            runs = f"a shared copy of the same server runs in {self.server['folder']}"
        fields = [f'"{key}": {json.dumps(value)}' for key, value in self.fields.items()]
        remedy = f"set {listed(fields)} in the entry" if fields else 'give "command" as a full path'
        return f"Some servers cannot run twice, and {runs}. To give both one process, {remedy}."


class Census:
    def __init__(self, paths: Paths, workspace: Workspace, connections: Callable[[], Mapping[str, Connection]]) -> None:
        self.role: Role = "command"
        # Servers whose last call failed in a way that a twin would explain.
        self.clashing: set[str] = set()
        self._paths, self._workspace, self._connections = paths, workspace, connections
        self._own = OwnRecord(paths)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._read: tuple[float, list[Record]] = (-_READ_EVERY_SECONDS, [])

    @property
    def label(self) -> str:
        client, folders = self._workspace.client, self._workspace.folders
        who = (client and client.agent_name) or ("an editor" if self.role == "editor" else f"a {self.role}")
        return f"{who} in {folders[0].name or folders[0]}" if folders else who

    def open(self) -> None:
        """A host that only reads its config runs nothing, so it is not listed."""
        self._loop = asyncio.get_running_loop()

    def note_change(self) -> None:
        if self._loop and self._timer is None:
            self._timer = self._loop.call_later(_SECONDS_UNTIL_LISTED[self.role], self._publish)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._own.withdraw()

    def own_record(self) -> Record:
        servers: list[RunningServer] = [
            {"name": name, "pid": each.pid, "kind": kind_of(each.launch), "folder": str(each.launch.cwd)}
            for name, each in self._connections().items()
            if each.pid and isinstance(each.launch, StdioLaunch) and not is_shared(each.launch)
        ]
        return {"pid": os.getpid(), "role": self.role, "label": self.label, "servers": servers}

    def twin_of(self, launch: Launch) -> Twin | None:
        if not isinstance(launch, StdioLaunch):
            return None
        if time.monotonic() - self._read[0] > _READ_EVERY_SECONDS:
            self._read = time.monotonic(), other_records(self._paths)
        kind = kind_of(launch)
        twins = [
            self._twin(launch, record, server)
            for record in self._read[1]
            for server in record["servers"]
            if server["kind"] == kind and not _is_one_process(launch, server)
        ]
        return max(twins, key=lambda each: each.in_same_folder, default=None)

    def _twin(self, launch: StdioLaunch, runner: Record, server: RunningServer) -> Twin:
        if folder_key(Path(server["folder"])) != folder_key(launch.cwd):
            return Twin(runner, server, False, {"shared": True, "cwd": "~", "roots": False})
        both_are_shared = is_shared(launch) and "shared" in server
        # Where the entry fixes the folder, the other copy may well serve another project.
        is_in_project = any(launch.cwd.is_relative_to(root) for root in self._workspace.roots)
        if launch.roots != () and (both_are_shared or (launch.roots is None and not is_in_project)):
            return Twin(runner, server, True, {"shared": True, "roots": False})
        # Then only the program is left to differ, by each front end's PATH.
        return Twin(runner, server, True, {} if both_are_shared else {"shared": True})

    def _publish(self) -> None:
        self._timer = None
        self._own.publish(self.own_record())


def kind_of(launch: StdioLaunch) -> str:
    return in_any_folder(replace(launch, roots=None))


def _is_one_process(launch: StdioLaunch, server: RunningServer) -> bool:
    return "shared" in server and is_shared(launch) and server["shared"]["key"] == sharing_key(launch)
