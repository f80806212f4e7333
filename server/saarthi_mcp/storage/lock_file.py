"""A project's .saarthi/mcp.lock.json."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from saarthi_mcp.config.text_files import TextFile, read_text_file
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.limits import LOCK_BYTES, MEGABYTE
from saarthi_mcp.storage.paths import LOCK_FILE_NAME, project_file
from saarthi_mcp.wire import Json

_VERSION = 1
# By server, then by tool.
LockedTools = dict[str, dict[str, Json]]
TOO_LARGE = f"It is larger than the limit of {LOCK_BYTES // MEGABYTE} MB."


@dataclass(frozen=True)
class LockFile:
    path: Path
    stored: TextFile = field(default_factory=TextFile)
    servers: LockedTools = field(default_factory=dict)
    # Why it cannot be used. No tool counts as locked then.
    fault: str | None = None
    is_newer: bool = False


def lock_path(folder: Path) -> Path:
    return project_file(folder).with_name(LOCK_FILE_NAME)


def read_lock(folder: Path, previous: LockFile | None = None) -> LockFile | None:
    """None if the project has none."""
    path = lock_path(folder)
    if not os.path.lexists(path):
        return None
    try:
        stored = read_text_file(path, LOCK_BYTES)
    except SaarthiError as error:
        return LockFile(path, fault=TOO_LARGE if error.kind == "tooLarge" else error.message)
    return previous if previous and previous.stored == stored and not previous.fault else _parsed(path, stored)


def _parsed(path: Path, stored: TextFile) -> LockFile:
    document = parse(stored.text)
    if document.problems:
        first = document.problems[0]
        line = LineIndex(stored.text).position(first.start)[0] + 1
        return LockFile(path, stored, fault=f"Line {line}: {first.message}")
    match document.root and document.root.value:
        case {"version": int() as version} if version > _VERSION:
            return LockFile(path, stored, fault="A newer Saarthi wrote it. Update this one.", is_newer=True)
        case {"version": 1, "servers": dict() as servers} if all(map(_has_tools, servers.values())):
            return LockFile(path, stored, {name: each["tools"] for name, each in servers.items()})
    return LockFile(path, stored, fault="It does not have the form of a lock file.")


def _has_tools(server: object) -> bool:
    return isinstance(server, dict) and isinstance(server.get("tools"), dict)


def lock_text(servers: LockedTools) -> str:
    by_name = {name: {"tools": tools} for name, tools in servers.items()}
    return reviewable({"version": _VERSION, "servers": by_name}) + "\n"


def reviewable(value: object) -> str:
    """Sorted JSON, in which a character that a reviewer would not see is written as an escape."""
    text = json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False)
    is_selector = re.compile("[\ufe00-\ufe0e\U000e0100-\U000e01ef]").match

    def seen(found: re.Match[str]) -> str:
        return found[0] if found[0].isprintable() and not is_selector(found[0]) else json.dumps(found[0])[1:-1]

    return re.sub(r"[^\n -~]", seen, text)
