"""The one task that owns a server, from its start through its retries to its end."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import anyio

from saarthi_mcp.config.launch import Launch, StdioLaunch
from saarthi_mcp.config.models import ServerConfig, Transport
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.failure import Failure, SignInNeeded
from saarthi_mcp.connections.loading import load_sdk

if TYPE_CHECKING:
    from saarthi_mcp.connections.sdk.opening import Live

ConnectionState = Literal["idle", "starting", "ready", "needsSignIn", "retrying", "failed"]
_RETRIES = 3
_RETRIES_ONCE_READY = 5
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 30
# Uptime after which earlier failures are forgotten. Proxies cut idle streams, so remote servers earn it sooner.
_STABLE_SECONDS = {"stdio": 10.0, "streamable-http": 1.0, "sse": 1.0}


class Connection:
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
        self.live: Live | None = None
        self.transport: Transport = config.transport
        self.stopped = False
        # It has connected or failed at least once, in the opening that suits it.
        self.tried = False
        # Agents have already been kept waiting for its first list.
        self.waited_for = False
        self._on_change = on_change
        self._task = predecessor
        self._scope: anyio.CancelScope | None = None
        self._changed = asyncio.Event()
        self._ready_since: float | None = None

    def start(self) -> None:
        if self.state == "idle" and not self.stopped:
            self._task = asyncio.create_task(self._run(self._task))
            self._set("starting")

    def stop(self) -> asyncio.Future[None] | None:
        """Returns what to wait for before the server's processes are gone."""
        self.stopped, self.live = True, None
        if self._scope:
            self._scope.cancel()
        self._wake()
        return self._task

    async def changed(self) -> None:
        await self._changed.wait()

    def want_sign_in(self, need: SignInNeeded) -> None:
        """A call was refused. The other tools stay usable unless the sign-in that they share has ended."""
        if self.live and self.context.tokens and not need.for_more_scopes:
            self.live.session.link.end(need)
        elif self.live:
            self._set("ready", need)

    def signed_in(self) -> None:
        self._set(self.state)

    async def _run(self, predecessor: asyncio.Future[None] | None) -> None:
        if predecessor:
            await asyncio.wait([predecessor])
        try:
            await load_sdk()
            with anyio.CancelScope() as self._scope:
                await self._keep_connected()
        except Exception as error:
            self.tried = True
            self._set("failed", Failure("handshake", f"Saarthi failed to run this server: {error!r}. Restart it."))

    async def _keep_connected(self) -> None:
        from saarthi_mcp.connections.sdk.handshake import Opening
        from saarthi_mcp.connections.sdk.opening import Attempt

        opening = Opening(bool(self.catalog and self.catalog.old_opening))
        failures, retries, opened_old = 0, _RETRIES, False

        def on_ready(live: "Live") -> None:
            nonlocal retries
            retries = _RETRIES_ONCE_READY
            self._on_ready(live, opening.old_first)

        def on_end(failure: Failure) -> None:
            nonlocal failures
            if self._was_stable():
                failures = 0
            self.live = self._ready_since = None
            self.tried |= not (failure.passing and opening.old_first and not opened_old)
            if isinstance(failure, SignInNeeded):
                self._set("needsSignIn", failure)
            else:
                self._set("retrying" if failure.passing and failures < retries else "failed", failure)

        attempt = Attempt(self.launch, self.context, opening, lambda: self.config, on_ready, on_end)
        while not self.stopped:
            opened_old = opening.old_first
            failure = await attempt.run()
            if self.stopped:
                return
            on_end(failure)
            self.context.log.write("saarthi", failure.message)
            if self.state != "retrying":
                return
            await asyncio.sleep(min(_FIRST_PAUSE_SECONDS * 2**failures + failure.retry_after, _LONGEST_PAUSE_SECONDS))
            failures += 1

    def _was_stable(self) -> bool:
        if self.live is None or self._ready_since is None:
            return False
        served = self.live.session.answered_a_call and not isinstance(self.launch, StdioLaunch)
        return served or time.monotonic() - self._ready_since > _STABLE_SECONDS[self.transport]

    def _on_ready(self, live: "Live", old_opening: bool) -> None:
        def publish_catalog() -> None:
            self.catalog = replace(live.lister.catalog, old_opening=old_opening)
            self._set(self.state, self.failure)

        self.live, self.transport, self._ready_since = live, live.session.link.transport, time.monotonic()
        self.state, self.failure, self.tried = "ready", None, True
        live.lister.on_change = publish_catalog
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
