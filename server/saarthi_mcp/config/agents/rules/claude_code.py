"""Claude Code's switches and permissions, in its settings and in what it keeps for each project."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from saarthi_mcp.config.agents import places
from saarthi_mcp.config.agents.gateway_entry import command_of
from saarthi_mcp.config.agents.loose import Unconvertible, as_dict, as_list, dig, names_at
from saarthi_mcp.config.agents.rules.outer import Rule, Surroundings
from saarthi_mcp.config.agents.rules.patterns import WEAKEST_FIRST, matching, sanitized, setting_in
from saarthi_mcp.wire import Json

_PROJECT_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")


def read(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    user_files = [places.claude_code_settings(), places.claude_code_managed_settings()]
    settings = around.layers(user_files, *_PROJECT_SETTINGS)
    lists = ("disabledMcpServers", *(["disabledMcpjsonServers"] if around.path.name == ".mcp.json" else []))
    holders = list(settings)
    for path, content in around.layers(places.claude_code()):
        for folder, state in as_dict(content.get("projects")).items():
            if _is_this_project(Path(folder), around.project):
                holders.append((path, as_dict(state)))
            elif name in as_dict(content.get("mcpServers")):
                yield from _in_another_project(around, name, Path(folder), state)
    for path, content in holders:
        yield from (Rule("off", setting_in(key, path)) for key in lists if name in names_at(content, key))
        if any(_describes(each, name, entry) for each in as_list(content.get("deniedMcpServers"))):
            yield Rule("off", setting_in("deniedMcpServers", path))
    allowing = [(path, content["allowedMcpServers"]) for path, content in settings if "allowedMcpServers" in content]
    if allowing and not any(_describes(each, name, entry) for _, allowed in allowing for each in as_list(allowed)):
        yield Rule("off", setting_in("allowedMcpServers", allowing[0][0]))
    yield from _permissions(settings, name)


def _in_another_project(around: Surroundings, name: str, folder: Path, state: Any) -> Iterator[Rule]:
    if name in names_at(state, "disabledMcpServers"):
        yield Rule("elsewhere", f'"disabledMcpServers" for {folder}')
    for path in {folder / each for each in _PROJECT_SETTINGS} - {places.claude_code_settings()}:
        # A broken file over there is no reason to skip the server here.
        with suppress(Unconvertible):
            rules = _permissions([(path, around.read(path))], name)
            yield from (Rule("elsewhere", rule.origin) for rule in rules if rule.effect != "allow")


def _permissions(settings: list[tuple[Path, Json]], name: str) -> Iterator[Rule]:
    server = f"mcp__{sanitized(name)}"
    for effect in WEAKEST_FIRST:
        for path, content in settings:
            for pattern in names_at(content, "permissions", effect):
                yield from matching(effect, pattern, path, f"{server}__", "*" if pattern == server else None)


def _is_this_project(folder: Path, project: Path | None) -> bool:
    """Claude Code files a folder's choices under the root of its repository."""
    return project is not None and (folder == project or (folder in project.parents and (folder / ".git").exists()))


def _describes(listed: Any, name: str, entry: Json) -> bool:
    by_url = "url" in entry and fnmatchcase(str(entry["url"]), str(dig(listed, "serverUrl")))
    return by_url or dig(listed, "serverName") == name or dig(listed, "serverCommand") == command_of(entry)
