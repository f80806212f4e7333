"""Finds the package that an entry downloads and runs, where it names no version."""

import re
from typing import Literal, NamedTuple

from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.values.commands import program_name

Registry = Literal["npm", "pypi"]
_RUNNERS: dict[tuple[str, ...], Registry] = {
    ("npx",): "npm",
    ("bunx",): "npm",
    ("pnpx",): "npm",
    ("pnpm", "dlx"): "npm",
    ("yarn", "dlx"): "npm",
    ("uvx",): "pypi",
    ("uv", "tool", "run"): "pypi",
}
_PACKAGE_FLAGS = {"npm": ("-p", "--package"), "pypi": ("--from",)}
_OTHER_SOURCES = ("--registry", "--index", "--index-url", "--default-index", "--extra-index-url", "-i")
_TAKE_A_VALUE = (*_OTHER_SOURCES, "--with", "-w", "--python", "-p", "--cache", "--directory", "--prefix", "--env-file")
_KNOWN_SWITCHES = re.compile(r"-[yq]|--(?:yes|quiet|silent|bun|isolated|refresh|native-tls|prefer-\w+|no-[\w-]+)")
_UNPINNED = re.compile(r"(?P<name>(?:@\w[\w.-]*/)?\w[\w.-]*)(?P<extras>\[[\w,-]+\])?(?:@latest)?", re.ASCII)
_FILE = re.compile(r"\.(?:tgz|gz|whl|zip)$")


class Unpinned(NamedTuple):
    registry: Registry
    name: str
    # Its place in "args".
    position: int
    # That argument, as far as the version that it lacks.
    start: str
    # The entry names an index of its own, which may have other versions.
    has_own_source: bool


def unpinned_package(config: ServerConfig) -> Unpinned | None:
    words = [program_name(config.command or ""), *config.args]
    first = 2 if [each.lower() for each in words[:2]] == ["cmd", "/c"] else 0
    runner = next((each for each in _RUNNERS if tuple(words[first : first + len(each)]) == each), None)
    if runner is None or config.transport != "stdio":
        return None
    registry, position, has_own_source = _RUNNERS[runner], first + len(runner) - 1, False
    while position < len(config.args):
        word = config.args[position]
        flag, equals, value = word.partition("=")
        if not word.startswith("-"):
            return _unpinned(registry, word, position, "", "@", has_own_source)
        if flag in _PACKAGE_FLAGS[registry]:
            place, before = (position, f"{flag}=") if equals else (position + 1, "")
            written = value if equals else "".join(config.args[place : place + 1])
            return _unpinned(registry, written, place, before, "==" if registry == "pypi" else "@", has_own_source)
        # The word after an unknown flag may be its value.
        if not (equals or flag in _TAKE_A_VALUE or _KNOWN_SWITCHES.fullmatch(flag)):
            return None
        has_own_source |= flag in _OTHER_SOURCES
        position += 2 if flag in _TAKE_A_VALUE and not equals else 1
    return None


def _unpinned(
    registry: Registry, word: str, position: int, before: str, sign: str, own_source: bool
) -> Unpinned | None:
    if not (found := _UNPINNED.fullmatch(word)) or _FILE.search(word):
        return None
    return Unpinned(
        registry, found["name"], position, f"{before}{found['name']}{found['extras'] or ''}{sign}", own_source
    )
