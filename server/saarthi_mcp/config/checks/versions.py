"""A project's entry that runs whichever version is newest."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.problems import Fix, Problem, problem
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.config.values.packages import Unpinned, unpinned_package
from saarthi_mcp.errors import SaarthiError


def unpinned_in(entry: Entry, folder: Path) -> Unpinned | None:
    package = entry.config and unpinned_package(entry.config)
    if package and entry.config and not entry.config.args[package.position].endswith("@latest"):
        return None if package.registry == "npm" and _is_dependency(package.name, folder) else package
    return package


def version_hints(entry: Entry, folder: Path) -> Iterator[Problem]:
    if package := unpinned_in(entry, folder):
        message = f"Each colleague gets whichever version is newest, unreviewed. Name one: {package.start}VERSION"
        fix = None if package.has_own_source else Fix("Pin the latest version", action="pinVersion", subject=entry.name)
        yield problem("unpinned", entry.at("args", package.position), message, fix)


def _is_dependency(name: str, folder: Path) -> bool:
    """npx then runs the project's own copy."""
    with suppress(SaarthiError, ValueError, AttributeError, TypeError):
        package = json.loads(read_text_file(folder / "package.json").text)
        return any(name in package.get(key, ()) for key in ("dependencies", "devDependencies"))
    return False
