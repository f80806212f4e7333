"""The gateway on loopback HTTP, for the editor's chat."""

import asyncio
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import uvicorn
from starlette.datastructures import Headers, QueryParams
from starlette.responses import PlainTextResponse

from saarthi_mcp.gateway.server import Gateway
from saarthi_mcp.host.host import Host
from saarthi_mcp.limits import MESSAGE_BYTES
from saarthi_mcp.protocol.table import Endpoint, GatewayOptions


class _EmbeddedServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Installs no handlers, because the language server handles this process's signals."""
        yield


@asynccontextmanager
async def serving_http(host: Host, options: GatewayOptions) -> AsyncIterator[Endpoint]:
    gateway, token = Gateway(host, options), secrets.token_urlsafe(32)
    host.masker.learn([token])
    # The SDK checks Host and Origin, against DNS rebinding.
    application = gateway.streamable_http_app(max_request_body_size=MESSAGE_BYTES, session_idle_timeout=None)

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "http":
            # Cursor drops the headers of a server that an extension registers, so the address may carry the token.
            in_address = QueryParams(scope["query_string"]).get("token", "")
            given = Headers(scope=scope).get("authorization", f"Bearer {in_address}")
            if not secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
                challenge = {"www-authenticate": "Bearer"}
                refusal = PlainTextResponse("Send the gateway's token as a bearer.", 401, challenge)
                return await refusal(scope, receive, send)
            with options.attending():
                return await application(scope, receive, send)
        return await application(scope, receive, send)

    config = uvicorn.Config(guarded, log_config=None, log_level="critical", ws="none", timeout_graceful_shutdown=1)
    server = _EmbeddedServer(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            async with gateway.announcing_changes():
                yield {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", "token": token}
        finally:
            server.should_exit = True
            await asyncio.wait([serving])
