"""What to make of a server's errors, and of replies that cannot be taken."""

import json
import re
from typing import Any, Protocol

from saarthi_mcp.errors import ErrorKind
from saarthi_mcp.messages.jsonrpc import RequestId, RpcError
from saarthi_mcp.messages.spec import INTERNAL_ERROR
from saarthi_mcp.wire import Json

# Marks an error reply that Saarthi made in place of a message that it could not take.
OWN_ERROR = "saarthi/kind"
UNREADABLE = "The server's reply is not a valid JSON-RPC result. Its log may say more."
_VERSION = rb'"jsonrpc"\s*:\s*"2\.0"'
_ID_FIRST = re.compile(rb'\s*\{\s*(?:%b\s*,\s*)?"id"\s*:\s*(\d{1,15})\s*,(?!\s*"method")' % _VERSION)
_ID_LAST = re.compile(rb'"id"\s*:\s*(\d{1,15})\s*(?:,\s*%b\s*)?\}\s*$' % _VERSION)


class _Error(Protocol):
    message: str
    data: Any


def refusal(request_id: RequestId, kind: ErrorKind, message: str) -> Json:
    return RpcError(INTERNAL_ERROR, message, {OWN_ERROR: kind}).reply_to(request_id)


def unreadable(reply: Any) -> str:
    """A malformed error still says what went wrong."""
    said = reply.get("error") if isinstance(reply, dict) else None
    return UNREADABLE if said is None else f"The server answered with a malformed error: {as_text(said)}"


def error_text(error: _Error) -> str:
    """The text is neither masked nor shortened yet."""
    return error.message if error.data in (None, "", {}, []) else f"{error.message}\nDetails: {as_text(error.data)}"


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def reply_id(data: bytes | bytearray) -> int | None:
    """The id of a reply that cannot be parsed, from either end of its text."""
    found = _ID_FIRST.match(data) or _ID_LAST.search(data[-200:])
    return int(found[1]) if found else None
