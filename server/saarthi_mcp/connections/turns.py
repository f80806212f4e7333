"""Lets the calls to one server take turns, in the order in which they came."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Iterable

# How long a turn is kept for a call that has waited, and for one that was cancelled and may still be running.
_KEPT_SECONDS = 1
# A call that asks several questions at once has asked them by then.
_ASKING_SECONDS = 1
# A server need not answer a cancelled call, and may go on with it. For this long a question may still be that call's.
DOUBT_SECONDS = 60
UNCLEAR_QUESTION = "The server asked a question, and it is not certain for whose call. It was cancelled."


class CallTurns:
    def __init__(self) -> None:
        self.limit: int | None = None
        # If true, only one owner's calls are at work at a time.
        self.one_owner = False
        self._is_held = False
        self._running: dict[Hashable, object] = {}
        self._kept: dict[Hashable, asyncio.TimerHandle] = {}
        self._waiting: dict[Hashable, tuple[object, Callable[[], object]]] = {}
        # Calls that wait for a person, by their question. They keep no other owner out.
        self._about_to_pause: dict[Hashable, asyncio.TimerHandle] = {}
        self._paused: dict[Hashable, object] = {}
        self._answered: dict[Hashable, Callable[[], object]] = {}

    def admit(self, ticket: Hashable, owner: object, on_turn: Callable[[], object]) -> bool:
        """If false, the call is in line. After `on_turn` it has a moment to come back with its ticket."""
        if timer := self._kept.pop(ticket, None):
            timer.cancel()
        elif self._waiting or self._answered or not self._has_room(owner):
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

    def note_question(self, question: Hashable, owner: object) -> None:
        def pause() -> None:
            del self._about_to_pause[question]
            self._paused[question] = owner
            self.let_in()

        self.drop_question(question)
        self._about_to_pause[question] = asyncio.get_running_loop().call_later(_ASKING_SECONDS, pause)

    def note_answer(self, question: Hashable, deliver: Callable[[], object]) -> None:
        """The answer sets its call to work again, so it waits until no other owner's is."""
        if question in self._paused:
            self._answered[question] = deliver
            self.let_in()
        else:
            self.drop_question(question)
            deliver()

    def drop_question(self, question: Hashable) -> None:
        if timer := self._about_to_pause.pop(question, None):
            timer.cancel()
        self._paused.pop(question, None)
        if self._answered.pop(question, None):
            self.let_in()

    def at_work(self, owners: Iterable[object]) -> set[object]:
        """Given each running call's owner, those who have a call that does not wait for a person."""
        return set(Counter(owners) - Counter(self._paused.values())) if self._paused else set(owners)

    def hold(self, seconds: float) -> None:
        """Lets no call in for a moment."""

        def resume() -> None:
            self._is_held = False
            self.let_in()

        self._is_held = True
        asyncio.get_running_loop().call_later(seconds, resume)

    def let_in(self) -> None:
        while self._answered:
            question = next(iter(self._answered))
            if not self._may_work(self._paused[question]):
                return
            del self._paused[question]
            self._answered.pop(question)()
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
        return self._may_work(owner)

    def _may_work(self, owner: object) -> bool:
        return not self.one_owner or self.at_work(self._running.values()) <= {owner}

    def _keep(self, ticket: Hashable) -> None:
        self._kept[ticket] = asyncio.get_running_loop().call_later(_KEPT_SECONDS, self.release, ticket)
