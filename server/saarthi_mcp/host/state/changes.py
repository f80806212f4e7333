"""Tells front ends that servers changed, a burst at a time."""

import asyncio
import logging
from collections.abc import Callable, Iterable

_BURST_SECONDS = 0.025


class Changes:
    def __init__(self) -> None:
        self.listeners: list[Callable[[list[str]], None]] = []
        self._names: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None

    def add(self, names: Iterable[str]) -> None:
        self._names.update(names)
        if self._timer is None and self.listeners:
            self._timer = asyncio.get_running_loop().call_later(_BURST_SECONDS, self._announce)

    def _announce(self) -> None:
        names, self._names, self._timer = sorted(self._names), set(), None
        for listener in list(self.listeners):
            try:
                listener(names)
            except Exception:
                logging.getLogger(__name__).exception("A change could not be announced")
