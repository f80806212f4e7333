"""Every Saarthi process of this user, with its servers, their users and their memory."""

import os
import sys
from contextlib import suppress
from typing import NotRequired

from typing_extensions import TypedDict

from saarthi_mcp import __version__
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.sharing import keys_of
from saarthi_mcp.storage.running import Record, Role, RunningServer, other_records
from saarthi_mcp.wording import listed


class ProcessUser(TypedDict):
    pid: int
    label: str


class ServerProcess(TypedDict):
    """`memory` covers its descendants. A shared server without users has `stopsAt`, in seconds since 1970."""

    name: str
    pid: int
    folder: str
    shared: bool
    users: list[ProcessUser]
    memory: int
    stopsAt: NotRequired[float]


class SaarthiProcess(TypedDict):
    """`memory` is in bytes: the proportional share on Linux, and the resident size elsewhere."""

    pid: int
    role: Role
    label: str
    version: str
    memory: int
    servers: list[ServerProcess]


class ProcessList(TypedDict):
    processes: list[SaarthiProcess]


def list_processes(host: Host) -> ProcessList:
    own = [] if host.census.role == "command" else [host.census.own_record()]
    records = sorted([*own, *other_records(host.paths)], key=lambda each: each["pid"])
    return {"processes": list(map(_describe, records))}


def restart_warning(host: Host, name: str | None) -> str | None:
    """Whom a restart of this server, or of all, would affect."""
    keys = keys_of(host.definitions.values() if name is None else [host.definition(name)])
    sentences: list[str] = []
    for server in (each for record in other_records(host.paths) for each in record["servers"]):
        users = server["shared"]["users"] if "shared" in server and server["shared"]["key"] in keys else []
        if others := [each["label"] for each in users if each["pid"] != os.getpid()]:
            sentences.append(f'"{server["name"]}" is shared with {listed(others)}.')
    if not sentences:
        return None
    return " ".join([*sentences, "A restart ends their running calls too, and the server loses its state."])


def _describe(record: Record) -> SaarthiProcess:
    return {
        "pid": record["pid"],
        "role": record["role"],
        "label": record["label"],
        "version": record.get("version", __version__),
        "memory": _memory(record["pid"], with_descendants=False),
        "servers": [_describe_server(each, record) for each in record["servers"]],
    }


def _describe_server(server: RunningServer, runner: Record) -> ServerProcess:
    sharing = server.get("shared")
    view: ServerProcess = {
        "name": server["name"],
        "pid": server["pid"],
        "folder": server["folder"],
        "shared": sharing is not None,
        "users": [{"pid": each["pid"], "label": each["label"]} for each in (sharing["users"] if sharing else [runner])],
        "memory": _memory(server["pid"], with_descendants=True),
    }
    if sharing and sharing["stopsAt"]:
        view["stopsAt"] = sharing["stopsAt"]
    return view


def _memory(pid: int, *, with_descendants: bool) -> int:
    import psutil

    total = 0
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        for each in [process, *(process.children(recursive=True) if with_descendants else ())]:
            with suppress(psutil.Error, OSError):
                total += each.memory_full_info().pss if sys.platform == "linux" else each.memory_info().rss
    return total
