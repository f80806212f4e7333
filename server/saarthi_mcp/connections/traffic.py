"""The latest messages to and from one server, each request with its answer."""

import time
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

from saarthi_mcp.limits import TRAFFIC_BYTES, TRAFFIC_MESSAGE_BYTES, TRAFFIC_ROWS
from saarthi_mcp.messages.jsonrpc import RequestId, id_key
from saarthi_mcp.wire import Json

Direction = Literal["sent", "received"]
Outcome = Literal["waiting", "ok", "toolError", "error", "cancelled", "unanswered", "notification"]
_OPPOSITE: dict[Direction, Direction] = {"sent": "received", "received": "sent"}
_LONGEST_NAME = 2_000
_numbers = count(1)


class Kept(NamedTuple):
    """A message's JSON, or the start of it. It is masked when it is shown, with all the secrets known by then."""

    data: bytes
    size: int


@dataclass(eq=False)
class Row:
    direction: Direction
    method: str
    # The tool, prompt, resource or task that it is about.
    subject: str
    outcome: Outcome
    message: Kept
    answer: Kept | None = None
    # Why no answer came.
    fault: str | None = None
    seconds: float | None = None
    number: int = field(default_factory=_numbers.__next__)
    clock_time: float = field(default_factory=time.time)
    began: float = field(default_factory=time.perf_counter)
    is_kept: bool = True

    @property
    def size(self) -> int:
        return len(self.message.data) + (len(self.answer.data) if self.answer else 0)


# A transport's failure names no request, but it is raised in the task that sent it.
_last_request: ContextVar[Row | None] = ContextVar("last_request", default=None)


class Traffic:
    def __init__(self, on_change: Callable[[Row], None]) -> None:
        self.rows: deque[Row] = deque()
        self._tell = on_change
        self._open: dict[tuple[Direction, RequestId | None], Row] = {}
        self._size = 0

    def note(self, direction: Direction, message: Json, data: bytes) -> None:
        kept, method = Kept(data[:TRAFFIC_MESSAGE_BYTES], len(data)), message.get("method")
        params = message["params"] if isinstance(message.get("params"), dict) else {}
        if method is None:
            return self._note_answer(direction, message, kept)
        subject = next((params[key] for key in ("name", "uri", "taskId") if isinstance(params.get(key), str)), "")
        row = Row(direction, method[:_LONGEST_NAME], subject[:_LONGEST_NAME], "notification", kept)
        if message.get("id") is not None:
            row.outcome, self._open[direction, id_key(message["id"])] = "waiting", row
            _last_request.set(row if direction == "sent" else None)
        elif method == "notifications/cancelled" and (
            given_up := self._open.get((direction, id_key(params.get("requestId"))))
        ):
            self._end(given_up, "cancelled")
        return self._add(row)

    def note_failure(self, cause: str) -> None:
        """The request that this task sent last will get no answer."""
        if (row := _last_request.get()) and row.outcome == "waiting" and row in self._open.values():
            row.fault = cause
            self._end(row, "unanswered")

    def note_end(self, cause: str) -> None:
        """The next connection uses the same ids again."""
        for row in self._open.values():
            if row.outcome == "waiting":
                row.fault = cause
                self._end(row, "unanswered")
        self._open.clear()

    def clear(self) -> None:
        """What still waits for its answer stays."""
        for row in self.rows:
            row.is_kept = row.outcome == "waiting"
        self.rows = deque(row for row in self.rows if row.is_kept)
        self._open = {key: row for key, row in self._open.items() if row.is_kept}
        self._size = sum(row.size for row in self.rows)

    def _note_answer(self, direction: Direction, message: Json, kept: Kept) -> None:
        result = message.get("result")
        outcome = ("toolError" if result.get("isError") else "ok") if isinstance(result, dict) else "error"
        if (row := self._open.pop((_OPPOSITE[direction], id_key(message.get("id"))), None)) is None:
            return self._add(Row(direction, "(an answer to no request)", "", outcome, kept))
        self._size -= row.size if row.is_kept else 0
        row.answer = kept
        self._end(row, "cancelled" if row.outcome == "cancelled" else outcome)
        # A long call outlasts the rows around it.
        return self._keep(row, is_listed=row.is_kept)

    def _end(self, row: Row, outcome: Outcome) -> None:
        row.outcome, row.seconds = outcome, time.perf_counter() - row.began
        self._tell(row)

    def _add(self, row: Row) -> None:
        self._keep(row, is_listed=False)
        self._tell(row)

    def _keep(self, row: Row, *, is_listed: bool) -> None:
        if not is_listed:
            self.rows.append(row)
        row.is_kept = True
        self._size += row.size
        while self._size > TRAFFIC_BYTES or len(self.rows) > TRAFFIC_ROWS:
            oldest = self.rows.popleft()
            oldest.is_kept = False
            self._size -= oldest.size
        if len(self._open) > TRAFFIC_ROWS:
            del self._open[next(iter(self._open))]
