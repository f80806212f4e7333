"""One attempt at a connection, from spawning or dialling to its end."""

import asyncio
import math
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, replace

import anyio
import jsonschema  # noqa: F401  # Loaded here, off the event loop, for the first call's argument check.

from saarthi_mcp.config.format.models import ServerConfig, Transport
from saarthi_mcp.config.values.launch import Launch, RemoteLaunch
from saarthi_mcp.config.values.roots import fixed_roots
from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.failure import Failure, SignInNeeded, Step, transport_fault
from saarthi_mcp.connections.link import Link
from saarthi_mcp.connections.loading import load_sdk
from saarthi_mcp.connections.local.own import own_link
from saarthi_mcp.connections.local.shared import shared_link
from saarthi_mcp.connections.replies import unreadable
from saarthi_mcp.connections.sessions.handshake import Opening, shake_hands
from saarthi_mcp.connections.sessions.listing import KINDS, Lister
from saarthi_mcp.connections.sessions.liveness import check_when_doubted
from saarthi_mcp.connections.sessions.session import Session
from saarthi_mcp.messages.spec import HEADER_MISMATCH
from saarthi_mcp.wire import Json

_DRAIN_SECONDS = 2.0
_CLOSE_SECONDS = 2.0


@dataclass
class Live:
    """A connected server, which handlers borrow."""

    session: Session
    lister: Lister

    async def call_tool(self, name: str, arguments: Json, call: Call) -> Json:
        headers = self._headers(name, arguments)
        params = {"name": name, "arguments": arguments, **({"task": {}} if self.lister.runs_as_task(name) else {})}
        try:
            result = await self.session.request("tools/call", params, call, headers)
        except Failure as failure:
            if failure.code == HEADER_MISMATCH and headers is not None:
                # Refused before it ran if the tool's schema has changed its headers. The rules then see it anew.
                self.lister.mark_stale("tools")
                await self.lister.settle("tools")
                failure.never_ran = self._headers(name, arguments) != headers
            raise
        self.session.answered_a_call = True
        if result.get("error") and not (result.get("content") or result.get("structuredContent")):
            message = self.session.context.log.clean(unreadable(result))
            raise Failure("request", message, kind="serverError")
        return result

    def _headers(self, name: str, arguments: Json) -> dict[str, str] | None:
        tool = self.lister.catalog.tools.get(name)
        if tool and self.session.modern and self.session.link.transport != "stdio":
            from saarthi_mcp.connections.sdk.channel import argument_headers

            return argument_headers(tool["inputSchema"], arguments)
        return None


@dataclass
class Attempt:
    launch: Launch
    context: Context
    opening: Opening
    config: Callable[[], ServerConfig]
    on_ready: Callable[[Live], None]
    # Called as soon as the end is known, which may be seconds before the clean-up is done.
    on_end: Callable[[Failure], None]

    async def run(self) -> Failure:
        """Returns what ended the connection, or kept it from being made."""
        if not isinstance(self.launch, RemoteLaunch):
            return await self._run_over("stdio")
        await load_sdk("saarthi_mcp.connections.sdk.remote")
        failure = await self._run_over(self.launch.transport or "streamable-http")
        refused = failure.status in (200, 400, 404, 405, 406, 415) or failure.code
        if self.launch.transport is None and refused and failure.step != "tools":
            over_sse = await self._run_over("sse")
            return over_sse if over_sse.status is None or isinstance(over_sse, SignInNeeded) else failure
        return failure

    def _with_roots(self) -> Context:
        roots = fixed_roots(self.launch)
        if roots is None:
            return self.context
        if self.launch.roots is None and not roots and self.context.roots():
            self.context.log.write(
                "saarthi", 'It gets no roots, as its entry names a folder. Set "roots" to offer some.'
            )
        return replace(self.context, roots=lambda: list(roots), offers_roots=bool(roots))

    def _link(self, transport: Transport) -> AbstractAsyncContextManager[Link]:
        if not isinstance(self.launch, RemoteLaunch):
            # A shared server has made its handshake, in a version of its own choosing.
            is_shared = self.launch.shared_roots is not None and not self.context.protocol
            return (shared_link if is_shared else own_link)(self.launch, self.context)
        from saarthi_mcp.connections.sdk.remote import remote_link

        return remote_link(self.launch, transport, self.context)

    async def _run_over(self, transport: Transport) -> Failure:
        seconds = self.config().connect_seconds
        link: Link | None = None
        step: Step = "handshake"
        outcome: Failure | None = None
        with anyio.move_on_after(seconds) as scope:
            try:
                async with self._link(transport) as link, anyio.create_task_group() as tasks:
                    session = Session(link, self._with_roots())
                    await tasks.start(session.run)
                    introduction = await shake_hands(session, self.opening)
                    step = "tools"
                    lister = Lister(session, introduction, lambda: self.config().timeout)
                    tasks.start_soon(lister.listen)
                    await lister.list_tools_first()
                    scope.deadline = math.inf
                    for kind in KINDS:
                        tasks.start_soon(lister.follow, kind)
                    tasks.start_soon(session.announce_roots)
                    tasks.start_soon(check_when_doubted, session, lambda: self.config().timeout)
                    self.on_ready(Live(session, lister))
                    self.on_end(outcome := await asyncio.shield(link.ended))
                    # Other calls may yet learn that they never ran, and so can be sent again.
                    with suppress(TimeoutError):
                        await asyncio.wait_for(session.calls_finished(), _DRAIN_SECONDS)
                    scope.deadline = anyio.current_time() + _CLOSE_SECONDS
                    tasks.cancel_scope.cancel()
            except Exception as error:
                outcome = outcome or transport_fault(error)
            finally:
                if link:
                    link.end(outcome or Failure("connection", "The server was stopped or restarted meanwhile."))
                    if traffic := self.context.log.traffic:
                        traffic.note_end(link.ended.result().message)
        if outcome is None:
            awaited = "list its tools" if step == "tools" else "answer the handshake"
            advice = 'Raise "connectTimeout" if it needs longer.' + (link.last_words() if link else "")
            return Failure(step, f"The server did not {awaited} within {seconds:g} s. {advice}", transient=True)
        if step == "tools" and outcome.step in ("handshake", "connection", "request"):
            outcome.step = step
        return outcome
