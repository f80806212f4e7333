"""Wording that the front ends share."""

_MOST_NAMES = 4

# The name of a server that a command is given in place of an entry.
STAND_IN = "command line"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def listed(names: list[str], last_word: str = "and", most: int = _MOST_NAMES) -> str:
    """Names in a sentence. A long list ends in a count."""
    shown = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f"{', '.join(shown[:-1])} {last_word} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def newer_version(server: str, version: str) -> str:
    return f"Version {version} is out. See what it changes with: saarthi-mcp update {server}"
