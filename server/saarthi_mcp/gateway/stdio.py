"""The gateway on this process's stdin and stdout."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, cast

from mcp.server.stdio import stdio_server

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
    async with standard_streams() as streams, host.running(serve=True):
        _report_problems(host, options)
        gateway = Gateway(host, options)
        lines = cast(Any, _Lines(*streams))
        async with gateway.announcing_changes(), stdio_server(lines, lines) as (incoming, outgoing):
            await gateway.run(incoming, outgoing, gateway.create_initialization_options())


def _report_problems(host: Host, options: GatewayOptions) -> None:
    """Messages are quoted with `repr`, so that text from a config file cannot control the terminal."""
    if options.profile is not None and options.profile not in host.resolution.profiles:
        host.user.tell(f"There is no profile {options.profile!r}, so nothing is offered.")
    listed = list_servers(host)
    for fault in listed["faults"]:
        host.user.tell(repr(fault["message"]))
    for server in listed["servers"]:
        if "error" in server:
            host.user.tell(f"{server['name']!r} is {server['state']}: {server['error']['message']!r}")
