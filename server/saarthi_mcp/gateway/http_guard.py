"""Lets a request through only with the bearer token, and only for as long as that token holds."""

import secrets
from collections.abc import Callable

import anyio
from starlette.datastructures import Headers, QueryParams
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_WRONG_TOKEN = PlainTextResponse("Send the gateway's token as a bearer.", 401, {"www-authenticate": "Bearer"})
_NO_TOKEN = PlainTextResponse("The gateway's token is missing or damaged. Run: saarthi-mcp gateway --print-token", 503)


class Guard:
    def __init__(self, application: ASGIApp, token: Callable[[], str | None]) -> None:
        self._application, self._token = application, token
        self._open: set[anyio.CancelScope] = set()

    def end_requests(self) -> None:
        for request in self._open:
            request.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._application(scope, receive, send)
        elif (token := self._token()) is None:
            await _NO_TOKEN(scope, receive, send)
        elif not secrets.compare_digest(_given_token(scope).encode(), token.encode()):
            await _WRONG_TOKEN(scope, receive, send)
        else:
            await self._serve(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        last: Message | None = None

        async def send_and_note(message: Message) -> None:
            nonlocal last
            await send(message)
            last = message

        with anyio.CancelScope() as request:
            self._open.add(request)
            try:
                await self._application(scope, receive, send_and_note)
            finally:
                self._open.remove(request)
        if not request.cancel_called:
            return
        if last is None:
            await _WRONG_TOKEN(scope, receive, send)
        elif last["type"] == "http.response.start" or last.get("more_body"):
            await send({"type": "http.response.body"})


def _given_token(scope: Scope) -> str:
    # Cursor drops the headers of a server that an extension registers, so the address may carry the token.
    if (header := Headers(scope=scope).get("authorization")) is None:
        return QueryParams(scope["query_string"]).get("token", "")
    scheme, _, token = header.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
