"""Notices what no file event tells of: that the machine slept, or that something missing is now there."""

import asyncio
import logging
import time
from collections.abc import Callable

_TICK_SECONDS = 5
_TICKS_BETWEEN_LOOKS = 3


async def keep_recovering(after_sleep: Callable[[], None], look_again: Callable[[], None]) -> None:
    ticks = 0
    while True:
        # The event loop's own clock stands still while the machine sleeps, on most systems.
        before, ticks = time.time(), ticks + 1
        await asyncio.sleep(_TICK_SECONDS)
        try:
            if time.time() - before > 2 * _TICK_SECONDS:
                after_sleep()
            if ticks % _TICKS_BETWEEN_LOOKS == 0:
                look_again()
        except Exception:
            logging.getLogger(__name__).exception("The servers could not be checked")
