"""Carries a change that a TOML or YAML library made over to the user's own lines, which it may have laid out anew."""

import re
from collections import Counter
from difflib import SequenceMatcher

_LINE = re.compile(r"[^\n]*\n")


def spliced(text: str, before: str, after: str, ending: str) -> str:
    """`before` and `after` are the library's renderings of `text`, without the change and with it."""
    old, new = _LINE.findall(before), _LINE.findall(after)
    head, *own = _own_lines(_LINE.findall(text), old)
    lost = Counter(old) - Counter(new)
    lines = [head]
    for operation, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if operation == "equal":
            lines += own[start:end]
            continue
        added = new[new_start:new_end]
        if added and added[-1].isspace() and not added[0].startswith("["):
            # tomlkit puts an empty line below a new first setting, and would leave it behind.
            added.pop()
        lines += (line.replace("\n", ending) for line in added)
        removed = [at for at in range(start, end) if old[at].strip() and not _is_comment(old[at])]
        if removed and removed[0] == start and old[start].startswith("[") and lines[-1].isspace():
            # The empty line above a TOML table goes with it.
            lines.pop()
        # Both libraries take the comments and empty lines below a removed entry to be part of it.
        below = removed[-1] if removed else start - 1
        kept = (at for at in range(start, end) if (old[at] in lost if _is_comment(old[at]) else at > below))
        lines += (own[at] for at in kept)
    return "".join(lines)


def _own_lines(own: list[str], rendered: list[str]) -> list[str]:
    """The user's text that comes before the first rendered line, and then that which each rendered line stands for."""
    pieces = [""] * (len(rendered) + 1)
    matcher = SequenceMatcher(None, _without_spaces(rendered), _without_spaces(own))
    for _, start, end, own_start, own_end in matcher.get_opcodes():
        for offset, line in enumerate(own[own_start:own_end]):
            pieces[min(start + offset + 1, end)] += line
    return pieces


def _without_spaces(lines: list[str]) -> list[str]:
    return ["".join(line.split()) for line in lines]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
