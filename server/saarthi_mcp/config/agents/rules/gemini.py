"""Gemini CLI's lists of servers and tools, its enablement file and its policies."""

import re
from collections.abc import Iterator
from pathlib import Path

from saarthi_mcp.config.agents import places
from saarthi_mcp.config.agents.loose import as_dict, as_list, dig, names_at
from saarthi_mcp.config.agents.rules.outer import Rule, Surroundings
from saarthi_mcp.config.agents.rules.patterns import WEAKEST_FIRST, effect_of, matching, sanitized, setting_in, tool_in
from saarthi_mcp.wire import Json

_GEMINI_CONDITIONS = ("argsPattern", "toolAnnotations", "subagent", "interactive")


def read(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    folder, server = places.gemini()[0].parent, name.lower().strip()
    switches = folder / "mcp-server-enablement.json"
    if dig(around.read(switches), server, "enabled") is False:
        yield Rule("off", str(switches))
    prefix = f"mcp_{sanitized(name)}_"
    yield from _policies(around, folder, name, prefix)
    for path, content in around.layers([places.gemini_system_settings(), *places.gemini()], ".gemini/settings.json"):
        listed = {
            key: [each.lower().strip() for each in names_at(content, "mcp", key)] for key in ("allowed", "excluded")
        }
        if server in listed["excluded"]:
            yield Rule("off", setting_in("mcp.excluded", path))
        if dig(content, "mcp", "allowed") is not None and server not in listed["allowed"]:
            yield Rule("off", setting_in("mcp.allowed", path))
        if dig(content, "admin", "mcp", "enabled") is False:
            yield Rule("off", setting_in("admin.mcp.enabled", path))
        for pattern in names_at(content, "tools", "exclude"):
            # A bare name counts for a tool of any server.
            bare = pattern if re.fullmatch(r"(?!mcp_|run_shell_command$)(?!.*__)[\w.-]+", pattern) else None
            yield from matching("deny", pattern, path, prefix, bare or tool_in(pattern, f"{name}__"))


def _policies(around: Surroundings, folder: Path, name: str, prefix: str) -> Iterator[Rule]:
    for each in (*([around.project / ".gemini"] if around.project else []), folder):
        files = sorted(each.glob("policies/*.toml"))
        rules = [(path, as_dict(rule)) for path in files for rule in as_list(around.read(path).get("rule"))]
        for path, rule in sorted(rules, key=lambda pair: _rank(pair[1])):
            effect, server = effect_of(rule.get("decision")), rule.get("mcpName")
            condition = "(...)" if any(key in rule for key in _GEMINI_CONDITIONS) else ""
            if server not in (None, "*", name) or "default" not in (names_at(rule, "modes") or ["default"]):
                continue
            for tool in names_at(rule, "toolName") or (["*"] if server else []):
                if found := tool if server else tool_in(tool, prefix):
                    yield Rule(effect, setting_in(tool, path), found + condition, layer=each)


def _rank(rule: Json) -> tuple[float, int]:
    priority = rule.get("priority")
    return priority if isinstance(priority, int | float) else 0, WEAKEST_FIRST.index(effect_of(rule.get("decision")))
