"""Finds where each agent switches a server off, or restricts its tools, outside the server's entry."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from saarthi_mcp.config.agents import places
from saarthi_mcp.config.agents.gateway_entry import command_of
from saarthi_mcp.config.agents.loose import as_dict, as_list, dig, names_at
from saarthi_mcp.config.agents.outer_rules import Rule, Surroundings, tool_in
from saarthi_mcp.wire import Json

_WEAKEST_FIRST = ("allow", "ask", "deny")
_EFFECTS: dict[str, Any] = {"allow": "allow", "True": "allow", "ask": "ask", "ask_user": "ask", "confirm": "ask"}
_GEMINI_CONDITIONS = ("argsPattern", "toolAnnotations", "subagent", "interactive")


def none(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    yield from ()


def claude_code(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    user_files = [places.claude_code_settings(), places.claude_code_managed_settings()]
    settings = around.layers(user_files, ".claude/settings.json", ".claude/settings.local.json")
    lists = ("disabledMcpServers", *(["disabledMcpjsonServers"] if around.path.name == ".mcp.json" else []))
    holders = list(settings)
    for path, content in around.layers(places.claude_code()):
        for folder, state in as_dict(content.get("projects")).items():
            if _is_this_project(Path(folder), around.project):
                holders.append((path, as_dict(state)))
            elif name in names_at(state, "disabledMcpServers") and name in as_dict(content.get("mcpServers")):
                yield Rule("elsewhere", f'"disabledMcpServers" for {folder}')
    for path, content in holders:
        yield from (Rule("off", _at(key, path)) for key in lists if name in names_at(content, key))
        if any(_describes(each, name, entry) for each in as_list(content.get("deniedMcpServers"))):
            yield Rule("off", _at("deniedMcpServers", path))
    allowing = [(path, content["allowedMcpServers"]) for path, content in settings if "allowedMcpServers" in content]
    if allowing and not any(_describes(each, name, entry) for _, allowed in allowing for each in as_list(allowed)):
        yield Rule("off", _at("allowedMcpServers", allowing[0][0]))
    server = f"mcp__{_sanitized(name)}"
    for effect in _WEAKEST_FIRST:
        for path, content in settings:
            for pattern in names_at(content, "permissions", effect):
                yield from _matching(effect, pattern, path, f"{server}__", "*" if pattern == server else None)


def _is_this_project(folder: Path, project: Path | None) -> bool:
    """Claude Code files a folder's choices under the root of its repository."""
    return project is not None and (folder == project or (folder in project.parents and (folder / ".git").exists()))


def _describes(listed: Any, name: str, entry: Json) -> bool:
    by_url = "url" in entry and fnmatchcase(str(entry["url"]), str(dig(listed, "serverUrl")))
    return by_url or dig(listed, "serverName") == name or dig(listed, "serverCommand") == command_of(entry)


