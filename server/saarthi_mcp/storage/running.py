"""Each Saarthi process keeps a record of itself and its servers here, for the others to read."""

import json
import os
import socket
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from saarthi_mcp import __version__, wire
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.files import discard, replace_file
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.presence import is_present, presence
from saarthi_mcp.wire import Json

_FOLDER = "running-1"
Role = Literal["editor", "gateway", "command", "broker"]


class SharingUser(TypedDict):
    pid: int
    label: str


class Sharing(TypedDict):
    id: str
    key: str
    users: list[SharingUser]
    # What each entry that led to it rested on. The broker does not read them.
    claims: list[Json]
    startedAt: float
    stopsAt: float | None


class RunningServer(TypedDict):
    name: str
    pid: int
    # The same for the same launch in any folder.
    kind: str
    folder: str
    shared: NotRequired[Sharing]


class Record(TypedDict):
    pid: int
    role: Role
    label: str
    servers: list[RunningServer]
    # A broker's address file.
    address: NotRequired[str]
    version: NotRequired[str]


class OwnRecord:
    """It only informs, so a folder that cannot be written is no reason to fail."""

    def __init__(self, paths: Paths) -> None:
        self._paths, self._held = paths, ExitStack()
        self._path: Path | None = None
        self._published: Record | None = None

    def publish(self, record: Record) -> None:
        if record == self._published:
            return
        with suppress(OSError, SaarthiError):
            if self._path is None:
                folder, token = self._paths.private_folder(_FOLDER), self._held.enter_context(presence(self._paths))
                self._path = folder / f"{'broker' if 'address' in record else 'front'}-{token}"
            # A state folder that was deleted meanwhile is not made again.
            if self._path.parent.is_dir():
                stamp = {"version": __version__, "machine": socket.gethostname()}
                replace_file(self._path, wire.encode(record | stamp), durable=False, may_overwrite=False)
                self._published = record

    def withdraw(self) -> None:
        if self._path:
            discard(self._path)
        with suppress(OSError):
            self._held.close()
        self._path = self._published = None


def other_records(paths: Paths) -> list[Record]:
    """Of the processes that still run. The others' are removed."""
    records: list[Record] = []
    for path in sorted((paths.state / _FOLDER).glob("[!.]*")):
        record = _read(path)
        if record and record["pid"] == os.getpid():
            continue
        if not is_present(paths, path.name.partition("-")[2]):
            discard(path)
        elif record:
            records.append(record)
    return records


def broker_records(paths: Paths) -> list[Record]:
    """Quick, as it does not look whether they still run."""
    return [record for path in (paths.state / _FOLDER).glob("broker-*") if (record := _read(path))]


def _read(path: Path) -> Record | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads(path.read_bytes())
        if record["machine"] == socket.gethostname():
            return record
    return None
