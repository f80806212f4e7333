"""Reads an agent's JSON, TOML or YAML, as its file name says."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import Document
from saarthi_mcp.limits import CONFIG_BYTES
from saarthi_mcp.wire import Json

# Claude Code keeps its history in the same file as its servers.
LARGEST_FILE = 8 * CONFIG_BYTES
_MOST_YAML_VALUES = 100_000
_MOST_YAML_LEVELS = 32


def is_toml(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def load(path: Path, text: str) -> Json:
    """The file's value as plain JSON data. An empty file is an empty object."""
    if is_toml(path):
        value = _as_json(_toml_document(text).unwrap(), iter(range(len(text) + 1)), 0)
    elif is_yaml(path):
        value = _as_json(_yaml_document(text), iter(range(_MOST_YAML_VALUES)), 0)
    else:
        root = _json_document(text).root
        value = root.value if root else None
    if not isinstance(value, dict | None):
        raise SaarthiError("invalidConfig", "It does not hold an object with named settings.")
    return value or {}


def _json_document(text: str) -> Document:
    document = parse(text)
    for fault in document.problems[:1]:
        raise SaarthiError("invalidConfig", f"Line {LineIndex(text).position(fault.start)[0] + 1}: {fault.message}")
    return document


def _toml_document(text: str) -> Any:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        return tomlkit.parse(text)
    except (TOMLKitError, RecursionError) as error:
        raise SaarthiError("invalidConfig", f"The TOML cannot be read: {error}") from error


def _yaml_document(text: str) -> Any:
    from ruamel.yaml import YAML, YAMLError

    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, RecursionError, ValueError) as error:
        raise SaarthiError("invalidConfig", f"The YAML cannot be read: {error}") from error


def _as_json(value: Any, budget: Iterator[int], depth: int) -> Any:
    """TOML and YAML have dates, and YAML has aliases that can repeat without end."""
    if next(budget, None) is None or depth > _MOST_YAML_LEVELS:
        limits = f"{_MOST_YAML_VALUES:,} values or {_MOST_YAML_LEVELS} levels"
        raise SaarthiError("tooLarge", f"The file expands past the limit of {limits}.")
    if isinstance(value, dict):
        return {str(key): _as_json(item, budget, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item, budget, depth + 1) for item in value]
    return value if value is None or isinstance(value, int | float) else str(value)
