"""What a profile says about one server."""

from saarthi_mcp.config.format.models import Permission
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.wire import digest


def rules_in_profile(resolution: Resolution, definition: Definition, profile: str) -> dict[str, Permission] | None:
    """None if the profile leaves the server out."""
    rules = resolution.profiles.get(profile, {}).get(definition.name, False)
    if isinstance(rules, bool):
        return {} if rules else None
    # A repository must not gain an allow by naming its server like one of the user's.
    granted = set(resolution.grants.profile_allows)
    return {
        tool: rule
        for tool, rule in rules.items()
        if rule != "allow" or not definition.location.folder or profile_key(profile, definition, tool) in granted
    }


def allowed_in_any_profile(resolution: Resolution, definition: Definition) -> set[str]:
    maps = (profile.get(definition.name) for profile in resolution.profiles.values())
    return {tool for rules in maps if isinstance(rules, dict) for tool, rule in rules.items() if rule == "allow"}


def profile_key(profile: str, definition: Definition, tool: str) -> str:
    return digest([profile, definition.identity, tool])
