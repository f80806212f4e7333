"""What a profile says about one server."""

from saarthi_mcp.config.format.models import Permission
from saarthi_mcp.config.format.profiles import only_tools, tool_rules
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.policy.rules import LimitedRules
from saarthi_mcp.wire import digest
from saarthi_mcp.wording import STAND_IN


def rules_in_profile(resolution: Resolution, definition: Definition, profile: str) -> dict[str, Permission] | None:
    """None if the profile leaves the server out."""
    # A profile chooses among the configured servers.
    is_stand_in = definition.name == STAND_IN and resolution.workspace.stand_in is not None
    written = resolution.profiles.get(profile, {}).get(definition.name, is_stand_in)
    if written is False:
        return None
    # A repository must not gain an allow by naming its server like one of the user's.
    granted = set(resolution.grants.profile_allows)
    rules: dict[str, Permission] = {
        tool: rule
        for tool, rule in tool_rules(written).items()
        if rule != "allow" or not definition.location.folder or profile_key(profile, definition, tool) in granted
    }
    only = only_tools(written)
    return rules if only is None else LimitedRules(rules, only)


def allowed_in_any_profile(resolution: Resolution, definition: Definition) -> set[str]:
    maps = (tool_rules(profile.get(definition.name, False)) for profile in resolution.profiles.values())
    return {tool for rules in maps for tool, rule in rules.items() if rule == "allow"}


def profile_key(profile: str, definition: Definition, tool: str) -> str:
    return digest([profile, definition.identity, tool])
