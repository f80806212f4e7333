"""The bounded log of one server."""

import re
import time
from collections import deque
from collections.abc import Callable

from saarthi_mcp import wire
from saarthi_mcp.connections.traffic import Direction, Traffic
from saarthi_mcp.limits import LOG_BYTES
from saarthi_mcp.masking import Masker
from saarthi_mcp.wire import Json

LONGEST_LINE = 16 * 1024
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class ServerLog:
    def __init__(self, masker: Masker) -> None:
        self.tracing = False
        # Set while its messages are kept for the traffic page.
        self.traffic: Traffic | None = None
        self.follower: Callable[[], None] | None = None
        self.masker = masker
        self._lines: deque[bytes] = deque()
        self._size = 0
        self._unread = 0

    def clean(self, text: str, longest: int = LONGEST_LINE) -> str:
        # Masked before it is cut, or the cut could leave part of a secret.
        text = self.masker.text(_TERMINAL_CODES.sub("", text[: 2 * LONGEST_LINE]))
        return text if len(text) <= longest else text[:longest] + "…"

    def write(self, source: str, text: str) -> None:
        line = f"{time.strftime('%H:%M:%S')} [{source}] {self.clean(text)}\n".encode()
        self._lines.append(line)
        self._size += len(line)
        self._unread += 1
        while self._size > LOG_BYTES:
            self._size -= len(self._lines.popleft())
        if self.follower:
            self.follower()

    @property
    def wants_messages(self) -> bool:
        return self.tracing or self.traffic is not None

    def note_message(self, direction: Direction, message: Json) -> None:
        data = wire.encode(message)
        if self.traffic:
            self.traffic.note(direction, message, data)
        if self.tracing:
            self.write(direction, data.decode())

    def text(self) -> str:
        return b"".join(self._lines).decode()

    def take_unread(self) -> str:
        unread, self._unread = self._unread, 0
        return b"".join(list(self._lines)[-unread:]).decode() if unread else ""
