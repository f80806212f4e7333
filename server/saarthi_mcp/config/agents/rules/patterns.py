"""Agents name a tool with its server in front, and often by a pattern."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from saarthi_mcp.config.agents.rules.outer import Rule
from saarthi_mcp.config.format.models import Permission

WEAKEST_FIRST: tuple[Permission, ...] = ("allow", "ask", "deny")
_EFFECTS: dict[str, Permission] = {"allow": "allow", "True": "allow", "ask": "ask", "ask_user": "ask", "confirm": "ask"}
_WILDCARD = re.compile(r"[*?]")


def tool_in(pattern: str, prefix: str) -> str | None:
    """What a pattern for prefixed names says of the tools behind `prefix`. None if it can match none of them."""
    if pattern.startswith(prefix):
        return pattern.removeprefix(prefix) or None
    if not _WILDCARD.search(pattern) or not prefix.startswith(_WILDCARD.split(pattern)[0]):
        return None
    # Part of it may match the prefix, so it is no pattern for the tool's own name, but a condition.
    return "*" if pattern.endswith("*") and fnmatchcase(prefix, pattern) else f"({pattern})"


def matching(
    effect: Permission, pattern: str, path: Path, prefix: str, known_tool: str | None = None
) -> Iterator[Rule]:
    if tool := known_tool or tool_in(pattern, prefix):
        yield Rule(effect, setting_in(pattern, path), tool)


def effect_of(word: Any) -> Permission:
    """A word that is not known refuses."""
    return _EFFECTS.get(str(word), "deny")


def sanitized(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def setting_in(setting: str, path: Path) -> str:
    return f'"{setting}" in {path}'
