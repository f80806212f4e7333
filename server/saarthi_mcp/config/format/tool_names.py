"""Tool names and patterns, in which `*` stands for any text and `?` for one character."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

# A regular expression, an exception from a list, or several names in one string.
_NO_GLOB = re.compile(r"[|,\[{(\\]|^[!^]|\$$|(?:^|[_-])\.[*+]|\.\+")


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def is_other_syntax(name: str) -> bool:
    """It is meant to match several tools, in a way that Saarthi does not read."""
    return bool(_NO_GLOB.search(name))


def fits(tool: str, name: str) -> bool:
    return fnmatchcase(tool, name.replace("[", "[[]")) if is_pattern(name) else tool == name


class ToolNames:
    def __init__(self, names: Iterable[str]) -> None:
        written = dict.fromkeys(names)
        self._exact = frozenset(name for name in written if not is_pattern(name))
        # "*" comes last, as it says least about a tool.
        self.patterns = sorted(filter(is_pattern, written), key=lambda name: name == "*")

    def __bool__(self) -> bool:
        return bool(self._exact or self.patterns)

    def __contains__(self, tool: str) -> bool:
        return self.find(tool) is not None

    def find(self, tool: str) -> str | None:
        """The name or pattern that covers the tool."""
        return tool if tool in self._exact else next((each for each in self.patterns if fits(tool, each)), None)
