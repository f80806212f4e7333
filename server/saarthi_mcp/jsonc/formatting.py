"""Lays a whole document out as `edits` lays out a new value. Only the white space between tokens changes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from saarthi_mcp.jsonc.lines import line_ending
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import Edit

BYTE_ORDER_MARK = "\ufeff"
# Enough for a text that is known to parse.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\r\n]*|/\*.*?\*/|[{}\[\]:,]|[\w.+-]+', re.DOTALL)
_LINE_END = re.compile(r"\r\n|\r|\n")
# No position lies within a CRLF.
_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)
# As in `edits`.
_LONGEST_INLINE_LIST = 80
_OPENERS, _CLOSERS = ("{", "["), ("}", "]")


class _Token(NamedTuple):
    # Empty for the start and the end of the file.
    source: str
    start: int
    # The white space before it.
    gap: str

    @property
    def is_comment(self) -> bool:
        return self.source.startswith("/")


class _Break(NamedTuple):
    lines: int
    depth: int


def format_document(text: str, step: str, *, final_newline: bool = False) -> list[Edit]:
    """`step` is one level of indent. A text with a syntax error gets no edits, as its structure is a guess."""
    if parse(text.removeprefix(BYTE_ORDER_MARK)).problems:
        return []
    tokens, newline = _tokens(text), line_ending(text)
    edits: list[Edit] = []
    for token, layout in zip(tokens[1:], _layouts(tokens, final_newline), strict=True):
        if isinstance(layout, _Break):
            own_ends = _LINE_END.findall(token.gap)
            layout = (own_ends[0] if own_ends else newline) * layout.lines + step * layout.depth
        if layout != token.gap:
            edits.append(_smallest_edit(token, layout))
    return edits


def _tokens(text: str) -> list[_Token]:
    end = len(BYTE_ORDER_MARK) if text.startswith(BYTE_ORDER_MARK) else 0
    tokens = [_Token("", end, "")]
    for match in _TOKEN.finditer(text):
        tokens.append(_Token(match[0], match.start(), text[end : match.start()]))
        end = match.end()
    return [*tokens, _Token("", len(text), text[end:])]


def _layouts(tokens: Sequence[_Token], final_newline: bool) -> Iterator[str | _Break]:
    """What belongs before each token but the first."""
    depth = inline_until = 0
    for first, last in pairwise(index for index, token in enumerate(tokens) if not token.is_comment):
        run = tokens[first : last + 1]
        if first >= inline_until and run[0].source in _OPENERS:
            inline_until = _inline_end(tokens, first)
            depth += not inline_until
        if first < inline_until:
            yield from (_space(*pair) for pair in pairwise(run))
        else:
            yield from _spread(run, depth, final_newline)
            depth -= run[-1].source in _CLOSERS


def _inline_end(tokens: Sequence[_Token], opener: int) -> int:
    """The index of the closer if this is a short list or an empty object, on one line. Otherwise 0."""
    width = depth = 1
    for index in range(opener + 1, len(tokens)):
        token = tokens[index]
        width += len(_space(tokens[index - 1], token) + token.source)
        depth += (token.source in _OPENERS) - (token.source in _CLOSERS)
        is_member = tokens[opener].source == "{" and token.source == ":"
        if is_member or width > _LONGEST_INLINE_LIST or _LINE_END.search(token.gap + token.source):
            break
        if not depth:
            return index
    return 0


def _spread(run: Sequence[_Token], depth: int, final_newline: bool) -> Iterator[str | _Break]:
    """`run` is two neighbouring tokens with the comments between them. A comment stays on the line that it shares."""
    first, last = run[0], run[-1]
    breaks = [min(2, len(_LINE_END.findall(token.gap))) for token in run[1:]]
    starts_item = first.source in (*_OPENERS, ",")
    if first.source in _OPENERS:
        breaks[0] = min(1, breaks[0])
    if last.source in _CLOSERS:
        breaks[-1] = 1
    elif not last.source:
        breaks[-1] = int(final_newline or breaks[-1] > 0)
    elif starts_item and not any(breaks):
        breaks[0] = 1
    elif not starts_item and len(run) == 2:
        breaks[0] = 0
    if not first.source:
        breaks[0] = 0
    for (before, token), lines in zip(pairwise(run), breaks, strict=True):
        if lines:
            yield _Break(lines, depth - (token.source in _CLOSERS))
        else:
            yield " " if before.source in _OPENERS else _space(before, token)


def _space(before: _Token, token: _Token) -> str:
    """Between two tokens on one line."""
    return "" if before.source in ("", *_OPENERS) or token.source in ("", ",", ":", *_CLOSERS) else " "


def _smallest_edit(token: _Token, gap: str) -> Edit:
    """Leaves out what both gaps start and end with, so that the cursor and the marks on other lines stay put."""
    old, new = _CHARACTER.findall(token.gap), _CHARACTER.findall(gap)
    start, end = token.start - len(token.gap), token.start
    while old and new and old[-1] == new[-1]:
        end -= len(old.pop())
        new.pop()
    while old and new and old[0] == new[0]:
        start += len(old.pop(0))
        del new[0]
    return Edit(start, end, "".join(new))
