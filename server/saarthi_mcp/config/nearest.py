"""Finds the word that someone meant to type."""

import re
from collections.abc import Collection
from difflib import get_close_matches

_LONGEST_WORD = 200
_SHORTEST_WITH_SLIP = 3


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


def slips(words: Collection[str], known: Collection[str]) -> dict[str, str]:
    """By word, the known one that differs only in case, separators, or one missing, extra or swapped letter."""
    exact = {letters: each for each in known if len(letters := _letters(each)) <= _LONGEST_WORD}
    shortened = {less: exact[letters] for letters in exact for less in _less_one(letters)}
    found: dict[str, str] = {}
    for word in words:
        typed = _letters(word)[: _LONGEST_WORD + 2]
        swaps = [typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(len(typed) - 1)]
        alike = (exact[each] for each in (typed, *swaps, *_less_one(typed)) if each in exact)
        if meant := next(alike, shortened.get(typed)):
            found[word] = meant
    return found


def _less_one(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word))] if len(word) > _SHORTEST_WITH_SLIP else []


def did_you_mean(word: str, known: Collection[str]) -> str:
    found = nearest(word, known, cutoff=0.6)
    return f' Did you mean "{found}"?' if found else ""


def _letters(word: str) -> str:
    return re.sub(r"[\s_-]", "", word).lower()
