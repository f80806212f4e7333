"""Keeps the end of the client's input from the SDK, which would cancel the requests that are still open."""

import asyncio
from contextlib import suppress
from typing import Any

import mcp_types as types
from anyio import EndOfStream
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp.shared.message import SessionMessage

_NOBODY_ANSWERS = types.ErrorData(code=types.CONNECTION_CLOSED, message="The client's input has ended.")


class _Open:
    """The ids of the requests that wait for an answer. Scripts often use one id for several."""

    def __init__(self) -> None:
        self.requests: list[str] = []
        self.questions: list[str] = []
        self.changed = asyncio.Event()

    def note(self, message: types.JSONRPCMessage, own: list[str], others: list[str]) -> None:
        """`own` holds the requests of the message's sender."""
        with suppress(ValueError):
            match message:
                # A subscription lasts as long as its client.
                case types.JSONRPCRequest() if message.method != "subscriptions/listen":
                    own.append(str(message.id))
                case types.JSONRPCNotification(method="notifications/cancelled", params={"requestId": cancelled}):
                    own.remove(str(cancelled))
                case types.JSONRPCResponse() | types.JSONRPCError():
                    others.remove(str(message.id))
        self.changed.set()


class _Incoming(ObjectReceiveStream[SessionMessage | Exception]):
    def __init__(self, stream: Any, waiting: _Open) -> None:
        self._stream, self._open = stream, waiting

    async def receive(self) -> SessionMessage | Exception:
        try:
            item = await self._stream.receive()
        except EndOfStream:
            item = await self._refusal_of_next_question()
        if isinstance(item, SessionMessage):
            self._open.note(item.message, self._open.requests, self._open.questions)
        return item

    async def _refusal_of_next_question(self) -> SessionMessage:
        while self._open.requests:
            if self._open.questions:
                question = self._open.questions[0]
                return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=question, error=_NOBODY_ANSWERS))
            self._open.changed.clear()
            await self._open.changed.wait()
        raise EndOfStream

    async def aclose(self) -> None:
        await self._stream.aclose()


class _Outgoing(ObjectSendStream[SessionMessage]):
    def __init__(self, stream: Any, waiting: _Open) -> None:
        self._stream, self._open = stream, waiting

    async def send(self, item: SessionMessage) -> None:
        await self._stream.send(item)
        self._open.note(item.message, self._open.questions, self._open.requests)

    async def aclose(self) -> None:
        await self._stream.aclose()


def answering_to_the_end(incoming: Any, outgoing: Any) -> tuple[Any, Any]:
    """The same streams, but the input ends only when every request in it has been answered."""
    waiting = _Open()
    return _Incoming(incoming, waiting), _Outgoing(outgoing, waiting)
