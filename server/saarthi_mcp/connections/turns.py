"""Lets the calls to one server take turns, in the order in which they came."""

import asyncio
from collections.abc import Callable, Hashable

# How long a turn is kept for a call that has waited, and for one that was cancelled and may still be running.
_KEPT_SECONDS = 1


class CallTurns:
    def __init__(self) -> None:
        self.limit: int | None = None
        # If true, the calls that run together all have the same owner.
        self.one_owner = False
        self._is_held = False
        self._running: dict[Hashable, object] = {}
        self._kept: dict[Hashable, asyncio.TimerHandle] = {}
        self._waiting: dict[Hashable, tuple[object, Callable[[], object]]] = {}

    def admit(self, ticket: Hashable, owner: object, on_turn: Callable[[], object]) -> bool:
        """If false, the call is in line. After `on_turn` it has a moment to come back with its ticket."""
        if timer := self._kept.pop(ticket, None):
            timer.cancel()
        elif self._waiting or not self._has_room(owner):
            self._waiting[ticket] = owner, on_turn
            return False
        self._running[ticket] = owner
        return True

    def release(self, ticket: Hashable) -> None:
        if timer := self._kept.pop(ticket, None):
            timer.cancel()
        self._running.pop(ticket, None)
        self.let_in()

    def abandon(self, ticket: Hashable) -> None:
        """No reply need come to a cancelled call, so nothing says when the server has stopped working on it."""
        if self.limit is None:
            self.release(ticket)
        else:
            asyncio.get_running_loop().call_later(_KEPT_SECONDS, self.release, ticket)

    def leave_line(self, ticket: Hashable) -> None:
        """Gives up a place in line, or a turn that was not used."""
        self._waiting.pop(ticket, None)
        if ticket in self._kept:
            self.release(ticket)
        self.let_in()

    def forget(self, owner: object) -> None:
        self._waiting = {ticket: each for ticket, each in self._waiting.items() if each[0] != owner}
        self.let_in()

    def hold(self, seconds: float) -> None:
        """Lets no call in for a moment."""

        def resume() -> None:
            self._is_held = False
            self.let_in()

        self._is_held = True
        asyncio.get_running_loop().call_later(seconds, resume)

    def let_in(self) -> None:
        while self._waiting:
            owner = next(iter(self._waiting.values()))[0]
            if not self._has_room(owner):
                return
            # Without a limit all of an owner's calls go together, or three busy owners would get one call a turn.
            together = (ticket for ticket, each in self._waiting.items() if each[0] == owner)
            for ticket in list(together) if self.limit is None else [next(together)]:
                self._running[ticket], on_turn = self._waiting.pop(ticket)
                self._keep(ticket)
                on_turn()

    def _has_room(self, owner: object) -> bool:
        if self._is_held or (self.limit is not None and len(self._running) >= self.limit):
            return False
        return not self.one_owner or next(iter(self._running.values()), owner) == owner

    def _keep(self, ticket: Hashable) -> None:
        self._kept[ticket] = asyncio.get_running_loop().call_later(_KEPT_SECONDS, self.release, ticket)
