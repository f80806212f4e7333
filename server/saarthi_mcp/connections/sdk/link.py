"""The two streams of one of the SDK's transports."""

from typing import Any, Self

from mcp.shared._error_metadata import ErrorMetadata
from mcp.shared._per_request_error import PerRequestError
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError

from saarthi_mcp.connections.failure import Failure, transport_fault
from saarthi_mcp.connections.link import Link
from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.connections.replies import OWN_ERROR, UNREADABLE, error_text, refusal, reply_id
from saarthi_mcp.connections.traffic import Direction
from saarthi_mcp.errors import ErrorKind
from saarthi_mcp.messages.jsonrpc import RpcError

# The imported ones were released under this module's name.
__all__ = ["OWN_ERROR", "UNREADABLE", "Link", "RequestFailed", "Stream", "own_error", "reply_id", "transport_fault"]


class RequestFailed(PerRequestError):
    """The SDK's transports hand this kind of error to the one request, and stay open."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


def own_error(request_id: int | str, kind: ErrorKind, message: str) -> SessionMessage:
    return SessionMessage(JSONRPCError.model_validate(refusal(request_id, kind, message)))


class Stream:
    """Passes messages on to the SDK's dispatcher or from it, and traces them on request."""

    def __init__(self, inner: Any, log: ServerLog) -> None:
        self._inner, self._log = inner, log
        self.received = 0
        # The latest error that named no request, which the dispatcher drops.
        self.stray_error: RpcError | None = None

    async def send(self, item: SessionMessage) -> None:
        if self._log.wants_messages:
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
            self.stray_error = RpcError.of(item.message.error.model_dump())
            self._log.write("error", error_text(self.stray_error))
        # The SDK makes up an error for a request that got no answer.
        if (
            self._log.wants_messages
            and isinstance(item, SessionMessage)
            and not isinstance(item.metadata, ErrorMetadata)
        ):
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

    def _trace(self, direction: Direction, item: SessionMessage) -> None:
        self._log.note_message(direction, item.message.model_dump(exclude_unset=True))
