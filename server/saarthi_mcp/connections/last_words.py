"""Finds the cause in what a server printed before it ended."""

import re
import time
from collections import deque
from typing import NamedTuple

_LINES_KEPT, _LINES_SHOWN = 200, 8
# An error that a server logged earlier than this, and survived, is not why it ended.
_RECENT_SECONDS = 5
_LONGEST_JOINED = 300
_STACK_FRAME = re.compile(
    r"""\s+at\ .*(?::\d+|\)|<anonymous>|\])(?:\ \{)?$ | \s+\.\.\.\ \d+\ (?:more|common|lines) | \s*[\^~]+\s*$
    | Node\.js\ v\d | \(Use\ `node | exit\ status\ \d
    | stack\ backtrace: | \s+\d+:\ +(?:0x|[\w<]+.*::|_|main$|rust_) | note:\ (?:run\ with|Some\ details)
    | npm\ (?:error|ERR!)\ A\ complete\ log | During\ handling\ of | The\ above\ exception | [\s+|-]*(?:\d+\ -+)?$""",
    re.VERBOSE,
)
_GOROUTINE = re.compile(r"goroutine \d+ .*\]:$")
_GO_FRAME = re.compile(r"\t|created by |\S+\(.*\)$")
_TRACEBACK = re.compile(r"([\s+|]*)(?:Exception Group )?Traceback \(most recent call last\):")
_IN_EXCEPTION_GROUP = re.compile(r"^\s+\| ")
_RUST_PANIC = re.compile(r"thread '.*' (?:\(\d+\) )?panicked at .*:$")
_CRASH = re.compile(
    r"(?:Uncaught |Exception in thread \".*\" |Caused by: )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)"
    r"|panic: |fatal error: |thread '.*' panicked at '"
)
_NAMED_ERROR = re.compile(r"(?:\S+ ){0,3}\W*(?:error|fatal|critical)\b(?! code )|\s*× ", re.IGNORECASE)
_LACKS_A_SETTING = re.compile(r"(?=\S).*\b(?:required|missing|not set|must be set|unbound)\b", re.IGNORECASE)
_SOUNDS_WRONG = re.compile(
    r"(?=\S).*\b(?:error|failed|cannot|can't|could not|unable|not found|no such|invalid|denied|refused"
    r"|must|please set)\b",
    re.IGNORECASE,
)
# A line that only introduces the ones after it, as validation libraries print.
_INTRODUCTION = re.compile(r"[\[{:]$|validation errors? for \w+$")


class _Line(NamedTuple):
    text: str
    time: float
    is_crash: bool


class LastWords:
    """Stack frames are left out as they come, so that a long trace cannot push its own error away."""

    def __init__(self) -> None:
        self._lines: deque[_Line] = deque(maxlen=_LINES_KEPT)
        self._in_traceback = self._in_goroutines = self._after_panic = self._is_ignored = False

    def add(self, line: str) -> None:
        self._in_goroutines = bool(_GOROUTINE.match(line) or (self._in_goroutines and _GO_FRAME.match(line)))
        if _TRACEBACK.match(line):
            self._in_traceback = True
            return
        if self._in_traceback:
            line = _IN_EXCEPTION_GROUP.sub("", line)
        if self._in_goroutines or _STACK_FRAME.match(line) or (self._in_traceback and line[:1].isspace()):
            return
        is_crash = self._in_traceback or self._after_panic or bool(_CRASH.match(line))
        # What Python reports while it shuts down follows from the exit, and is not its cause.
        was_ignored, self._is_ignored = self._is_ignored, line.startswith("Exception ignored ")
        self._in_traceback, self._after_panic = False, bool(_RUST_PANIC.match(line))
        if not (self._is_ignored or (was_ignored and is_crash)):
            self._lines.append(_Line(line, time.monotonic(), is_crash))

    def tail(self) -> list[str]:
        return [each.text for each in self._lines][-_LINES_SHOWN:]

    def error_line(self) -> str | None:
        recent = [each for each in self._lines if each.time > time.monotonic() - _RECENT_SECONDS]
        if (place := _place_of_error(recent)) is None:
            return None
        line = recent[place].text.strip()
        if not _INTRODUCTION.search(line):
            return line
        joined = " ".join(" ".join(each.text for each in recent[place:]).split())
        return joined if len(joined) <= _LONGEST_JOINED else joined[:_LONGEST_JOINED] + "…"


def _place_of_error(lines: list[_Line]) -> int | None:
    """The last crash report, which in a chain is the innermost or the final one. Else a line that reads as an error."""

    def matching(pattern: re.Pattern[str]) -> list[int]:
        return [at for at, each in enumerate(lines) if pattern.match(each.text)]

    crashes = [at for at, each in enumerate(lines) if each.is_crash]
    named, lacking = matching(_NAMED_ERROR), matching(_LACKS_A_SETTING)
    if crashes:
        # The server outlived that crash if it went on to ask for a setting.
        return crashes[-1] if crashes[-1] in lacking else max([crashes[-1], *lacking])
    # npm starts every line of its one report alike.
    if named and lines[named[0]].text.startswith("npm "):
        return named[0]
    return max(named or lacking or matching(_SOUNDS_WRONG), default=None)
