"""Reads values from files that no model has checked."""

from typing import Any

from saarthi_mcp.wire import Json


class Unconvertible(Exception):
    """The entry would not mean the same in Saarthi. The message says why."""


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def as_dict(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = as_dict(value).get(key)
    return value


def names_at(value: Any, *keys: str) -> list[str]:
    return [str(each) for each in as_list(dig(value, *keys))]
