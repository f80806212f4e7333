"""The gateway at a fixed address, with a token that lasts until it is rotated."""

import errno
import os
import socket
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.config.values.urls import is_loopback
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway.http import HttpGateway, address_of, listen
from saarthi_mcp.gateway.problems import reporting_problems
from saarthi_mcp.host.host import Host
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.storage.gateway_token import GatewayToken
from saarthi_mcp.storage.watching import Watcher

_PRINT_TOKEN = "saarthi-mcp gateway --print-token"
_LOOP = PlainTextResponse("This gateway is in its own config, and would call itself for ever. Remove that entry.", 400)


async def serve_port(host: Host, options: GatewayOptions, port: int) -> None:
    """Until it is cancelled. The port and the token come first, so that no server is started in vain."""
    with _listen(port) as listener:
        stored = GatewayToken(host.paths)
        token: str | None = stored.lasting()
        _keep_secret(host, token)

        def current_token() -> str | None:
            nonlocal token
            if (found := stored.current()) != token:
                token = found
                gateway.drop_clients()
                _report_change(host, stored, token)
            return token

        def on_file_change(_paths: object) -> None:
            current_token()

        gateway = HttpGateway(host, options, current_token)
        application = partial(_refuse_itself, host, listener.getsockname()[1], gateway.application)
        # Each request looks at the file too. The watch is for streams, which may be all that is open.
        watcher = Watcher(on_file_change)
        watcher.watch([stored.path])
        async with host.running(serve=True), reporting_problems(host, options), gateway.serving(listener, application):
            host.user.tell(f"Serving {address_of(listener)} to clients that send the bearer token from: {_PRINT_TOKEN}")
            await watcher.run()


def _listen(port: int) -> socket.socket:
    try:
        return listen(port)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} is in use, perhaps by another gateway. Stop that program, or give another --port."
        else:
            message = f"Port {port} cannot be opened: {error.strerror}. Give another --port."
        raise SaarthiError("unavailable", message) from error


def _keep_secret(host: Host, token: str) -> None:
    """A user may export the token for a client, and servers inherit this process's variables."""
    host.masker.learn([token])
    for name in [name for name, value in os.environ.items() if token in value]:
        del os.environ[name]


def _report_change(host: Host, stored: GatewayToken, token: str | None) -> None:
    if token:
        _keep_secret(host, token)
        host.user.tell(f"The token has changed. Give clients the new one, from: {_PRINT_TOKEN}")
    else:
        cause = stored.fault or f"{stored.path} is gone."
        host.user.tell(f"All requests are refused. {cause} This makes a new token: {_PRINT_TOKEN}")


async def _refuse_itself(
    host: Host, port: int, application: ASGIApp, scope: Scope, receive: Receive, send: Send
) -> None:
    """Importing an agent's servers can bring in its entry for this gateway."""
    from_saarthi = scope["type"] == "http" and Headers(scope=scope).get("user-agent", "").startswith("saarthi")
    loops = from_saarthi and any(_leads_to(port, each.launch) for each in host.definitions.values() if not each.block)
    await (_LOOP if loops else application)(scope, receive, send)


def _leads_to(port: int, launch: object) -> bool:
    with suppress(ValueError):
        if isinstance(launch, RemoteLaunch):
            url = urlsplit(launch.url)
            return url.port == port and is_loopback(url.hostname or "")
    return False
