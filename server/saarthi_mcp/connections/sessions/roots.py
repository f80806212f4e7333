"""Gives a server the time to take up its roots. Before 2026-07-28 it asks for them apart from any call."""

import asyncio
import time
from collections.abc import Iterable
from pathlib import Path

from saarthi_mcp.wire import Json

_ASKING_SECONDS = 1
# The protocol has no sign that a server has applied them. The official filesystem server looks at each folder first.
APPLYING_SECONDS = 0.2


class RootsUptake:
    def __init__(self) -> None:
        self._uses_roots, self._is_behind = False, True
        self._hold_until = 0.0

    def note_change(self) -> None:
        self._is_behind = True
        if self._uses_roots:
            self._hold_until = time.monotonic() + _ASKING_SECONDS

    def note_asked(self) -> None:
        if self._is_behind:
            self._hold_until = time.monotonic() + APPLYING_SECONDS
        self._uses_roots, self._is_behind = True, False

    async def finished(self) -> None:
        while (left := self._hold_until - time.monotonic()) > 0:
            await asyncio.sleep(min(left, APPLYING_SECONDS))


def roots_result(folders: Iterable[Path]) -> Json:
    return {"roots": [{"uri": folder.as_uri(), "name": folder.name} for folder in folders]}
