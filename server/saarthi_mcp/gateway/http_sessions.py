"""Ends the HTTP sessions of clients before 2026-07-28, which often leave without a word.

They are limited by number and not by age, as a client that was quiet overnight may not know how to start a new one.
"""

import asyncio
from collections import Counter
from collections.abc import Iterable

from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

IDLE_SESSIONS = 200


class Sessions:
    def __init__(self, application: ASGIApp, manager: StreamableHTTPSessionManager) -> None:
        self._application = application
        # The SDK has no public way to end a session.
        self._transports = manager._server_instances  # pyright: ignore[reportPrivateUsage]
        self._open_requests = Counter[str]()
        self._ending: set[asyncio.Task[None]] = set()

    def end_all(self) -> None:
        self._end(list(self._transports))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._application(scope, receive, send)
        session = Headers(scope=scope).get(MCP_SESSION_ID_HEADER, "")

        async def make_room_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                idle = [each for each in self._transports if each not in self._open_requests]
                self._end(idle[:-IDLE_SESSIONS])
            await send(message)

        self._open_requests[session] += 1
        try:
            await self._application(scope, receive, send if session else make_room_and_send)
        finally:
            self._open_requests -= Counter([session])
            # Keeps them in the order of their last use.
            if session in self._transports:
                self._transports[session] = self._transports.pop(session)

    def _end(self, sessions: Iterable[str]) -> None:
        for session in sessions:
            task = asyncio.create_task(self._transports.pop(session).terminate())
            self._ending.add(task)
            task.add_done_callback(self._ending.discard)
