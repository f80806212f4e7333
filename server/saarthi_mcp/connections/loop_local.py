"""Shared state for code that runs in an event loop."""

from collections.abc import Callable
from typing import TypeVar

from anyio.lowlevel import RunVar

T = TypeVar("T")


def loop_local(make: Callable[[], T]) -> Callable[[], T]:
    """Gives each event loop a value of its own. A module-level asyncio lock would fail in a second `asyncio.run`."""
    variable = RunVar[T](make.__name__)

    def current() -> T:
        if variable.get(None) is None:
            variable.set(make())
        return variable.get()

    return current
