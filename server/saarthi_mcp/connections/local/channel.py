"""Requests to a local server, and what its output says about it."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.last_words import LastWords
from saarthi_mcp.connections.link import Link, OnQuestion, SendOptions
from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.connections.replies import error_text
from saarthi_mcp.connections.traffic import Direction
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.messages.peer import OnNotification, Peer, Send
from saarthi_mcp.wire import Json

if TYPE_CHECKING:
    from saarthi_mcp.connections.sandbox.witness import Witness

_LONGEST_LINE_SHOWN = 400
# What a server printed longer ago, and survived, is not why it ended.
_RECENT_SECONDS = 5


class LocalChannel:
    peer: Peer
    # Whoever opens the link supplies it.
    write: Send

    def __init__(self, link: Link, log: ServerLog, witness: "Witness | None" = None) -> None:
        self._witness, self._opened = witness, time.monotonic()
        self.received = 0
        self.stray_error: RpcError | None = None
        self._link, self._log = link, log
        self._words = {"stderr": LastWords(), "stdout": LastWords()}
        self._early: list[Json] = []
        self._deliver: Callable[[Json], None] = self._early.append

    def deliver_to(self, receiver: Callable[[Json], None]) -> None:
        """It first gets the messages that have come so far."""
        self._deliver = receiver
        while self._early:
            receiver(self._early.pop(0))

    async def run(self, on_question: OnQuestion, on_notification: OnNotification, *, task_status: Any) -> None:
        self.peer = Peer(self._send, lambda _, method, params: on_question(method, params), on_notification)
        self.deliver_to(self._receive)
        task_status.started()
        try:
            await asyncio.shield(self._link.ended)
        finally:
            self.peer.close()

    async def request(self, method: str, params: Json, options: SendOptions, version: str) -> Json:
        cancellable = options.get("cancel_on_abandon", True)
        return await self.peer.request(method, params, options.get("on_progress"), cancellable=cancellable)

    async def notify(self, method: str, version: str) -> None:
        self.peer.notify(method)

    def on_message(self, message: Json) -> None:
        if not self._link.ended.done():
            self._deliver(message)

    def on_line(self, source: str, text: str) -> None:
        self._log.write(source, text)
        self._link.noisy |= source == "stdout"
        if source in self._words:
            self._words[source].add(self._log.clean(text, _LONGEST_LINE_SHOWN))
            if self._witness:
                self._witness.hear(self._log.clean(text))

    def on_end(self, fate: str, *, killed: bool) -> None:
        message = f"The server {fate}.{self._last_lines()}"
        cause = self._words["stderr"].error_line() or self._words["stdout"].error_line()
        if cause and not killed:
            message = f"{cause}\n{message}"
        # A launcher may take many seconds over each try, and the same refusal twice is no passing fault.
        earlier, refusal = self._witness and self._witness.refusal, None
        if not killed and (refusal := self._refusal(max(self._opened, time.monotonic() - _RECENT_SECONDS))):
            message = f"{refusal}\n{message}"
        is_lasting = bool(earlier and earlier.message == refusal and not self.received)
        self._link.end(Failure("connection", message, transient=not is_lasting))

    def last_words(self) -> str:
        refusal = self._refusal(self._opened)
        return f" {refusal}{self._last_lines()}" if refusal else self._last_lines()

    def _refusal(self, since: float) -> str | None:
        return self._witness and self._witness.explain("", since)

    def _last_lines(self) -> str:
        for pipe, words in self._words.items():
            if lines := words.tail():
                return f" Its last lines on {pipe}:\n" + "\n".join(lines)
        return " It printed nothing on stderr. Run its command in a terminal to see more."

    def _send(self, message: Json) -> None:
        self._trace("sent", message)
        self.write(message)

    def _receive(self, message: Json) -> None:
        self.received += 1
        if "method" not in message and message.get("id") is None:
            self.stray_error = RpcError.of(message["error"])
            self._log.write("error", error_text(self.stray_error))
        self._trace("received", message)
        self.peer.receive(message)

    def _trace(self, direction: Direction, message: Json) -> None:
        if self._log.wants_messages:
            self._log.note_message(direction, message)
