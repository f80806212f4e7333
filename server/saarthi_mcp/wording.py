"""Wording that the front ends share."""

_MOST_NAMES = 4


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def listed(names: list[str], last_word: str = "and") -> str:
    """Names in a sentence. A long list ends in a count."""
    shown = names if len(names) <= _MOST_NAMES else [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"]
    return f"{', '.join(shown[:-1])} {last_word} {shown[-1]}" if len(shown) > 1 else "".join(shown)
