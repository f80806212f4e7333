"""A sign of life on stderr while a command waits: a line that changes on a terminal, and plain lines in a log."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from saarthi_mcp.cli.terminal import status_line, warn
from saarthi_mcp.messages.peer import OnProgress

_QUIET_SECONDS = 1
_TICK_SECONDS = 0.25
_LOG_SILENCE_SECONDS = 30


class _Wait:
    def __init__(self, subject: str) -> None:
        self._subject, self._began = subject, time.monotonic()
        self._progress = self._logged = ""
        self._logged_at = self._began

    async def note(self, progress: float, total: float | None, message: str | None) -> None:
        share = f"{max(0, min(1, progress / total)):.0%}" if total else ""
        self._progress = " ".join(f"{share} {message or ''}".split())[:200]

    async def show(self) -> None:
        await asyncio.sleep(_QUIET_SECONDS)
        while True:
            now = time.monotonic()
            line = f"Waiting for {self._subject} ({now - self._began:.0f} s){self._progress and ': '}{self._progress}"
            silence = _QUIET_SECONDS if self._progress != self._logged else _LOG_SILENCE_SECONDS
            if status_line.is_possible:
                status_line.show(line)
            elif now - self._logged_at >= silence and not status_line.is_held:
                self._logged, self._logged_at = self._progress, now
                warn(line)
            await asyncio.sleep(_TICK_SECONDS)


@asynccontextmanager
async def sign_of_life(subject: str) -> AsyncIterator[OnProgress]:
    """Gives what takes a server's progress."""
    wait = _Wait(subject)
    showing = asyncio.create_task(wait.show())
    try:
        yield wait.note
    finally:
        showing.cancel()
        status_line.clear()
