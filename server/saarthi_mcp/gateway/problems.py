"""Tells whoever started the gateway why servers do not run."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import filterfalse

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.status import list_servers
from saarthi_mcp.protocol.table import GatewayOptions


@asynccontextmanager
async def reporting_problems(host: Host, options: GatewayOptions) -> AsyncIterator[None]:
    """Each is told once. New ones come with the client's roots, and with changes to the files."""
    told: set[str] = set()
    resolution = search_fault = None

    def report(_changed: list[str]) -> None:
        nonlocal resolution, search_fault
        if resolution is not host.resolution or search_fault != host.meaning.fault:
            resolution, search_fault = host.resolution, host.meaning.fault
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
    if host.meaning.fault:
        yield f"Tools are found by their words alone: {host.meaning.fault!r}"
    listed = list_servers(host)
    for fault in listed["faults"]:
        yield repr(fault["message"])
    for server in listed["servers"]:
        if "error" in server and not host.permissions.leaves_out(host.definitions[server["name"]]):
            yield f"{server['name']!r} is {server['state']}: {server['error']['message']!r}"
