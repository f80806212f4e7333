"""The one task that owns a server, from its start through its retries to its end."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import anyio

from saarthi_mcp.config.format.models import ServerConfig, Transport
from saarthi_mcp.config.values.launch import Launch, StdioLaunch
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.failure import LONGEST_WAIT_SECONDS, Dismissed, Failure, SignInNeeded
from saarthi_mcp.connections.live_server import LiveServer
from saarthi_mcp.connections.loading import load_sdk
from saarthi_mcp.connections.usage import Usage

if TYPE_CHECKING:
    from saarthi_mcp.connections.sessions.opening import Live

ConnectionState = Literal["idle", "starting", "ready", "needsSignIn", "retrying", "failed"]
_RETRIES = 3
_RETRIES_ONCE_READY = 5
_FIRST_PAUSE_SECONDS = 0.25
# The least and the most time between tries once a server has failed. Starting a program costs more than a request.
_OUTAGE_PAUSES, _FAULT_PAUSES = (2, 30), (30, 600)
_LEAST_SECONDS_BETWEEN_TRIES = 1
# Uptime after which earlier failures are forgotten. Proxies cut idle streams, so remote servers earn it sooner.
_STABLE_SECONDS = {"stdio": 10.0, "streamable-http": 1.0, "sse": 1.0}
_LINGER_SECONDS = 600
# Some servers add tools just after their start, and an agent's first call often follows its first list.
_AFTER_LISTING_SECONDS = 3
# A call needs a moment between the server's start and being sent.
_LEAST_IDLE_SECONDS = 1


class Connection(LiveServer):
    def __init__(
        self,
        launch: Launch,
        config: ServerConfig,
        context: Context,
        catalog: Catalog | None,
        on_change: Callable[["Connection"], None],
        predecessor: asyncio.Future[None] | None = None,
    ) -> None:
        self.launch, self.config, self.context, self.catalog = launch, config, context, catalog
        self.state: ConnectionState = "idle"
        self.failure: Failure | None = None
        self.live = None
        self.transport: Transport = config.transport
        self.stopped = False
        # It has connected or failed at least once. A failure does not count while another handshake is left to try.
        self.tried = False
        # Agents have already been kept waiting for its first list.
        self.waited_for = False
        # It runs only when it is needed.
        self.lazy = config.lazy
        # An editor or a gateway runs it without being asked to.
        self.eager = False
        # It was in use and was let go, so only a new need starts it again.
        self.rested = False
        # When it last began to connect, by the clock.
        self.started_at = math.inf
        self._only_listing = False
        self._usage = Usage(self._rest_unless_listing, on_first_call=self.follow_config)
        self._on_change = on_change
        self._task = predecessor
        self._scope: anyio.CancelScope | None = None
        self._changed = asyncio.Event()
        self._ready_since: float | None = None
        self._was_ready = self._asked_to_wait = False
        self._failures = 0
        self._wanted = asyncio.Event()

    @property
    def expected_back(self) -> bool:
        """It has failed, but its tools are still worth offering."""
        return self.state == "failed" and bool(self.failure and (self._was_ready or self._is_outage(self.failure)))

    @property
    def is_offered(self) -> bool:
        return self.expected_back or self.state not in ("failed", "needsSignIn")

    def start(self) -> None:
        self._only_listing = False
        self._begin()
        self.follow_config()
        self._usage.touch()

    def start_to_list(self) -> None:
        """A lazy server stops again once it is listed, unless it is wanted meanwhile."""
        if self.state == "idle":
            self._only_listing = self.lazy
            self._begin()

    @property
    def is_in_use(self) -> bool:
        return self.state != "idle" and not self._only_listing

    def follow_config(self) -> None:
        if self.live is None:
            return
        config, lease, turns = self.config, self.live.session.link.lease, self._usage.turns
        # The broker counts a shared server's calls and users.
        turns.limit, turns.one_owner = None if lease else config.concurrency, not self.live.session.modern
        turns.let_in()
        if lease:
            linger = _LINGER_SECONDS if config.idle_timeout is None else config.idle_timeout
            # One that was only listed or tested holds no state, and a later test should get its current code.
            lease.set_terms(config.concurrency, linger if self.eager or self._usage.had_a_call else None)
        if self._only_listing:
            self._usage.set_idle_time(_AFTER_LISTING_SECONDS)
        elif lease or config.idle_timeout is None:
            self._usage.set_idle_time(None)
        else:
            self._usage.set_idle_time(max(config.idle_timeout, _LEAST_IDLE_SECONDS))

    def adopt_catalog(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._set(self.state, self.failure)

    def _begin(self) -> None:
        if self.state == "idle" and not self.stopped:
            self._task = asyncio.create_task(self._run(self._task))
            self._set("starting")

    def _rest_unless_listing(self) -> None:
        if self.live and self.live.lister.is_busy:
            self._usage.touch()
        elif self.live:
            self._rest()

    def _rest(self) -> None:
        self._let_go()
        self.rested, self.tried, self._ready_since, self._failures = not self._only_listing, False, None, 0
        self._set("idle")

    def _let_go(self) -> None:
        self.live, self.started_at = None, math.inf
        self._usage.set_idle_time(None)
        self._usage.end_waits()
        if self._scope:
            self._scope.cancel()

    def stop(self) -> asyncio.Future[None] | None:
        """Returns what to wait for before the server's processes are gone."""
        self.stopped = True
        self._let_go()
        self._wake()
        return self._task

    async def changed(self) -> None:
        await self._changed.wait()

    async def try_again(self) -> None:
        """Tries a failed server once more now, unless it asked for a pause, and waits for the outcome."""
        if self.state not in ("failed", "needsSignIn"):
            return
        failure = self.failure
        self._wanted.set()
        while self.failure is failure and self._will_try_soon():
            await self.changed()

    def _will_try_soon(self) -> bool:
        running = self._task is not None and not self._task.done()
        return running and not self.stopped and not self._asked_to_wait

    def try_soon(self) -> None:
        if self.state == "failed":
            self._wanted.set()

    def want_sign_in(self, need: SignInNeeded) -> None:
        """A call was refused. The other tools stay usable unless the sign-in that they share has ended."""
        if self.live and self._has_lost_sign_in(need):
            self.live.session.link.end(need)
        elif self.live:
            self._set("ready", need)

    def _has_lost_sign_in(self, need: SignInNeeded) -> bool:
        return bool(self.context.tokens) and not need.for_more_scopes

    def signed_in(self) -> None:
        self._set(self.state)

    async def _run(self, predecessor: asyncio.Future[None] | None) -> None:
        if predecessor:
            await asyncio.wait([predecessor])
        try:
            await load_sdk("saarthi_mcp.connections.sessions.opening")
            with anyio.CancelScope() as self._scope:
                await self._keep_connected(self._scope)
        except Exception as error:
            self.tried = True
            self._set("failed", Failure("connection", f"Saarthi failed to run this server: {error!r}. Restart it."))

    async def _keep_connected(self, scope: anyio.CancelScope) -> None:
        from saarthi_mcp.connections.sessions.handshake import Opening
        from saarthi_mcp.connections.sessions.opening import Attempt

        opening = Opening(bool(self.catalog and self.catalog.old_opening))
        opened_old = False

        def on_end(failure: Failure) -> None:
            if scope.cancel_called:
                return None
            if isinstance(failure, Dismissed):
                return self._follow_dismissal(failure)
            if self._was_stable():
                self._failures = 0
            self.live = self._ready_since = None
            other_handshake_is_next = failure.transient and opening.old_first and not opened_old
            if not other_handshake_is_next:
                self.tried = True
            self._asked_to_wait = failure.retry_after > LONGEST_WAIT_SECONDS
            state = self._state_after(failure)
            # The cached lists stand, and a call will say what is wrong.
            gives_up = self._only_listing and self.catalog and state != "retrying"
            return self._rest() if gives_up else self._set(state, failure)

        def on_ready(live: "Live") -> None:
            self._on_ready(live, opening.old_first)

        attempt = Attempt(self.launch, self.context, opening, lambda: self.config, on_ready, on_end)
        while not self.stopped:
            opened_old, earlier = opening.old_first, self.failure
            self._wanted.clear()
            self.started_at = time.time()
            failure = await attempt.run()
            on_end(failure)
            if scope.cancel_called:
                return
            if isinstance(failure, Dismissed):
                continue
            if self.state == "retrying" or not earlier or earlier.message != failure.message:
                self.context.log.write("saarthi", failure.message)
            await self._pause(failure)
            self._failures += 1

    def _follow_dismissal(self, dismissal: Dismissed) -> None:
        if self.live:
            self.context.log.write("saarthi", dismissal.message)
        self.live = None
        return self._set("starting") if dismissal.restarts else self._rest()

    def _state_after(self, failure: Failure) -> ConnectionState:
        if isinstance(failure, SignInNeeded):
            return "needsSignIn"
        quick_tries_left = self._failures < (_RETRIES_ONCE_READY if self._was_ready else _RETRIES)
        return "retrying" if failure.transient and quick_tries_left and not self._asked_to_wait else "failed"

    async def _pause(self, failure: Failure) -> None:
        doubled = _FIRST_PAUSE_SECONDS * 2 ** min(self._failures, 16)
        if self.state == "retrying":
            await asyncio.sleep(max(doubled, failure.retry_after))
            return
        waited = max(failure.retry_after, _LEAST_SECONDS_BETWEEN_TRIES)
        await asyncio.sleep(waited)
        self._asked_to_wait = False
        least, most = _OUTAGE_PAUSES if self._is_outage(failure) else _FAULT_PAUSES
        rest = None if self.state == "needsSignIn" else min(max(doubled, least), most) - waited
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), rest)

    def _is_outage(self, failure: Failure) -> bool:
        """Once a remote server has worked, even a 404 or a wrong certificate may be a proxy's or a hotel's."""
        return not isinstance(self.launch, StdioLaunch) and (failure.transient or self._was_ready)

    def _was_stable(self) -> bool:
        if self.live is None or self._ready_since is None:
            return False
        served = self.live.session.answered_a_call and not isinstance(self.launch, StdioLaunch)
        return served or time.monotonic() - self._ready_since > _STABLE_SECONDS[self.transport]

    def _on_ready(self, live: "Live", old_opening: bool) -> None:
        def publish_catalog() -> None:
            self.catalog = replace(live.lister.catalog, old_opening=old_opening)
            self._set(self.state, self.failure)
            need = live.lister.faults.get("tools")
            if isinstance(need, SignInNeeded) and self._has_lost_sign_in(need):
                live.session.link.end(need)

        self.live, self.transport, self._ready_since = live, live.session.link.transport, time.monotonic()
        self.state, self.failure = "ready", None
        self.tried = self._was_ready = True
        if self.catalog:
            live.lister.keep_until_listed(self.catalog)
        live.lister.on_change, live.session.askers.turns = publish_catalog, self._usage.turns
        if lease := live.session.link.lease:
            lease.on_change = lambda: self._set(self.state, self.failure)
        self.follow_config()
        self._usage.touch()
        publish_catalog()
        tools = len(live.lister.catalog.tools)
        self.context.log.write(
            "saarthi", f"Connected over {self.transport}, protocol {live.session.version}, {tools} tools."
        )

    def _set(self, state: ConnectionState, failure: Failure | None = None) -> None:
        self.state, self.failure = state, failure
        if not self.stopped:
            self._on_change(self)
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
