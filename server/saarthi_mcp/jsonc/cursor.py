"""Where in a document the cursor is, also while the text around it is half typed."""

from contextlib import suppress
from dataclasses import dataclass

from saarthi_mcp.jsonc.scanner import GiveUp, Scanner
from saarthi_mcp.jsonc.tree import JsonPath

_TEXT_KINDS = ("string", "scalar", "word")


@dataclass(frozen=True)
class Cursor:
    # The path of the value here or, on a key, of the object that has it.
    path: JsonPath
    on_key: bool
    # The token under the cursor. Empty between tokens.
    start: int
    end: int
    word: str
    # The kind of the token after it.
    next_kind: str


def locate(text: str, offset: int) -> Cursor:
    scanner = Scanner(text)
    # Per open container: the current index, the current key, or None where a key is due.
    steps: list[str | int | None] = []
    key: str | None = None
    span, word = (offset, offset), ""
    with suppress(GiveUp):
        scanner.advance()
        while scanner.kind != "end" and scanner.start <= offset:
            kind = scanner.kind
            if kind in _TEXT_KINDS and offset <= scanner.end:
                span, word = (scanner.start, scanner.end), str(scanner.value)
                scanner.advance()
                break
            if scanner.start == offset:
                break
            if kind in _TEXT_KINDS:
                key = str(scanner.value)
            elif kind in "{[":
                steps.append(None if kind == "{" else 0)
            elif steps and kind in "}]":
                steps.pop()
            elif steps and isinstance(last := steps[-1], int):
                steps[-1] = last + (kind == ",")
            elif steps:
                steps[-1] = key if kind == ":" else None
            scanner.advance()
    path = tuple("" if step is None else step for step in steps)
    on_key = bool(steps) and steps[-1] is None
    return Cursor(path[:-1] if on_key else path, on_key, *span, word, scanner.kind)
