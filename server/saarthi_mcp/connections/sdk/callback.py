"""The loopback page on which a browser sign-in ends."""

import asyncio
import errno
import html
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from saarthi_mcp.connections.failure import Failure

_REQUEST_SECONDS = 10
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<title>Saarthi MCP</title><body style="font: 16px system-ui; max-width: 36em; margin: 20vh auto; padding: 0 1em">
<h1>{title}</h1><p>{text}</p></body></html>"""
_HEADERS = (
    "Content-Type: text/html; charset=utf-8\r\nCache-Control: no-store\r\nReferrer-Policy: no-referrer\r\n"
    "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\nConnection: close\r\n"
)

# From a request's path and query to the page's status, title and text.
Respond = Callable[[str], Awaitable[tuple[int, str, str]]]


@asynccontextmanager
async def callback_page(
    respond: Respond, port: int | None, *, fixed: bool, host: str = "127.0.0.1"
) -> AsyncIterator[int]:
    """Yields the port: the one asked for or, unless it is `fixed`, any free one."""

    visits: dict[asyncio.Task[None], asyncio.StreamReader] = {}

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        visits[visit := asyncio.create_task(serve(reader, writer))] = reader
        visit.add_done_callback(visits.pop)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, EOFError, IndexError, asyncio.LimitOverrunError):
                head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), _REQUEST_SECONDS)
                status, title, text = await respond(head.decode("latin-1").split(" ")[1])
                page = _PAGE.format(title=html.escape(title), text=html.escape(text)).encode(errors="replace")
                writer.write(f"HTTP/1.1 {status} \r\n{_HEADERS}Content-Length: {len(page)}\r\n\r\n".encode() + page)
        finally:
            writer.close()

    servers: list[asyncio.Server] = []
    try:
        try:
            for address in _addresses(host):
                servers.append(await asyncio.start_server(accept, address, port or 0))
        except OSError as error:
            if fixed:
                fault = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
                advice = 'Free it, or choose another in "oauth.callbackPort" or "oauth.redirectUri".'
                raise Failure("sign-in", f"Port {port} {fault}, so the sign-in cannot return. {advice}") from error
            servers.append(await asyncio.start_server(accept, "127.0.0.1", 0))
        yield servers[0].sockets[0].getsockname()[1]
    finally:
        for server in servers:
            server.close()
        # The page must go out before a command-line sign-in exits. A browser's spare connections need no answer.
        for reader in visits.values():
            reader.set_exception(ConnectionAbortedError())
        if visits:
            await asyncio.wait(visits, timeout=_REQUEST_SECONDS)


def _addresses(host: str) -> list[str]:
    """A browser may take "localhost" to be either address, so nobody else must listen on the other."""
    if host != "localhost":
        return [host]
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except (OSError, ValueError):
        return ["127.0.0.1"]
    return ["127.0.0.1", "::1"]
