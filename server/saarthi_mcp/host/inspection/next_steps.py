"""The step that lifts the rule which stands between a tool and what the user wanted for it."""

from saarthi_mcp.config.format.models import Permission
from saarthi_mcp.host.inspection.outcome import ReviewStep, Step, request
from saarthi_mcp.policy.rules import Decision, ServerRules


def turn_on_auto_approval() -> Step:
    return request("Turn On Auto-Approval", "setAutoApproval", on=True)


def review_trust(server: str) -> ReviewStep:
    return {"label": "Review and Trust", "review": "trust", "server": server}


def go_to_entry(server: str) -> ReviewStep:
    return {"label": "Go to Entry", "review": "entry", "server": server}


def for_tool(rules: ServerRules, server: str, tool: str, decision: Decision, wanted: Permission) -> list[Step]:
    if decision.written_as:
        # Only the user knows which name was meant. The file's diagnostic has the fix.
        return [] if decision.rule == "profile" else [go_to_entry(server)]
    if decision.pattern and decision.permission == "deny":
        return [go_to_entry(server)]
    if decision.rule == "profile" and rules.profile is not None:
        return [_in_profile(rules, server, tool, wanted)]
    if decision.rule in ("disabledTools", "enabledTools"):
        return [request("Enable the Tool", "enableTool", server=server, tool=tool, wanted=wanted)]
    if decision.rule == "toolPermission":
        label = f'Set It to "{wanted}"'
        return [request(label, "updateTool", server=server, tool=tool, set={"permission": wanted})]
    if decision.rule == "permission" and decision.permission == "deny":
        return [request('Set the Server to "ask"', "updateServer", server=server, set={"permission": "ask"})]
    return for_any_tool(rules, server, decision)


def for_any_tool(rules: ServerRules, server: str, decision: Decision) -> list[Step]:
    """For what stands in the way of all of a server's tools alike."""
    if decision.rule == "pendingTrust":
        return [review_trust(server)]
    if decision.rule == "profile" and rules.profile_rules is None:
        return [request("Add the Server to the Profile", "addToProfile", name=rules.profile, server=server)]
    mode = "read-only" if decision.permission == "deny" else rules.mode
    if decision.rule != "mode" or mode in rules.project_modes:
        return []
    if mode == "ask":
        return [turn_on_auto_approval()]
    if mode == "read-only":
        return [request("End Read-Only Mode", "updateSettings", set={"mode": "auto"})]
    return []


def _in_profile(rules: ServerRules, server: str, tool: str, wanted: Permission) -> Step:
    subject = {"name": rules.profile, "server": server, "tool": tool}
    if rules.profile_leaves_out(tool):
        return request("Add the Tool to the Profile", "addToProfile", **subject, wanted=wanted)
    return request(f'Set It to "{wanted}" in the Profile', "setProfileRule", **subject, permission=wanted)
