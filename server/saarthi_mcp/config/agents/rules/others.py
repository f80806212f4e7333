"""The agents that keep few rules outside an entry."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from saarthi_mcp.config.agents import places
from saarthi_mcp.config.agents.loose import as_dict, dig, names_at
from saarthi_mcp.config.agents.rules.outer import Rule, Surroundings
from saarthi_mcp.config.agents.rules.patterns import WEAKEST_FIRST, effect_of, matching, sanitized, setting_in
from saarthi_mcp.wire import Json


def none(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    yield from ()


def codex(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    """Codex merges the tables of one name in the user's file and the project's."""
    for path, content in around.layers(places.codex(), ".codex/config.toml"):
        other = as_dict(dig(content, "mcp_servers", name)) if path != around.path else {}
        if other.get("enabled") is False and not (entry.get("enabled") and path in places.codex()):
            yield Rule("off", setting_in("enabled", path))
        if "enabled_tools" in other:
            yield from _only(names_at(other, "enabled_tools"), "enabled_tools", path)
        yield from (
            Rule("deny", setting_in("disabled_tools", path), tool) for tool in names_at(other, "disabled_tools")
        )


def cursor(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    for path, content in around.layers([places.cursor()[0].with_name("cli-config.json")], ".cursor/cli.json"):
        for pattern in names_at(content, "permissions", "deny"):
            if (found := re.fullmatch(r"Mcp\(([^:]*)(?::(.*))?\)", pattern)) and fnmatchcase(name, found[1]):
                yield Rule("deny", setting_in(pattern, path), found[2] or "*")


def zed(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    for path, content in around.layers(places.zed()):
        permissions = dig(content, "agent", "tool_permissions")
        if dig(permissions, "default") == "deny":
            yield Rule("deny", setting_in("tool_permissions.default", path))
        for pattern, rule in as_dict(dig(permissions, "tools")).items():
            if dig(rule, "default"):
                yield from matching(effect_of(rule["default"]), pattern, path, f"mcp:{name}:")
        for profile, settings in as_dict(dig(content, "agent", "profiles")).items():
            tools, origin = (
                as_dict(dig(settings, "context_servers", name, "tools")),
                setting_in(f"profiles.{profile}", path),
            )
            off = [tool for tool, enabled in tools.items() if enabled is False]
            if profile != (dig(content, "agent", "default_profile") or "write"):
                yield from [Rule("elsewhere", origin)] if off else ()
                continue
            if dig(settings, "enable_all_context_servers") is False:
                yield from _only(list(tools), f"profiles.{profile}", path)
            yield from (Rule("deny", origin, tool) for tool in off)


def copilot(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    user_files = (places.copilot()[0].with_name(each) for each in ("config.json", "settings.json"))
    for path, content in around.layers(user_files, ".github/copilot/settings.json"):
        if name in names_at(content, "disabledMcpServers"):
            yield Rule("off", setting_in("disabledMcpServers", path))


def goose(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    path = around.path.with_name("permission.yaml")
    for effect, key in zip(WEAKEST_FIRST, ("always_allow", "ask_before", "never_allow"), strict=True):
        for pattern in names_at(around.read(path), "user", key):
            yield from matching(effect, pattern, path, f"{sanitized(name.replace(' ', '')).lower()}__")


def _only(tools: list[str], setting: str, path: Path) -> Iterator[Rule]:
    origin = setting_in(setting, path)
    yield Rule("deny", origin, layer=path)
    yield from (Rule("allow", origin, tool, layer=path) for tool in tools)
