"""What the host may ask of a connection. Each question has an answer while the server is not connected, too."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.catalog import Catalog, Kind
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.usage import Usage
from saarthi_mcp.wire import Json

if TYPE_CHECKING:
    from saarthi_mcp.connections.sessions.opening import Live


class LiveServer:
    # Set from the end of the handshake until the server goes away.
    live: "Live | None"
    catalog: Catalog | None
    _usage: Usage

    @property
    def is_connected(self) -> bool:
        return self.live is not None

    @property
    def takes_requests(self) -> bool:
        """Unlike `is_connected`, false from the very moment that the link breaks."""
        return self.live is not None and not self.live.session.link.ended.done()

    @property
    def conversation(self) -> object | None:
        """The same object for as long as the server keeps its state."""
        return self.live if self.takes_requests else None

    @property
    def pid(self) -> int | None:
        return self.live.session.link.pid if self.live else None

    @property
    def protocol_version(self) -> str | None:
        return self.live.session.version if self.live else None

    @property
    def prints_noise(self) -> bool:
        """It writes other text than MCP messages to stdout."""
        return self.live is not None and self.live.session.link.noisy

    @property
    def may_serve_resources(self) -> bool:
        return self.catalog is None or self.catalog.serves_resources

    @property
    def other_users(self) -> list[str]:
        """Of a shared server."""
        return lease.others if self.live and (lease := self.live.session.link.lease) else []

    @property
    def was_already_running(self) -> bool:
        """It is shared, and another front end has started it."""
        return bool(self.live and (lease := self.live.session.link.lease) and lease.handshake)

    @property
    def list_faults(self) -> Mapping[Kind, Failure]:
        return self.live.lister.faults if self.live else {}

    @property
    def unconfirmed_tools(self) -> Failure | None:
        """Why the tools could not be listed after the server announced a change to them."""
        return self.live.lister.unconfirmed_tools if self.live else None

    def announce_roots(self) -> None:
        if self.live and not self.live.session.link.lease:
            self.live.session.roots_uptake.note_change()
            self.live.session.roots_changed.set()

    def expire_list(self, kind: Kind) -> None:
        """Begins to fetch a list again if it is past its time."""
        if self.live:
            self.live.lister.expire(kind)

    async def refresh_list(self, kind: Kind) -> None:
        """Fetches a list again if it is past its time, and waits a moment for it."""
        if self.live:
            await self.live.lister.refresh(kind)

    async def settle_list(self, kind: Kind) -> None:
        """Waits until a change that the server has announced is listed."""
        if self.live:
            await self.live.lister.settle(kind)

    async def check_alive(self, seconds: float) -> Failure | None:
        """Asks the server something now. Gives the cause if no answer comes; an error is an answer."""
        if self.live is None:
            return None
        from saarthi_mcp.connections.sessions.liveness import why_silent

        return await why_silent(self.live.session, seconds)

    async def list_tools_now(self) -> None:
        if self.live:
            self.live.lister.mark_stale("tools")
        await self.settle_list("tools")

    async def update_tools_for_call(self, tool: str) -> bool:
        """False if the server went away or was replaced meanwhile, so that its tools may be out of date again."""
        live = self.live
        if live is None:
            return False
        with self._usage.kept_awake():
            await live.session.roots_uptake.finished()
            await live.lister.refresh("tools", for_call=tool in live.lister.catalog.tools)
            await live.lister.settle("tools")
        return self.live is live

    async def call_tool(self, tool: str, arguments: Json, call: Call) -> Json:
        live = self._connected()
        with self._usage.running(call):
            return await live.call_tool(tool, arguments, call)

    async def request(self, method: str, params: Json, call: Call) -> Json:
        live = self._connected()
        # Before 2025 a server had no way to declare that it completes.
        may_complete = live.lister.offers("completions") or live.session.version < "2025"
        if method == "completion/complete" and not may_complete:
            return {"completion": {"values": []}}
        if method.startswith("skills/") and not live.lister.offers_extension("io.modelcontextprotocol/skills"):
            raise Failure("request", "The server publishes no skills. Use its tools instead.", kind="invalidArguments")
        with self._usage.running(call):
            return await live.session.request(method, params, call)

    @property
    def announces_updates(self) -> bool:
        """Of single resources."""
        return self.live is not None and self.live.lister.offers_subscriptions

    async def follow_resource(self, uri: str, on_news: Callable[[], None], seconds: float) -> None:
        """Until the connection ends. `on_news` is called once the subscription stands, and after each update."""
        session = self._connected().session
        with self._usage.kept_awake():
            async with session.subscriptions.following(uri, on_news, seconds):
                on_news()
                await asyncio.shield(session.link.ended)

    def kept_awake(self) -> AbstractContextManager[None]:
        return self._usage.kept_awake()

    def _connected(self) -> "Live":
        if self.live is None:
            raise Failure("connection", "The server is not connected. Try again.", never_ran=True)
        return self.live
