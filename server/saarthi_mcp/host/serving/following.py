"""Follows a resource's updates, through its server's restarts."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import calls
from saarthi_mcp.host.serving.steps import sending
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.wire import Json

_LEAST_SECONDS_BETWEEN_READS = 0.2
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30


class NoUpdates(SaarthiError):
    def __init__(self, server: str) -> None:
        super().__init__(
            "unavailable", f'"{server}" does not announce changes to its resources. Read it again instead.'
        )


@asynccontextmanager
async def following(host: Host, server: str, uri: str, profile: str | None) -> AsyncIterator[asyncio.Event]:
    """Enters once the server has taken the subscription. The event is set whenever the resource may have changed."""
    subscribed, changed = asyncio.Event(), asyncio.Event()

    def on_news() -> None:
        if not subscribed.is_set():
            subscribed.set()
        elif _is_allowed(host, server, profile):
            changed.set()

    async def follow() -> None:
        await host.revive(server)
        calls.refuse_denied_server(host, server, profile)
        if not (await host.connected(server)).announces_updates:
            raise NoUpdates(server)
        await sending(host, server, partial(_follow_one_connection, host, server, uri, profile, on_news))
        await _follow_later_connections(host, server, uri, profile, on_news)

    jobs = [asyncio.create_task(follow()), asyncio.create_task(subscribed.wait())]
    try:
        await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
        if jobs[0].done():
            jobs[0].result()
        yield changed
    finally:
        for job in jobs:
            job.cancel()


async def versions(host: Host, server: str, uri: str, caller: Caller) -> AsyncGenerator[Json | SaarthiError]:
    """The resource, and then each different state of it. A read that fails is a state too.

    These reads are not recorded, or a busy resource would push all else out of the history.
    """
    last: object = None
    async with following(host, server, uri, caller.profile) as changed:
        while True:
            changed.clear()
            try:
                state = await calls.request(host, server, "resources/read", {"uri": uri}, caller, recorded=False)
            except SaarthiError as error:
                state = error
            if (seen := state.message if isinstance(state, SaarthiError) else state.get("contents")) != last:
                last = seen
                yield state
            await asyncio.sleep(_LEAST_SECONDS_BETWEEN_READS)
            await changed.wait()


async def _follow_one_connection(
    host: Host, server: str, uri: str, profile: str | None, on_news: Callable[[], None]
) -> Json:
    calls.refuse_denied_server(host, server, profile)
    connection = await host.connected(server)
    if not connection.announces_updates:
        raise NoUpdates(server)
    await connection.follow_resource(uri, on_news, connection.config.timeout)
    return {}


async def _follow_later_connections(
    host: Host, server: str, uri: str, profile: str | None, on_news: Callable[[], None]
) -> None:
    pause = _FIRST_PAUSE
    while True:
        await _a_change_or(host, pause)
        connection, pause = host.connections.get(server), min(2 * pause, _LONGEST_PAUSE)
        # A server that someone has stopped stays so until it is needed.
        if connection and not (connection.rested and connection.state == "idle"):
            with suppress(SaarthiError):
                await _follow_one_connection(host, server, uri, profile, on_news)
                pause = _FIRST_PAUSE


async def _a_change_or(host: Host, seconds: float) -> None:
    changed = asyncio.Event()

    def listener(_names: list[str]) -> None:
        changed.set()

    host.changes.listeners.append(listener)
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(changed.wait(), seconds)
    finally:
        with suppress(ValueError):
            host.changes.listeners.remove(listener)


def _is_allowed(host: Host, server: str, profile: str | None) -> bool:
    try:
        calls.refuse_denied_server(host, server, profile)
    except SaarthiError:
        return False
    return True
