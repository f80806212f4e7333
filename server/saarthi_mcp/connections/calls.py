"""A request in flight: its clock, and the way back to whoever made it."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from saarthi_mcp.messages.peer import OnProgress
from saarthi_mcp.wire import Json

Elicit = Callable[[Json], Awaitable[Json]]
OnLinkDone = Callable[[str], Awaitable[None]]
CAP_IN_TIMEOUTS = 10
# An alarm that rings this late means that the process was not running, so the server had no chance to be heard.
_OVERSLEPT_SECONDS = 2
new_ticket = count(1).__next__


@dataclass(frozen=True)
class Relayed:
    """What the gateway's client adds to a request."""

    meta: Json = field(default_factory=dict)
    draws_apps: bool = False
    # Gets the id of a link, once the server says that the visit to it is done.
    on_link_done: OnLinkDone | None = None
    # Tells the clients of one gateway apart, where there may be several.
    client: Hashable = None
    # Told that the server has made a task of the call.
    on_task: Callable[[], None] | None = None


@dataclass(eq=False)
class Call:
    seconds: float
    on_progress: OnProgress | None = None
    elicit: Elicit | None = None
    relayed: Relayed = field(default_factory=Relayed)
    # Its place in line, where calls take turns. What Saarthi asks by itself has none, and does not wait.
    ticket: int | None = None

    @property
    def is_callers(self) -> bool:
        """False for what Saarthi asks by itself, such as a list."""
        return self.elicit is not None


class Clock:
    """Times a call. Progress restarts it, up to a cap. Waiting for a person, or a sleeping machine, does not count."""

    def __init__(self, timeout: asyncio.Timeout, seconds: float) -> None:
        self.running = True
        self.reached_cap = False
        self._timeout, self._seconds = timeout, seconds
        self._loop = asyncio.get_running_loop()
        self._now = self._loop.time
        self._cap = self._now() + CAP_IN_TIMEOUTS * seconds
        self._alarm: asyncio.TimerHandle | None = None
        self._pauses = 0
        self._paused_at = 0.0

    @property
    def waits_for_a_person(self) -> bool:
        return self._pauses > 0

    def restart(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        if self.running and not self._pauses:
            due = min(self._now() + self._seconds, self._cap)
            self._alarm = self._loop.call_at(due, self._ring, due)

    # The released name.
    wind = restart

    def lift_cap(self) -> None:
        self._cap = math.inf
        self.restart()

    def stop(self) -> None:
        self.running = False
        self.restart()

    def _ring(self, due: float) -> None:
        if (late := self._now() - due) > _OVERSLEPT_SECONDS:
            self._cap += late + self._seconds
            self.restart()
        elif self.running and not self._timeout.expired():
            self.reached_cap = due == self._cap
            self._timeout.reschedule(self._now())

    @contextmanager
    def paused(self) -> Iterator[None]:
        if not self._pauses:
            self._paused_at = self._now()
        self._pauses += 1
        self.restart()
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._cap += self._now() - self._paused_at
            self.restart()