def codex(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    """Codex merges the tables of one name in the user's file and the project's."""
    for path, content in around.layers(places.codex(), ".codex/config.toml"):
        other = as_dict(dig(content, "mcp_servers", name)) if path != around.path else {}
        if other.get("enabled") is False and not (entry.get("enabled") and path in places.codex()):
            yield Rule("off", _at("enabled", path))
        if "enabled_tools" in other:
            yield Rule("deny", _at("enabled_tools", path))
            yield from (Rule("allow", _at("enabled_tools", path), tool) for tool in names_at(other, "enabled_tools"))
        yield from (Rule("deny", _at("disabled_tools", path), tool) for tool in names_at(other, "disabled_tools"))


def gemini(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    folder, server = places.gemini()[0].parent, name.lower().strip()
    switches = folder / "mcp-server-enablement.json"
    if dig(around.read(switches), server, "enabled") is False:
        yield Rule("off", str(switches))
    prefix = f"mcp_{_sanitized(name)}_"
    yield from _gemini_policies(around, folder, name, prefix)
    for path, content in around.layers([places.gemini_system_settings(), *places.gemini()], ".gemini/settings.json"):
        listed = {
            key: [each.lower().strip() for each in names_at(content, "mcp", key)] for key in ("allowed", "excluded")
        }
        if server in listed["excluded"]:
            yield Rule("off", _at("mcp.excluded", path))
        if dig(content, "mcp", "allowed") is not None and server not in listed["allowed"]:
            yield Rule("off", _at("mcp.allowed", path))
        if dig(content, "admin", "mcp", "enabled") is False:
            yield Rule("off", _at("admin.mcp.enabled", path))
        for pattern in names_at(content, "tools", "exclude"):
            # A bare name counts for a tool of any server.
            bare = pattern if re.fullmatch(r"(?!mcp_|run_shell_command$)(?!.*__)[\w.-]+", pattern) else None
            yield from _matching("deny", pattern, path, prefix, bare or tool_in(pattern, f"{name}__"))


def _gemini_policies(around: Surroundings, folder: Path, name: str, prefix: str) -> Iterator[Rule]:
    for each in (*([around.project / ".gemini"] if around.project else []), folder):
        files = sorted(each.glob("policies/*.toml"))
        rules = [(path, as_dict(rule)) for path in files for rule in as_list(around.read(path).get("rule"))]
        for path, rule in sorted(rules, key=lambda pair: _gemini_rank(pair[1])):
            effect, server = _effect(rule.get("decision")), rule.get("mcpName")
            condition = "(...)" if any(key in rule for key in _GEMINI_CONDITIONS) else ""
            if server not in (None, "*", name) or "default" not in (names_at(rule, "modes") or ["default"]):
                continue
            for tool in names_at(rule, "toolName") or (["*"] if server else []):
                if found := tool if server else tool_in(tool, prefix):
                    yield Rule(effect, _at(tool, path), found + condition)


def _gemini_rank(rule: Json) -> tuple[float, int]:
    priority = rule.get("priority")
    return priority if isinstance(priority, int | float) else 0, _WEAKEST_FIRST.index(_effect(rule.get("decision")))


def opencode(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    names = ("opencode.json", "opencode.jsonc")
    layers = around.layers(places.opencode(), *names, *(f".opencode/{each}" for each in names))
    prefix = f"{_sanitized(name)}_"
    switches = [(path, dig(content, "mcp", name, "enabled")) for path, content in layers]
    for path, enabled in [each for each in switches if each[1] is not None][-1:]:
        if enabled is False and path != around.path:
            yield Rule("off", _at("enabled", path))
    yield from _opencode_permissions(layers, prefix)
    usual = next((content["default_agent"] for _, content in reversed(layers) if "default_agent" in content), "build")
    for agent in dict.fromkeys(each for _, content in layers for each in as_dict(content.get("agent"))):
        rules = _opencode_permissions([(path, dig(content, "agent", agent)) for path, content in layers], prefix)
        if agent == usual:
            yield from rules
        elif any(rule.effect != "allow" for rule in rules):
            yield Rule("elsewhere", f'the rules of opencode\'s agent "{agent}"')


def _opencode_permissions(layers: list[tuple[Path, Any]], prefix: str) -> Iterator[Rule]:
    for key in ("tools", "permission"):
        for path, content in layers:
            stated = dig(content, key)
            for pattern, action in ({"*": stated} if isinstance(stated, str) else as_dict(stated)).items():
                # An object has patterns for the input, which for a server's tool is always "*".
                if (action := action.get("*") if isinstance(action, dict) else action) is not None:
                    yield from _matching(_effect(action), pattern, path, prefix)
    for path, content in layers:
        for rule in as_list(dig(content, "permissions")):
            if dig(rule, "resource") in (None, "*"):
                yield from _matching(_effect(dig(rule, "effect")), str(dig(rule, "action")), path, prefix)


def cursor(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    for path, content in around.layers([places.cursor()[0].with_name("cli-config.json")], ".cursor/cli.json"):
        for pattern in names_at(content, "permissions", "deny"):
            if (found := re.fullmatch(r"Mcp\(([^:]*)(?::(.*))?\)", pattern)) and fnmatchcase(name, found[1]):
                yield Rule("deny", _at(pattern, path), found[2] or "*")


def zed(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    for path, content in around.layers(places.zed()):
        permissions = dig(content, "agent", "tool_permissions")
        if dig(permissions, "default") == "deny":
            yield Rule("deny", _at("tool_permissions.default", path))
        for pattern, rule in as_dict(dig(permissions, "tools")).items():
            if dig(rule, "default"):
                yield from _matching(_effect(rule["default"]), pattern, path, f"mcp:{name}:")
        for profile, settings in as_dict(dig(content, "agent", "profiles")).items():
            tools, origin = as_dict(dig(settings, "context_servers", name, "tools")), _at(f"profiles.{profile}", path)
            off = [tool for tool, enabled in tools.items() if enabled is False]
            if profile != (dig(content, "agent", "default_profile") or "write"):
                yield from [Rule("elsewhere", origin)] if off else ()
                continue
            if dig(settings, "enable_all_context_servers") is False:
                yield Rule("deny", origin)
                yield from (
                    Rule("allow", origin, tool) for tool in tools if not dig(permissions, "tools", f"mcp:{name}:{tool}")
                )
            yield from (Rule("deny", origin, tool) for tool in off)


def copilot(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    user_files = (places.copilot()[0].with_name(each) for each in ("config.json", "settings.json"))
    for path, content in around.layers(user_files, ".github/copilot/settings.json"):
        if name in names_at(content, "disabledMcpServers"):
            yield Rule("off", _at("disabledMcpServers", path))


def goose(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    path = around.path.with_name("permission.yaml")
    for effect, key in zip(_WEAKEST_FIRST, ("always_allow", "ask_before", "never_allow"), strict=True):
        for pattern in names_at(around.read(path), "user", key):
            yield from _matching(effect, pattern, path, f"{_sanitized(name.replace(' ', '')).lower()}__")


def _matching(effect: Any, pattern: str, path: Path, prefix: str, known_tool: str | None = None) -> Iterator[Rule]:
    if tool := known_tool or tool_in(pattern, prefix):
        yield Rule(effect, _at(pattern, path), tool)


def _effect(word: Any) -> Any:
    """A word that is not known refuses."""
    return _EFFECTS.get(str(word), "deny")


def _sanitized(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def _at(setting: str, path: Path) -> str:
    return f'"{setting}" in {path}'
