"""The questions that are with a gateway's client, so that calls which come together can take turns."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A client may drop a question without a word. Only calls that come this soon after it are held up by that.
_TOGETHER_SECONDS = 1


class Turns:
    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], tuple[float, asyncio.Future[None]]] = {}

    def just_taken(self, server: str, tool: str) -> asyncio.Future[None] | None:
        """It is done when that turn is over."""
        since, over = self._latest.get((server, tool), (0, None))
        return over if over and not over.done() and time.monotonic() - since < _TOGETHER_SECONDS else None

    @contextmanager
    def taking(self, server: str, tool: str) -> Iterator[None]:
        over: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._latest[server, tool] = time.monotonic(), over
        try:
            yield
        finally:
            over.set_result(None)
