"""A transport's two streams, as a session sees them."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from mcp.shared._per_request_error import PerRequestError
from mcp.shared.message import SessionMessage
from mcp_types import INTERNAL_ERROR, ErrorData, JSONRPCError

from saarthi_mcp import wire
from saarthi_mcp.config.format.models import Transport
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.errors import ErrorKind

# Marks an error reply that Saarthi made in place of a message that it could not take.
OWN_ERROR = "saarthi/kind"
UNREADABLE = "The server's reply is not a valid JSON-RPC result. Its log may say more."
_VERSION = rb'"jsonrpc"\s*:\s*"2\.0"'
_ID_FIRST = re.compile(rb'\s*\{\s*(?:%b\s*,\s*)?"id"\s*:\s*(\d{1,15})\s*,(?!\s*"method")' % _VERSION)
_ID_LAST = re.compile(rb'"id"\s*:\s*(\d{1,15})\s*(?:,\s*%b\s*)?\}\s*$' % _VERSION)


@dataclass
class Link:
    transport: Transport
    incoming: Any = None
    outgoing: Any = None
    pid: int | None = None
    noisy: bool = False
    # What the server last printed, to explain a silence.
    last_words: Callable[[], str] = str
    # Resolves with the cause once the link is of no further use.
    ended: asyncio.Future[Failure] = field(default_factory=lambda: asyncio.get_running_loop().create_future())
    # Called when announcements from the server may have been missed.
    on_gap: Callable[[], None] = lambda: None

    def end(self, cause: Failure) -> None:
        if not self.ended.done():
            self.ended.set_result(cause)


class RequestFailed(PerRequestError):
    """The SDK's transports hand this kind of error to the one request, and stay open."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


def transport_fault(error: BaseException) -> Failure:
    """Explains whatever ended a transport's tasks."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Failure | RequestFailed):
        return error if isinstance(error, Failure) else error.failure
    return Failure("connection", f"The connection broke ({type(error).__name__}: {error}).", transient=True)


def own_error(request_id: int | str, kind: ErrorKind, message: str) -> SessionMessage:
    error = ErrorData(code=INTERNAL_ERROR, message=message, data={OWN_ERROR: kind})
    return SessionMessage(JSONRPCError(jsonrpc="2.0", id=request_id, error=error))


def unreadable(reply: Any) -> str:
    """A malformed error still says what went wrong."""
    said = reply.get("error") if isinstance(reply, dict) else None
    return UNREADABLE if said is None else f"The server answered with a malformed error: {as_text(said)}"


def error_text(error: ErrorData) -> str:
    """The text is neither masked nor shortened yet."""
    return error.message if error.data in (None, "", {}, []) else f"{error.message}\nDetails: {as_text(error.data)}"


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def reply_id(data: bytes | bytearray) -> int | None:
    """The id of a reply that cannot be parsed, from either end of its text."""
    found = _ID_FIRST.match(data) or _ID_LAST.search(data[-200:])
    return int(found[1]) if found else None


class Stream:
    """Passes messages on to the SDK's dispatcher or from it, and traces them on request."""

    def __init__(self, inner: Any, log: ServerLog) -> None:
        self._inner, self._log = inner, log
        self.received = 0
        # The latest error that named no request, which the dispatcher drops.
        self.stray_error: ErrorData | None = None

    async def send(self, item: SessionMessage) -> None:
        if self._log.tracing:
            self._trace("sent", item)
        await self._inner.send(item)

    async def receive(self) -> SessionMessage | Exception:
        return await anext(self)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage | Exception:
        item = self.screen(await anext(self._inner))
        self.received += 1
        if isinstance(item, SessionMessage) and isinstance(item.message, JSONRPCError) and item.message.id is None:
            self.stray_error = item.message.error
            self._log.write("error", error_text(self.stray_error))
        if self._log.tracing and isinstance(item, SessionMessage):
            self._trace("received", item)
        return item

    def screen(self, item: SessionMessage | Exception) -> SessionMessage | Exception:
        return item

    async def aclose(self) -> None:
        """The transport closes its own streams."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _trace(self, direction: str, item: SessionMessage) -> None:
        self._log.write(direction, wire.encode(item.message.model_dump(exclude_unset=True)).decode())
