"""Rewrites the strings of an entry that is not in a file yet."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from saarthi_mcp.config.entry import LAUNCH_FIELDS
from saarthi_mcp.config.values.secret_spotting import flag_name
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.wire import Json

# Takes a string's path, its key or the flag before it, and its text.
Rewrite = Callable[[JsonPath, str, str], str]

_WITH_VARIABLES = (*LAUNCH_FIELDS, "serverUrl", "transport", "roots", "watchPaths")


def rewrite_values(config: Json, rewrite: Rewrite) -> Json:
    """Only where variables work. What the function leaves as it is keeps its type."""

    def visit(value: Any, path: JsonPath, label: str) -> Any:
        if isinstance(value, dict):
            return {key: visit(item, (*path, key), key) for key, item in value.items()}
        if isinstance(value, list):
            labels = [_label(before, item) for before, item in pairwise(["", *value])]
            return [visit(item, (*path, index), labels[index]) for index, item in enumerate(value)]
        is_default = path[0] == "tools" and path[2:3] == ("arguments",)
        # A password may be written as a number.
        is_text = isinstance(value, str) or (type(value) is int and path[0] in ("args", "env", "headers"))
        if not is_text or not (is_default or path[0] in _WITH_VARIABLES):
            return value
        new = rewrite(path, label, str(value))
        return value if new == str(value) else new

    return visit(config, (), "")


def _label(before: Any, item: Any) -> str:
    """A flag that follows a flag is not its value."""
    return "" if str(item).startswith("--") else flag_name(before)
