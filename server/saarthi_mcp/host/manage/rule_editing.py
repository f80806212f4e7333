"""Changes to one tool's rules, and to profiles."""

from typing import Any

from saarthi_mcp.config.format.models import Permission, Profile
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog.offers import catalogs
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.reloading import reads_afresh, writes
from saarthi_mcp.jsonc.edits import with_value
from saarthi_mcp.wire import Json


@writes
def update_tool(host: Host, server: str, tool: str, fields: Json, always_allow: bool | None) -> None:
    """Allowing a tool also accepts its current description and schema."""

    def change(entry: Json) -> Json:
        tools, rule = entry.get("tools"), _own_rule(entry, tool) | fields
        changed: Json = {}
        if always_allow is not None:
            others = [name for name in _names(entry, "alwaysAllow") if name != tool]
            listed = tool in _names(entry, "alwaysAllow")
            if listed != always_allow:
                changed["alwaysAllow"] = [*others, tool] if always_allow else others or None
            covered = "*" in others or entry.get("permission") == "allow" or host.resolution.settings.mode == "full"
            if rule.get("permission") != "deny":
                rule["permission"] = "ask" if covered and not always_allow else None
        if fields.get("permission") in ("allow", "ask") and tool in _names(entry, "disabledTools"):
            changed["disabledTools"] = [name for name in entry["disabledTools"] if name != tool] or None
        rule = {key: value for key, value in rule.items() if value is not None}
        if rule != _own_rule(entry, tool):
            changed["tools"] = with_value(tools, (tool,), rule or None) or None
        return changed

    editing.update_server_with(host, server, change)
    if always_allow is False:
        host.permissions.revoke_for(host.definition(server), tool)
    if always_allow or fields.get("permission") == "allow":
        _accept(host, server, tool)


@reads_afresh
@writes
def save_profile(host: Host, name: str, servers: Profile | None) -> None:
    """None removes the profile. An allow that this adds reaches the project entry that now has that name."""
    before = host.resolution.profiles.get(name, {})
    if servers is None and name == host.resolution.settings.profile:
        raise SaarthiError("conflict", f'"{name}" is the active profile. Switch to another, or to none, first.')
    editing.edit_file(host, editing.location_for(host, "global"), lambda _: {("profiles", name): servers})
    for server, rules in (servers or {}).items():
        if isinstance(rules, dict) and server in host.definitions:
            new = _allowed_tools(rules) - _allowed_tools(before.get(server))
            host.permissions.allow_in_profile(name, host.definitions[server], new)


@writes
def set_profile_rule(host: Host, name: str, server: str, tool: str, permission: Permission | None) -> None:
    definition = host.definition(server)
    editing.edit_file(
        host, editing.location_for(host, "global"), lambda _: {("profiles", name, server, tool): permission}
    )
    if permission == "allow":
        host.permissions.allow_in_profile(name, definition, [tool])
        _accept(host, server, tool)


def _allowed_tools(rules: object) -> set[str]:
    return {tool for tool, rule in rules.items() if rule == "allow"} if isinstance(rules, dict) else set()


def _accept(host: Host, server: str, tool: str) -> None:
    for definition, catalog in catalogs(host, server):
        if tool in catalog.tools:
            host.permissions.accept(definition, [catalog.tools[tool]])


def _names(entry: Json, key: str) -> list[Any]:
    return entry[key] if isinstance(entry.get(key), list) else []


def _own_rule(entry: Json, tool: str) -> Json:
    rule = entry["tools"].get(tool) if isinstance(entry.get("tools"), dict) else None
    return rule if isinstance(rule, dict) else {}
