"""Follows a resource's updates, through its server's restarts."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress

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


class Follower:
    def __init__(self, host: Host, server: str, uri: str, profile: str | None) -> None:
        self._host, self._server, self._uri, self._profile = host, server, uri, profile
        # Set when a subscription has been made, when the resource may have changed, and when `fault` has.
        self.news = asyncio.Event()
        # Why no updates come just now.
        self.fault: SaarthiError | None = None
        self._announces_nothing = False

    async def run(self) -> None:
        await self._host.revive(self._server)
        pause = _FIRST_PAUSE
        await self._try(may_wake=True)
        while True:
            await _a_change_or(self._host, pause)
            pause = _FIRST_PAUSE if await self._try(may_wake=False) else min(2 * pause, _LONGEST_PAUSE)

    async def _try(self, *, may_wake: bool) -> bool:
        """Lasts as long as one connection. False if there was no subscription."""
        try:
            await sending(self._host, self._server, lambda: self._follow_connection(may_wake=may_wake))
        except SaarthiError as error:
            self.fault = NoUpdates(self._server) if self._announces_nothing else error
            self.news.set()
            return False
        return True

    async def _follow_connection(self, *, may_wake: bool) -> Json:
        self._announces_nothing = False
        calls.refuse_denied_server(self._host, self._server, self._profile)
        connection = self._host.connection(self._server)
        if connection.rested and connection.state == "idle" and not may_wake:
            raise SaarthiError("unavailable", f'"{self._server}" was stopped. Updates go on once it is started again.')
        connection = await self._host.connected(self._server)
        if not connection.announces_updates:
            self._announces_nothing = True
            raise NoUpdates(self._server)
        await connection.follow_resource(self._uri, self._note_update, connection.config.timeout)
        return {}

    def _note_update(self) -> None:
        try:
            calls.refuse_denied_server(self._host, self._server, self._profile)
            self.fault = None
        except SaarthiError as error:
            self.fault = error
        self.news.set()


@asynccontextmanager
async def following(host: Host, server: str, uri: str, profile: str | None) -> AsyncIterator[Follower]:
    """Enters once the subscription stands, or the follower has a `fault`. It goes on trying either way."""
    follower = Follower(host, server, uri, profile)
    jobs = [asyncio.create_task(follower.run()), asyncio.create_task(follower.news.wait())]
    try:
        await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
        if jobs[0].done():
            jobs[0].result()
        follower.news.clear()
        yield follower
    finally:
        for job in jobs:
            job.cancel()


async def versions(host: Host, server: str, uri: str, caller: Caller) -> AsyncGenerator[Json | SaarthiError]:
    """The resource, and then each different state of it. That it cannot be read or followed is a state too.

    These reads are not recorded, or a busy resource would push all else out of the history.
    """
    last: object = None
    async with following(host, server, uri, caller.profile) as follower:
        if isinstance(follower.fault, NoUpdates):
            raise follower.fault
        while True:
            try:
                state = follower.fault or await calls.request(
                    host, server, "resources/read", {"uri": uri}, caller, recorded=False
                )
            except SaarthiError as error:
                state = error
            if (seen := state.message if isinstance(state, SaarthiError) else state.get("contents")) != last:
                last = seen
                yield state
            await asyncio.sleep(_LEAST_SECONDS_BETWEEN_READS)
            await follower.news.wait()
            follower.news.clear()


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
