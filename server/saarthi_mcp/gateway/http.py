"""The gateway on loopback HTTP. The editor's chat gets it on a random port, with a token that lasts as long."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from saarthi_mcp.gateway.http_guard import Guard
from saarthi_mcp.gateway.http_sessions import Sessions
from saarthi_mcp.gateway.server import Gateway
from saarthi_mcp.host.host import Host
from saarthi_mcp.limits import MESSAGE_BYTES
from saarthi_mcp.protocol.table import Endpoint, GatewayOptions
from saarthi_mcp.storage.gateway_token import new_token


class _EmbeddedServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Installs no handlers, because the front end handles this process's signals."""
        yield


class HttpGateway:
    """`token` is asked at each request, and None refuses all."""

    def __init__(self, host: Host, options: GatewayOptions, token: Callable[[], str | None]) -> None:
        self._gateway, self._attending = Gateway(host, options), options.attending
        # The SDK checks Host and Origin, against DNS rebinding.
        self._mcp = self._gateway.streamable_http_app(max_request_body_size=MESSAGE_BYTES, session_idle_timeout=None)
        self._sessions = Sessions(self._attend, self._gateway.session_manager)
        self.application = self._guard = Guard(self._sessions, token)

    def drop_clients(self) -> None:
        """Ends every stream and session, and so the calls that run in them."""
        self._guard.end_requests()
        self._sessions.end_all()

    @asynccontextmanager
    async def serving(self, listener: socket.socket, application: ASGIApp) -> AsyncIterator[None]:
        """`application` is this gateway's own, or one around it."""
        config = uvicorn.Config(
            application,
            interface="asgi3",
            log_config=None,
            log_level="critical",
            ws="none",
            timeout_graceful_shutdown=1,
        )
        server = _EmbeddedServer(config)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            async with self._gateway.announcing_changes():
                yield
        finally:
            server.should_exit = True
            await asyncio.wait([serving])

    async def _attend(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._attending() if scope["type"] == "http" else nullcontext():
            await self._mcp(scope, receive, send)


def listen(port: int) -> socket.socket:
    listener = socket.create_server(("127.0.0.1", port))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"


@asynccontextmanager
async def serving_http(host: Host, options: GatewayOptions) -> AsyncIterator[Endpoint]:
    token = new_token()
    host.masker.learn([token])
    gateway = HttpGateway(host, options, lambda: token)
    with listen(0) as listener:
        async with gateway.serving(listener, gateway.application):
            yield {"url": address_of(listener), "token": token}
