"""opencode's `tools` and `permission`, for all of its agents and for each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from saarthi_mcp.config.agents import places
from saarthi_mcp.config.agents.loose import as_dict, as_list, dig
from saarthi_mcp.config.agents.rules.outer import Rule, Surroundings
from saarthi_mcp.config.agents.rules.patterns import effect_of, matching, sanitized, setting_in
from saarthi_mcp.wire import Json


def read(around: Surroundings, name: str, entry: Json) -> Iterator[Rule]:
    names = ("opencode.json", "opencode.jsonc")
    layers = around.layers(places.opencode(), *names, *(f".opencode/{each}" for each in names))
    prefix = f"{sanitized(name)}_"
    switches = [(path, dig(content, "mcp", name, "enabled")) for path, content in layers]
    for path, enabled in [each for each in switches if each[1] is not None][-1:]:
        if enabled is False and path != around.path:
            yield Rule("off", setting_in("enabled", path))
    yield from _permissions(layers, prefix)
    usual = next((content["default_agent"] for _, content in reversed(layers) if "default_agent" in content), "build")
    for agent in dict.fromkeys(each for _, content in layers for each in as_dict(content.get("agent"))):
        rules = _permissions([(path, dig(content, "agent", agent)) for path, content in layers], prefix)
        if agent == usual:
            yield from rules
        elif any(rule.effect != "allow" for rule in rules):
            yield Rule("elsewhere", f'the rules of opencode\'s agent "{agent}"')


def _permissions(layers: list[tuple[Path, Any]], prefix: str) -> Iterator[Rule]:
    for path, content in layers:
        for pattern, action in _actions(content):
            yield from (rule._replace(layer=path) for rule in matching(effect_of(action), pattern, path, prefix))


def _actions(content: Any) -> Iterator[tuple[str, Any]]:
    stated = dig(content, "permission")
    permission = {"*": stated} if isinstance(stated, str) else as_dict(stated)
    for pattern, action in (as_dict(dig(content, "tools")) | permission).items():
        # An object has patterns for the input, which for a server's tool is always "*".
        if (action := action.get("*") if isinstance(action, dict) else action) is not None:
            yield pattern, action
    for rule in as_list(dig(content, "permissions")):
        if dig(rule, "resource") in (None, "*"):
            yield str(dig(rule, "action")), dig(rule, "effect")
