"""Printing and asking. Text from files and servers can never control the terminal."""

import asyncio
import json
import os
import re
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TextIO

from saarthi_mcp import wire
from saarthi_mcp.cli.form_fields import field_prompt, read_field
from saarthi_mcp.wire import Json

_CONTROL = re.compile(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_typed_line: asyncio.Task[str] | None = None


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


class _StatusLine:
    """The terminal's last line, which gives way to anything else. It uses no escape codes: Windows may lack them."""

    def __init__(self) -> None:
        self._width = self._holds = 0

    @property
    def is_possible(self) -> bool:
        return bool(sys.stderr and sys.stderr.isatty()) and os.environ.get("TERM") != "dumb"

    @property
    def is_held(self) -> bool:
        return self._holds > 0

    def show(self, text: str) -> None:
        if not self.is_held:
            # Any other character may be two columns wide, and wrap the line.
            line = harmless(text).encode("ascii", "replace").decode()[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line.ljust(self._width)}\r", end="", file=sys.stderr, flush=True)
            self._width = len(line)

    def clear(self) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
            self._width = 0

    @contextmanager
    def held(self) -> Iterator[None]:
        self.clear()
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1


status_line = _StatusLine()


def say(text: str = "", stream: TextIO | None = None) -> None:
    status_line.clear()
    print(harmless(text), file=stream or sys.stdout, flush=True)


def warn(text: str) -> None:
    say(text, sys.stderr)


def print_json(value: Any) -> None:
    status_line.clear()
    print(json.dumps(wire.decode(wire.encode(value)), indent=2), flush=True)


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[harmless(" ".join(str(cell).split())) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells]


def indented(text: str, indent: str = "    ") -> str:
    return indent + text.replace("\n", "\n" + indent)


def interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def unbuffered_line() -> bytes:
    """A thread that is left waiting for it holds no lock when Python exits."""
    with open(0, "rb", buffering=0, closefd=False) as stdin:
        return stdin.readline()


async def read_line(read: Callable[[], str]) -> str:
    """In a thread that cannot keep the process alive, as nobody may ever answer."""
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()
    threading.Thread(target=lambda: line.set_result(read()), daemon=True).start()
    return await asyncio.wrap_future(line)


def discard_typing() -> None:
    """What was typed before a question appeared is no answer to it."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(0, termios.TCIFLUSH)


async def ask(question: str) -> str | None:
    """None at the end of input."""
    global _typed_line
    status_line.clear()
    print(harmless(question), end=" ", file=sys.stderr, flush=True)
    # A thread cannot be stopped, so one that a withdrawn question left behind reads for the next.
    if _typed_line is None or _typed_line.done():
        _typed_line = asyncio.create_task(read_line(lambda: unbuffered_line().decode(errors="replace")))
    with status_line.held():
        line = await asyncio.shield(_typed_line)
    return line.strip() if line else None


async def confirm(question: str) -> bool:
    return (await ask(f"{question} [y/N]") or "").lower() in ("y", "yes")


async def elicit(server: str, request: Json) -> Json:
    """Fills in a server's form at the terminal."""
    warn(f"{server} asks: {request.get('message', '')} {request.get('url', '')}".rstrip())
    question = "Have you opened the link?" if "url" in request else "Answer?"
    agreed = await ask(f"{question} [y, n to decline, or Enter to skip]") if interactive() else None
    if (agreed := (agreed or "").lower()) not in ("y", "yes"):
        return {"action": "decline" if agreed in ("n", "no") else "cancel"}
    if "url" in request:
        return {"action": "accept"}
    schema, content = request.get("requestedSchema", {}), {}
    for name in schema.get("properties", {}):
        if (given := await _fill_in(schema, name)) is None:
            return {"action": "cancel"}
        content |= given
    return {"action": "accept", "content": content}


async def _fill_in(schema: Json, name: str) -> Json | None:
    """Asks until the value fits. Empty if the field is left out, and None at the end of input."""
    while (typed := await ask(field_prompt(schema, name))) is not None:
        given, problem = read_field(schema, name, typed)
        if problem is None:
            return given
        warn(problem)
    return None
