"""A user's request, as the broker remembers it."""

from typing import NamedTuple

from saarthi_mcp.broker.user import User
from saarthi_mcp.messages.jsonrpc import RequestId
from saarthi_mcp.wire import Json


class Request(NamedTuple):
    user: User
    # The user's own id and progress token.
    own_id: RequestId
    token: RequestId | None
    # Only calls have one, and not lists or subscriptions.
    ticket: tuple[User, int] | None
    method: str
    meta: Json
    task_id: str | None
