"""A request in flight: its clock, and the way back to whoever made it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from saarthi_mcp.wire import Json

OnProgress = Callable[[float, float | None, str | None], Awaitable[None]]
Elicit = Callable[[Json], Awaitable[Json]]
CAP_IN_TIMEOUTS = 10


@dataclass(eq=False)
class Call:
    seconds: float
    on_progress: OnProgress | None = None
    elicit: Elicit | None = None


class Clock:
    """Progress winds it up again, up to a cap. It stands still while a person is being asked."""

    def __init__(self, timeout: asyncio.Timeout, seconds: float) -> None:
        self.running = True
        self._timeout, self._seconds = timeout, seconds
        self._now = asyncio.get_running_loop().time
        self._cap = self._now() + CAP_IN_TIMEOUTS * seconds
        self._pauses = 0
        self._paused_at = 0.0

    @property
    def reached_cap(self) -> bool:
        return self._timeout.when() == self._cap

    def wind(self) -> None:
        if self.running and not self._timeout.expired():
            self._timeout.reschedule(None if self._pauses else min(self._now() + self._seconds, self._cap))

    @contextmanager
    def paused(self) -> Iterator[None]:
        if not self._pauses:
            self._paused_at = self._now()
        self._pauses += 1
        self.wind()
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._cap += self._now() - self._paused_at
            self.wind()
