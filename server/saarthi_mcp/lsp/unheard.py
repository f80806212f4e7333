"""Notices changes of the gateway's lists that no client was there to hear of.

VS Code serves a stopped server's tools from a cache, until the server's definition changes. But a new definition also
stops a running server, in the middle of its calls. So the editor is told only while nothing is connected.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Longer than a client's pauses between asking for the address, its handshake and opening its event stream.
_QUIET_SECONDS = 3


class UnheardChanges:
    def __init__(self, lists: Callable[[], object], tell: Callable[[], None]) -> None:
        self._lists, self._tell = lists, tell
        self._told: object = None
        self._open_requests = 0
        self._timer: asyncio.TimerHandle | None = None

    def expect_client(self) -> None:
        if self._told is None:
            self._told = self._lists()
        self._wait_afresh()

    @contextmanager
    def attending(self) -> Iterator[None]:
        self._open_requests += 1
        try:
            yield
        finally:
            self._open_requests -= 1
            self._wait_afresh()

    def look_soon(self) -> None:
        self._timer = self._timer or asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._look)

    def _wait_afresh(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        self.look_soon()

    def _look(self) -> None:
        self._timer = None
        if not self._open_requests and (lists := self._lists()) != self._told:
            self._told = lists
            self._tell()
