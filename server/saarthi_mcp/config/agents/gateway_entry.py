"""Recognises Saarthi's own gateway among an agent's servers, however it was written there."""

from itertools import pairwise
from pathlib import PureWindowsPath
from typing import Any

ENTRY_NAME = "saarthi"
_PROGRAM_NAMES = ("saarthi-mcp", "saarthi_mcp")


def command_of(entry: Any) -> list[str]:
    """The program and its arguments, in any agent's spelling. Empty for a remote server."""
    if not isinstance(entry, dict):
        return []
    program, arguments = entry.get("command", entry.get("cmd")), entry.get("args")
    if isinstance(program, dict):
        program, arguments = program.get("path"), program.get("args")
    words = [
        *(program if isinstance(program, list) else [program]),
        *(arguments if isinstance(arguments, list) else []),
    ]
    return [str(word) for word in words] if program else []


def is_gateway(entry: Any) -> bool:
    # A Windows path takes either separator.
    return any(
        PureWindowsPath(word.partition("@")[0] if word.startswith(_PROGRAM_NAMES) else word).stem.lower()
        in _PROGRAM_NAMES
        and following == "gateway"
        for word, following in pairwise(command_of(entry))
    )
