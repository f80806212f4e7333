"""Between offsets and the line and column positions that editors use."""

import re
from bisect import bisect_right

_LINE_END = re.compile(r"\r\n|\r|\n")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class LineIndex:
    """Columns count UTF-16 code units, which every LSP client supports."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = [0, *(match.end() for match in _LINE_END.finditer(text))]
        self._wide = [] if text.isascii() else [match.start() for match in _ASTRAL.finditer(text)]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        start = self._starts[line]
        return line, offset - start + bisect_right(self._wide, offset - 1) - bisect_right(self._wide, start - 1)

    def offset(self, line: int, column: int) -> int:
        if line >= len(self._starts):
            return len(self._text)
        before = self._text[slice(*self.span(line))].encode("utf-16-le", "surrogatepass")[: 2 * column]
        return self._starts[line] + len(before.decode("utf-16-le", "surrogatepass"))

    def span(self, line: int) -> tuple[int, int]:
        """The start and end of a line, without its line break."""
        if line + 1 == len(self._starts):
            return self._starts[line], len(self._text)
        following = self._starts[line + 1]
        return self._starts[line], following - (2 if self._text.endswith("\r\n", 0, following) else 1)


def indent_before(text: str, offset: int) -> str | None:
    """The indent of the line, if `offset` is the first thing on it."""
    start = offset
    while start and text[start - 1] in " \t":
        start -= 1
    return text[start:offset] if start == 0 or text[start - 1] in "\r\n" else None


def line_ending(text: str) -> str:
    found = _LINE_END.search(text)
    return found.group() if found else "\n"
