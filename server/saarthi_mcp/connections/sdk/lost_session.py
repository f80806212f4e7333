"""Tells a server that has forgotten the session from one that refused a single request."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

import httpx2
from mcp_types import METHOD_NOT_FOUND, ErrorData, JSONRPCError
from pydantic import ValidationError

from saarthi_mcp import wire
from saarthi_mcp.connections.failure import Failure

# The specification says 404. Servers use all of these.
STATUSES = (400, 404, 410, 422, 500)
_PROBE_SECONDS = 5
_PING = wire.encode({"jsonrpc": "2.0", "id": "saarthi-session-check", "method": "ping"})


class Refusal(NamedTuple):
    status: int
    body: bytes

    @property
    def reply(self) -> JSONRPCError | None:
        try:
            return JSONRPCError.model_validate_json(self.body)
        except ValidationError:
            return None

    @property
    def error(self) -> ErrorData | None:
        return reply.error if (reply := self.reply) else None


def session_lost(*, never_ran: bool = True) -> Failure:
    doubt = "" if never_ran else " The request may have run."
    return Failure("handshake", f"The server no longer knows this session.{doubt}", passing=True, never_ran=never_ran)


async def judge_session(
    request: httpx2.Request, refusal: Refusal, send: Callable[[httpx2.Request], Awaitable[Refusal]]
) -> Failure | None:
    """None if the session lives. An error's words prove nothing, so the server is pinged in the same session."""
    reply = refusal.reply
    if refusal.status == 404 and not (reply and isinstance(reply.id, int)):
        return session_lost()
    headers = request.headers.copy()
    for name in ("content-length", "last-event-id", "cache-control"):
        headers.pop(name, None)
    headers.update({"accept": "application/json, text/event-stream", "content-type": "application/json"})
    with suppress(TimeoutError, httpx2.RequestError):
        async with asyncio.timeout(_PROBE_SECONDS):
            ping = await send(httpx2.Request("POST", request.url, headers=headers, content=_PING))
        if ping.status in STATUSES and not (ping.error and ping.error.code == METHOD_NOT_FOUND):
            return session_lost(never_ran=_refused_alike(refusal, ping))
    return None


def _refused_alike(call: Refusal, ping: Refusal) -> bool:
    """Then the call was turned away at the door, as the ping was."""
    if call.status != ping.status or call.status >= 500:
        return False
    if call.error or ping.error:
        return call.error == ping.error
    return call.body == ping.body or b"session" in call.body.lower()
