"""The socket between a front end and the broker: a JSON object a line.

Each side first proves that it can read the broker's owner-only address file. That greeting, `stop` and its answer stay
the same in every version, so that any Saarthi can stop any broker's servers.
"""

import asyncio
import re
import socket
from collections.abc import Callable
from pathlib import Path
from typing import cast

from saarthi_mcp import wire
from saarthi_mcp.connections.lines import LineSplitter
from saarthi_mcp.limits import MESSAGE_BYTES
from saarthi_mcp.wire import Json

# Raise it with any other change to the messages. Each version has a broker of its own.
PROTOCOL = 1
# Escapes can make a server's message six times as long.
_LONGEST_LINE = 7 * MESSAGE_BYTES
_LONGEST_GREETING = 200


def address_file(state_folder: Path) -> Path:
    """Named after the machine too, as several may have one home folder."""
    machine = re.sub(r"\W", "", socket.gethostname().partition(".")[0])[:16]
    return state_folder / "broker" / f"{PROTOCOL}-{machine}.json"


class BrokerSocket(asyncio.Protocol):
    def __init__(self, expected_token: str) -> None:
        self.on_message: Callable[[Json], None] = lambda _: None
        self.on_greeting: Callable[[], None] = lambda: None
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._greeting: Json | None = {"token": expected_token}
        self._bytes_before_greeting = 0
        self._lines = LineSplitter(_LONGEST_LINE, self._on_line, lambda _: self.close())

    @property
    def unsent_bytes(self) -> int:
        return self._transport.get_write_buffer_size()

    def send(self, message: Json) -> None:
        if not self._transport.is_closing():
            self._transport.write(wire.encode(message) + b"\n")

    def close(self) -> None:
        self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set_result(None)

    def data_received(self, data: bytes) -> None:
        if self._greeting:
            self._bytes_before_greeting += len(data)
            if self._bytes_before_greeting > _LONGEST_GREETING:
                return self.close()
        return self._lines.feed(data)

    def _on_line(self, line: bytearray) -> None:
        if self._transport.is_closing():
            return
        if self._greeting is None:
            self.on_message(wire.decode(line))
        elif line == wire.encode(self._greeting):
            self._greeting = None
            self.on_greeting()
        else:
            self.close()
