"""Cuts a pipe's output into lines of bounded length."""

from collections.abc import Callable

_KEPT_OF_LONG_LINE = 64 * 1024


class LineSplitter:
    def __init__(self, limit: int, on_line: Callable[[bytearray], None], on_excess: Callable[[bytes], None]) -> None:
        """`on_excess` gets the start of an overlong line as soon as it is known, and later its end."""
        self._limit, self._on_line, self._on_excess = limit, on_line, on_excess
        self._pending = bytearray()
        self._overlong = False

    def feed(self, data: bytes) -> None:
        *complete, rest = data.split(b"\n")
        for piece in complete:
            self._add(piece)
            self.flush()
        self._add(rest)

    def flush(self) -> None:
        line, overlong = self._pending, self._overlong
        self._pending, self._overlong = bytearray(), False
        if overlong:
            self._on_excess(bytes(line))
        else:
            self._on_line(line)

    def _add(self, piece: bytes) -> None:
        self._pending += piece
        if not self._overlong and len(self._pending) > self._limit:
            self._overlong = True
            self._on_excess(bytes(self._pending[:_KEPT_OF_LONG_LINE]))
        if self._overlong:
            del self._pending[:-_KEPT_OF_LONG_LINE]
