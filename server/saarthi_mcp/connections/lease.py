"""A front end's hold on a shared server. It lasts as long as the socket to the broker."""

from collections.abc import Callable
from typing import NamedTuple

from saarthi_mcp.wire import Json


class Handshake(NamedTuple):
    version: str
    introduction: Json
    old_opening: bool


class Lease:
    def __init__(self, tell_broker: Callable[[Json], None]) -> None:
        # None if this front end is the first, and has to make it.
        self.handshake: Handshake | None = None
        # Who else uses the server.
        self.others: list[str] = []
        self.on_change: Callable[[], None] = lambda: None
        self._tell_broker = tell_broker
        self._terms: Json = {}

    def note_handshake(self, handshake: Handshake, *, questions_name_their_call: bool) -> None:
        self._tell_broker({"handshake": handshake, "oneUserAtATime": not questions_name_their_call})

    def set_terms(self, concurrency: int | None, linger: float | None) -> None:
        """`linger` is how long the server outlives its last user. It is None if this one has only listed."""
        terms = {"concurrency": concurrency, "linger": linger}
        if terms != self._terms:
            self._terms = terms
            self._tell_broker(terms)

    def note_broken(self) -> None:
        self._tell_broker({"broken": True})
