"""Changes to the rules of a server's tools, and to auto-approval."""

from typing import Any

from saarthi_mcp.config.format.tool_names import ToolNames, fits, is_pattern
from saarthi_mcp.host.catalog.offers import listed_tools
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing, profile_editing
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
            allowing = [
                *others,
                *(name for name in _patterns(entry) if _own_rule(entry, name).get("permission") == "allow"),
            ]
            covered = any(isinstance(name, str) and fits(tool, name) for name in allowing)
            covered = covered or entry.get("permission") == "allow" or host.resolution.settings.mode == "full"
            if rule.get("permission") != "deny":
                rule["permission"] = "ask" if covered and not always_allow else None
        if fields.get("permission") in ("allow", "ask"):
            changed |= _not_disabled(entry, tool)
        rule = {key: value for key, value in rule.items() if value is not None}
        if rule != _own_rule(entry, tool):
            changed["tools"] = with_value(tools, (tool,), rule or None) or None
        return changed

    editing.update_server_with(host, server, change)
    if always_allow is False:
        host.permissions.revoke_for(host.definition(server), tool)
    if (always_allow or fields.get("permission") == "allow") and (found := listed_tools(host, server).get(tool)):
        host.permissions.accept(host.definition(server), [found])


@writes
def enable_tool(host: Host, server: str, tool: str) -> None:
    """Lifts what "disabledTools" and "enabledTools" say against it."""

    def change(entry: Json) -> Json:
        changed, enabled = _not_disabled(entry, tool), _names(entry, "enabledTools")
        return (
            changed | {"enabledTools": [*enabled, tool]}
            if enabled and tool not in ToolNames(map(str, enabled))
            else changed
        )

    editing.update_server_with(host, server, change)


@reads_afresh
@writes
def ask_for_all_tools(host: Host, server: str) -> None:
    """Removes every allow that outranks the server's "ask". Denies stay."""

    def change(entry: Json) -> Json:
        changed: Json = {"alwaysAllow": None}
        if entry.get("permission") != "deny":
            changed["permission"] = "ask"
        tools = entry["tools"] if isinstance(entry.get("tools"), dict) else {}
        for tool in [name for name in tools if _own_rule(entry, name).get("permission") == "allow"]:
            tools = with_value(tools, (tool,), with_value(tools[tool], ("permission",), None) or None)
            changed["tools"] = tools or None
        return changed

    editing.update_server_with(host, server, change)
    definition = host.definition(server)
    rules = host.permissions.rules(definition)
    host.permissions.revoke_all(definition)
    allowed = [tool for tool, rule in (rules.profile_rules or {}).items() if rule == "allow"]
    if allowed and rules.profile is not None:
        asks: editing.NewValues = {("profiles", rules.profile, server, tool): "ask" for tool in allowed}
        editing.edit_file(host, editing.location_for(host, "global"), lambda _: asks)


@reads_afresh
def set_auto_approval(host: Host, *, on: bool) -> None:
    """Every mode but "ask" has it on. It never ends "read-only", as that would let refused tools run."""
    mode = host.resolution.own_settings.mode
    if mode != "read-only" and on != (mode != "ask"):
        editing.update_settings(host, {"mode": "auto" if on else "ask"})


def _not_disabled(entry: Json, tool: str) -> Json:
    names = _names(entry, "disabledTools")
    return {"disabledTools": [name for name in names if name != tool] or None} if tool in names else {}


def _names(entry: Json, key: str) -> list[Any]:
    return entry[key] if isinstance(entry.get(key), list) else []


def _patterns(entry: Json) -> list[str]:
    return list(filter(is_pattern, entry["tools"])) if isinstance(entry.get("tools"), dict) else []


def _own_rule(entry: Json, tool: str) -> Json:
    rule = entry["tools"].get(tool) if isinstance(entry.get("tools"), dict) else None
    return rule if isinstance(rule, dict) else {}


# Released from this module.
save_profile = profile_editing.save_profile
set_profile_rule = profile_editing.set_profile_rule
