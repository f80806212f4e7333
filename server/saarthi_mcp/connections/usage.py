"""The calls that use one server: whose turn it is, and how long there has been none."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.failure import Busy, Failure
from saarthi_mcp.connections.turns import CallTurns


class Usage:
    def __init__(self, on_idle: Callable[[], None], on_first_call: Callable[[], None]) -> None:
        self.turns = CallTurns()
        self.had_a_call = False
        self._on_idle, self._on_first_call = on_idle, on_first_call
        self._calls = 0
        self._idle_seconds: float | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._in_line: dict[int, Busy] = {}

    def set_idle_time(self, seconds: float | None) -> None:
        if seconds != self._idle_seconds:
            self._idle_seconds = seconds
            self.touch()

    def touch(self) -> None:
        """Begins the idle time afresh."""
        if self._timer:
            self._timer.cancel()
        if self._idle_seconds is not None and not self._calls:
            self._timer = asyncio.get_running_loop().call_later(self._idle_seconds, self._on_idle)

    def end_waits(self) -> None:
        for busy in list(self._in_line.values()):
            busy.leave_line()
            busy.turn.set()

    @contextmanager
    def running(self, call: Call) -> Iterator[None]:
        """Raises `Busy` if the call has to wait."""
        if not self.had_a_call:
            self.had_a_call = True
            self._on_first_call()
        ticket, end_turn = call.ticket, self.turns.release
        if ticket is not None and not self.turns.admit(ticket, call.relayed.client, partial(self._wake, ticket)):
            self._in_line[ticket] = Busy(partial(self._leave_line, ticket))
            raise self._in_line[ticket]
        try:
            with self.kept_awake():
                yield
        except BaseException as error:
            if not isinstance(error, Failure) or error.kind == "timeout":
                end_turn = self.turns.abandon
            raise
        finally:
            end_turn(ticket)

    @contextmanager
    def kept_awake(self) -> Iterator[None]:
        self._calls += 1
        self.touch()
        try:
            yield
        finally:
            self._calls -= 1
            self.touch()

    def _wake(self, ticket: int) -> None:
        self._in_line.pop(ticket).turn.set()

    def _leave_line(self, ticket: int) -> None:
        self._in_line.pop(ticket, None)
        self.turns.leave_line(ticket)
