"""The gateway on this process's stdin and stdout."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import filterfalse
from typing import Any, cast

import anyio
from mcp.server.stdio import stdio_server

from saarthi_mcp.gateway.probes import serve_streams
from saarthi_mcp.gateway.roots import ClientRoots
from saarthi_mcp.gateway.server import Gateway
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.status import list_servers
from saarthi_mcp.pipes import Write, standard_streams
from saarthi_mcp.protocol.table import GatewayOptions


class _Lines:
    """Stands in for the SDK's stdin and stdout files, which use a thread for every line."""

    def __init__(self, reader: asyncio.StreamReader, write: Write) -> None:
        self._reader, self._write = reader, write

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._write(text.encode())

    async def flush(self) -> None:
        """Writes go out by themselves."""


async def serve_stdio(host: Host, options: GatewayOptions) -> None:
    unread = asyncio.Event()
    async with standard_streams(unread) as streams, host.running(serve=True), _reporting_problems(host, options):
        gateway = Gateway(host, options)
        if host.workspace.client and host.workspace.client.gives_folders:
            gateway.middleware.insert(0, cast(Any, ClientRoots(host)))
        lines = cast(Any, _Lines(*streams))
        async with gateway.announcing_changes(), anyio.create_task_group() as tasks:

            async def stop_when_unread() -> None:
                await unread.wait()
                tasks.cancel_scope.cancel()

            tasks.start_soon(stop_when_unread)
            async with stdio_server(lines, lines) as messages:
                await serve_streams(gateway, *messages)
            tasks.cancel_scope.cancel()


@asynccontextmanager
async def _reporting_problems(host: Host, options: GatewayOptions) -> AsyncIterator[None]:
    """Each is told once. New ones come with the client's roots, and with changes to the files."""
    told: set[str] = set()
    resolution = None

    def report(_changed: list[str]) -> None:
        nonlocal resolution
        if resolution is not host.resolution:
            resolution = host.resolution
            for problem in filterfalse(told.__contains__, _problems(host, options)):
                told.add(problem)
                host.user.tell(problem)

    report([])
    host.changes.listeners.append(report)
    try:
        yield
    finally:
        host.changes.listeners.remove(report)


def _problems(host: Host, options: GatewayOptions) -> Iterator[str]:
    """Messages are quoted with `repr`, so that text from a config file cannot control the terminal."""
    if options.profile is not None and options.profile not in host.resolution.profiles:
        yield f"There is no profile {options.profile!r}, so nothing is offered."
    listed = list_servers(host)
    for fault in listed["faults"]:
        yield repr(fault["message"])
    for server in listed["servers"]:
        if "error" in server and not host.permissions.leaves_out(host.definitions[server["name"]]):
            yield f"{server['name']!r} is {server['state']}: {server['error']['message']!r}"
