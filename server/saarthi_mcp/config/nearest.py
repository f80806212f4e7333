"""Finds the word that someone meant to type."""

import re
from collections.abc import Collection
from difflib import get_close_matches

_LONGEST_WORD = 200


def nearest(word: str, known: Collection[str], cutoff: float = 0.8) -> str | None:
    """Case and separators do not count, and neither do swapped letters."""
    if len(word) > _LONGEST_WORD:
        return None
    by_letters = {_letters(each): each for each in known}
    typed = _letters(word)
    if typed in by_letters:
        return by_letters[typed]
    swapped = [each for each in by_letters if len(each) == len(typed) and sorted(each) == sorted(typed)]
    found = swapped or get_close_matches(typed, by_letters, n=1, cutoff=cutoff)
    return by_letters[found[0]] if found else None


def did_you_mean(word: str, known: Collection[str]) -> str:
    found = nearest(word, known, cutoff=0.6)
    return f' Did you mean "{found}"?' if found else ""


def _letters(word: str) -> str:
    return re.sub(r"[\s_-]", "", word).lower()
