"""A link to a server that the broker runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.config.values.roots import fixed_roots
from saarthi_mcp.config.values.sharing import sharing_key
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.failure import Busy, Dismissed, Failure
from saarthi_mcp.connections.lease import Handshake, Lease
from saarthi_mcp.connections.link import Link, OnQuestion, SendOptions
from saarthi_mcp.connections.local.base_environment import base_environment
from saarthi_mcp.connections.local.broker_client import reach_or_start
from saarthi_mcp.connections.local.broker_socket import BrokerSocket, address_file
from saarthi_mcp.connections.local.channel import LocalChannel
from saarthi_mcp.connections.local.command import command_for
from saarthi_mcp.connections.sessions.roots import roots_result
from saarthi_mcp.messages.peer import OnNotification
from saarthi_mcp.wire import Json

_BROKER_GONE = "The broker of shared servers has ended, and the server with it. A call that was under way may have run."


class _SharedChannel(LocalChannel):
    def __init__(self, link: Link, context: Context, broker: BrokerSocket) -> None:
        super().__init__(link, context.log, context.witness)
        self.lease = Lease(broker.send)
        self.attached: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.write = lambda message: broker.send({"mcp": message})
        self._broker = broker
        self._in_line: dict[int, Busy] = {}
        self._calls = 0
        self._is_asked_in_call = False
        link.ended.add_done_callback(lambda _: self._end_waits())

    async def run(self, on_question: OnQuestion, on_notification: OnNotification, *, task_status: Any) -> None:
        async def unless_moot(method: str, params: Json) -> Json:
            # Its call was cancelled. As a question outside calls it would go to the inbox, and so to other front ends.
            if self._is_asked_in_call and not self._calls:
                return {"action": "cancel"}
            return await on_question(method, params)

        await super().run(unless_moot, on_notification, task_status=task_status)

    async def request(self, method: str, params: Json, options: SendOptions, version: str) -> Json:
        if "ticket" not in options:
            return await super().request(method, params, options, version)

        def send(message: Json) -> None:
            self._trace("sent", message)
            self._broker.send({"mcp": message, "ticket": options["ticket"]})

        self._calls += 1
        try:
            return await self.peer.request(method, params, options.get("on_progress"), send=send)
        finally:
            self._calls -= 1

    def hear(self, message: Json) -> None:
        match message:
            case {"mcp": sent}:
                self._is_asked_in_call = message.get("inCall", self._is_asked_in_call)
                self.on_message(sent)
            case {"busy": request_id, "ticket": ticket}:
                busy = self._in_line[ticket] = Busy(partial(self._leave_line, ticket))
                if not self.peer.settle(request_id, busy):
                    busy.leave_line()
            case {"turn": ticket} if ticket in self._in_line:
                self._in_line.pop(ticket).turn.set()
            case {"line": text, "source": source}:
                self.on_line(source, text)
            case {"others": others}:
                self.lease.others = others
                self.lease.on_change()
            case {"attached": pid, "handshake": handshake}:
                self._link.pid, self.lease.handshake = pid, handshake and Handshake(*handshake)
                self.attached.set_result(None)
            case {"ended": fate, "killed": killed}:
                self.on_end(fate, killed=killed)
            case {"notStarted": cause}:
                self._link.end(Failure("command", cause))
            case {"dismissed": why, "restart": restart}:
                self._link.end(Dismissed(f"The shared server {why}.", restarts=restart))

    def _leave_line(self, ticket: int) -> None:
        self._in_line.pop(ticket, None)
        self._broker.send({"leaveLine": ticket})

    def _end_waits(self) -> None:
        while self._in_line:
            self._in_line.popitem()[1].turn.set()


@asynccontextmanager
async def shared_link(launch: StdioLaunch, context: Context) -> AsyncIterator[Link]:
    assert context.sharer
    command = command_for(launch, context, base_environment())
    await context.sharer.tidied()
    broker = await reach_or_start(address_file(context.sharer.state_folder))
    link = Link("stdio")
    channel = _SharedChannel(link, context, broker)
    link.channel, link.lease, link.last_words = channel, channel.lease, channel.last_words
    broker.on_message = channel.hear
    broker.closed.add_done_callback(lambda _: link.end(Failure("connection", _BROKER_GONE, transient=True)))
    try:
        wanted = {"command": command, "roots": roots_result(fixed_roots(launch) or ())}
        broker.send({"attach": sharing_key(launch), **wanted, **context.sharer.describe()})
        await asyncio.wait([channel.attached, link.ended], return_when=asyncio.FIRST_COMPLETED)
        if not channel.attached.done():
            raise link.ended.result()
        yield link
    finally:
        broker.on_message = lambda _: None
        broker.close()
