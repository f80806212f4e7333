"""Tells a server that has forgotten the session from one that refused a single request, or is having a bad moment."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

import httpx2
from mcp.client.streamable_http import MCP_SESSION_ID
from mcp_types import ErrorData, JSONRPCError
from mcp_types.version import LATEST_HANDSHAKE_VERSION
from pydantic import ValidationError

from saarthi_mcp import wire
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.sessions.session import CLIENT_INFO

# The specification says 404. Servers use all of these, though the second group usually means something else.
_USUAL, _UNUSUAL = (400, 404, 410, 422), (401, 403, 409, 500)
STATUSES = (*_USUAL, *_UNUSUAL)
_PROBE_SECONDS = 5
_LIST = {"jsonrpc": "2.0", "id": "saarthi-session-check", "method": "tools/list"}
_HELLO = {"protocolVersion": LATEST_HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": CLIENT_INFO}
_TIMES_AND_IDS = re.compile(rb"[\w.:-]*\d[\w.:-]*")


class Answer(NamedTuple):
    status: int
    body: bytes
    session: str | None = None

    @property
    def reply(self) -> JSONRPCError | None:
        try:
            return JSONRPCError.model_validate_json(self.body)
        except ValidationError:
            return None

    @property
    def error(self) -> ErrorData | None:
        return reply.error if (reply := self.reply) else None

    @property
    def gist(self) -> tuple[int, bytes]:
        said = error.message.encode(errors="replace") if (error := self.error) else self.body
        return self.status, _TIMES_AND_IDS.sub(b"", said[:1000])


Send = Callable[[httpx2.Request], Awaitable[Answer]]


def session_lost(*, never_ran: bool = True) -> Failure:
    doubt = "" if never_ran else " The request may have run."
    return Failure(
        "connection", f"The server no longer knows this session.{doubt}", transient=True, never_ran=never_ran
    )


async def judge_session(request: httpx2.Request, refusal: Answer, send: Send) -> Failure | None:
    """None if the session may live. An error's words prove nothing, so a harmless request has to be refused alike."""
    reply = refusal.reply
    if refusal.status == 404 and not (reply and isinstance(reply.id, int)):
        return session_lost()

    async def refused_alike() -> bool:
        return (await send(_like(request, _LIST))).gist == refusal.gist

    with suppress(TimeoutError, httpx2.RequestError):
        async with asyncio.timeout(_PROBE_SECONDS):
            if not await refused_alike():
                return None
            if refusal.status in _USUAL or (await _new_session_works(request, send) and await refused_alike()):
                return session_lost(never_ran=refusal.status < 500)
    return None


async def _new_session_works(request: httpx2.Request, send: Send) -> bool:
    hello = _like(request, {**_LIST, "method": "initialize", "params": _HELLO})
    if hello.headers.pop(MCP_SESSION_ID, None) is None:
        return False
    if session := (await send(hello)).session:
        goodbye = _like(request, None)
        goodbye.headers[MCP_SESSION_ID] = session
        await send(goodbye)
    return session is not None


def _like(request: httpx2.Request, message: wire.Json | None) -> httpx2.Request:
    headers = request.headers.copy()
    for name in ("content-length", "last-event-id", "cache-control"):
        headers.pop(name, None)
    headers.update({"accept": "application/json, text/event-stream", "content-type": "application/json"})
    method, content = ("POST", wire.encode(message)) if message else ("DELETE", None)
    return httpx2.Request(method, request.url, headers=headers, content=content)
