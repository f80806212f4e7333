"""Finds the cause in what a server printed before it ended."""

import re
import time
from collections import deque
from typing import NamedTuple

_LINES_KEPT, _LINES_SHOWN = 200, 8
# An error that a server logged earlier than this, and survived, is not why it ended.
_RECENT_SECONDS = 5
_STACK_FRAME = re.compile(
    r"""\s+at\ \S | \s+\.\.\.\ \d+\ (?:more|common|lines) | \s*[\^~]+\s*$ | Node\.js\ v\d | \(Use\ `node
    | goroutine\ \d+\ | \t\S+\.(?:go|s):\d+ | [\w./-]+\.[\w.()*\[\]]+\(.*\)$ | panic\( | created\ by\ | exit\ status\ \d
    | stack\ backtrace: | \s+\d+:\ +(?:0x|[\w<]+.*::|_|main$|rust_) | note:\ (?:run\ with|Some\ details)
    | npm\ (?:error|ERR!)\ A\ complete\ log | During\ handling\ of | The\ above\ exception | [\s+|-]*(?:\d+\ -+)?$""",
    re.VERBOSE,
)
_TRACEBACK = re.compile(r"([\s+|]*)(?:Exception Group )?Traceback \(most recent call last\):")
_IN_EXCEPTION_GROUP = re.compile(r"^\s+\| ")
_RUST_PANIC = re.compile(r"thread '.*' (?:\(\d+\) )?panicked at .*:$")
_CRASH = re.compile(
    r"(?:Uncaught |Exception in thread \".*\" |Caused by: )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)"
    r"|panic: |fatal error: |thread '.*' panicked at '"
)
_NAMED_ERROR = re.compile(r"(?:\S+ ){0,3}\W*(?:error|fatal|critical)\b(?! code )|\s*× ", re.IGNORECASE)
_SOUNDS_WRONG = re.compile(
    r"(?=\S).*\b(?:error|failed|cannot|can't|could not|unable|not found|no such|not set|unbound|required|missing"
    r"|invalid|denied|refused|must|please)\b",
    re.IGNORECASE,
)


class _Line(NamedTuple):
    text: str
    time: float
    is_crash: bool


class LastWords:
    """Stack frames are left out as they come, so that a long trace cannot push its own error away."""

    def __init__(self) -> None:
        self._lines: deque[_Line] = deque(maxlen=_LINES_KEPT)
        self._in_traceback = self._after_panic = False

    def add(self, line: str) -> None:
        if _TRACEBACK.match(line):
            self._in_traceback = True
            return
        if self._in_traceback:
            line = _IN_EXCEPTION_GROUP.sub("", line)
        if _STACK_FRAME.match(line) or (self._in_traceback and line[:1].isspace()):
            return
        is_crash = self._in_traceback or self._after_panic or bool(_CRASH.match(line))
        self._in_traceback, self._after_panic = False, bool(_RUST_PANIC.match(line))
        self._lines.append(_Line(line, time.monotonic(), is_crash))

    def tail(self) -> list[str]:
        return [each.text for each in self._lines][-_LINES_SHOWN:]

    def error_line(self) -> str | None:
        """The last crash report, which in a chain is the innermost or the final one. Else a line that reads as one."""
        recent = [each for each in self._lines if each.time > time.monotonic() - _RECENT_SECONDS]
        named = [each.text for each in recent if _NAMED_ERROR.match(each.text)]
        # npm starts every line of its one report alike.
        named = named[:1] if named and named[0].startswith("npm ") else named
        candidates = (
            [each.text for each in recent if each.is_crash]
            or named
            or [each.text for each in recent if _SOUNDS_WRONG.match(each.text)]
        )
        return candidates[-1].strip() if candidates else None
