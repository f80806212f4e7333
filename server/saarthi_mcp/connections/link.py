"""A transport, as a session sees it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypedDict

from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.lease import Lease
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.messages.peer import OnNotification, OnProgress
from saarthi_mcp.wire import Json

if TYPE_CHECKING:
    from saarthi_mcp.config.format.models import Transport

OnQuestion = Callable[[str, Json], Awaitable[Json]]


class SendOptions(TypedDict, total=False):
    on_progress: OnProgress
    cancel_on_abandon: bool
    headers: dict[str, str]
    ticket: int


class Channel(Protocol):
    """Matches replies to requests."""

    @property
    def received(self) -> int:
        """How many messages have come."""
        ...

    @property
    def stray_error(self) -> RpcError | None:
        """The latest error that named no request."""
        ...

    async def run(self, on_question: OnQuestion, on_notification: OnNotification, *, task_status: Any) -> None: ...

    async def request(self, method: str, params: Json, options: SendOptions, version: str) -> Json:
        """Raises `RpcError` for the server's error, and `Failure` for the transport's."""
        ...

    async def notify(self, method: str, version: str) -> None: ...


@dataclass
class Link:
    transport: "Transport"
    # The streams of one of the SDK's transports.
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
    # In place of the streams.
    channel: Channel | None = None
    # Set if the server is shared.
    lease: Lease | None = None

    def end(self, cause: Failure) -> None:
        if not self.ended.done():
            self.ended.set_result(cause)

    def end_as_broken(self, message: str) -> None:
        """The server runs but is of no use, so a new link must not lead to the same process."""
        if self.lease:
            self.lease.note_broken()
        self.end(Failure("connection", message, transient=True))
