"""The broker's socket, and the file that leads to it."""

import asyncio
import os
import secrets
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from saarthi_mcp import wire
from saarthi_mcp.connections.local.broker_socket import BrokerSocket
from saarthi_mcp.storage.files import discard, replace_file

# macOS takes 104 bytes.
_LONGEST_SOCKET_PATH = 100


@asynccontextmanager
async def listening(address_file: Path, welcome: Callable[[BrokerSocket], None]) -> AsyncIterator[Callable[[], bool]]:
    """Gives a function that tells whether the address file still leads here."""
    tokens = {"userToken": secrets.token_hex(16), "brokerToken": secrets.token_hex(16)}

    def accept() -> BrokerSocket:
        user = BrokerSocket(tokens["userToken"])

        def greet() -> None:
            user.send({"token": tokens["brokerToken"]})
            welcome(user)

        user.on_greeting = greet
        return user

    def is_reachable() -> bool:
        try:
            return address_file.read_bytes() == content
        except OSError as error:
            return not isinstance(error, FileNotFoundError | NotADirectoryError)

    socket_path = address_file.with_suffix(".sock")
    server, address = await _listen(accept, socket_path)
    content = wire.encode({"pid": os.getpid(), **address, **tokens})
    try:
        replace_file(address_file, content, durable=False, may_overwrite=False)
        yield is_reachable
    finally:
        server.close()
        if is_reachable():
            discard(address_file)
            discard(socket_path)


async def _listen(accept: Callable[[], BrokerSocket], path: Path) -> tuple[asyncio.Server, wire.Json]:
    """On loopback where there can be no Unix socket: on Windows, in a deep folder, and on some file systems."""
    loop = asyncio.get_running_loop()
    if sys.platform != "win32" and len(bytes(path)) <= _LONGEST_SOCKET_PATH:
        with suppress(OSError):
            return await loop.create_unix_server(accept, path), {"path": str(path)}
    server = await loop.create_server(accept, "127.0.0.1", 0)
    return server, {"port": server.sockets[0].getsockname()[1]}
