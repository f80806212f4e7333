"""Says what decides after a change to the rules of one tool, or of one server."""

from collections.abc import Iterator

from saarthi_mcp.config.format.models import Permission
from saarthi_mcp.config.format.profiles import tool_rules
from saarthi_mcp.config.format.tool_names import is_pattern
from saarthi_mcp.host.catalog.offers import listed_tools
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection import next_steps
from saarthi_mcp.host.inspection.outcome import Outcome, Step, outcome, request
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.policy.rules import ANY_OTHER_TOOL, Decision
from saarthi_mcp.wording import listed

_ONE: dict[Permission, str] = {"allow": "runs unasked", "ask": "is asked about", "deny": "is refused"}
_MANY: dict[Permission, str] = {"allow": "run unasked", "ask": "are asked about", "deny": "are refused"}
_STILL: dict[Permission, str] = {
    "allow": "still runs unasked",
    "ask": "is still asked about",
    "deny": "is still refused",
}
_MOST_GROUPS = 3


def of_tool(host: Host, server: str, tool: str, wanted: Permission | None, profile: str | None = None) -> Outcome:
    """`wanted` is None where the user only removed a rule. `profile` is the one that was changed."""
    definition = host.definition(server)
    rules, decision = host.permissions.rules(definition, profile), _decide(host, definition, tool, profile)
    if wanted == "ask" and _waits_for_auto_approval(decision):
        stated = rules.stated(tool)
        sentence = f"{tool} is asked about only until auto-approval is on, because {stated.reason}."
        decision, outranked = stated, True
    else:
        outranked = wanted is not None and decision.permission != wanted
        verdict = (_STILL if outranked else _ONE)[decision.permission]
        sentence = f"{tool} {verdict}, because {decision.reason}."
    steps = next_steps.for_tool(rules, server, tool, decision, wanted) if wanted and outranked else []
    notes = [sentence]
    if profile is None:
        notes += _other_profiles(host, definition, [tool]) if wanted == "ask" else []
    elif profile != host.resolution.settings.profile:
        notes.append(f'That is under the profile "{profile}", which is not the active one.')
    return outcome(host, notes, steps, outranked=outranked)


def of_server(host: Host, server: str, wanted: Permission | None) -> Outcome:
    """After a change to the server's own "permission"."""
    definition = host.definition(server)
    rules, tools = host.permissions.rules(definition), _tool_names(host, definition)
    decisions = {tool: _decide(host, definition, tool, None) for tool in (*tools, ANY_OTHER_TOOL)}
    steps: list[Step] = []
    if wanted == "ask":
        # An allow that only the mode holds back is as much an exception.
        decisions |= {tool: rules.stated(tool) for tool, each in decisions.items() if _waits_for_auto_approval(each)}
    general = decisions.pop(ANY_OTHER_TOOL)
    elsewhere = (
        sorted(host.permissions.remembered_anywhere(definition) - {*rules.remembered}) if wanted == "ask" else []
    )
    if elsewhere or (wanted == "ask" and any(each.permission == "allow" for each in (*decisions.values(), general))):
        steps = [request("Ask for All Tools", "askForAllTools", server=server)]
    elif wanted not in (None, general.permission):
        steps = next_steps.for_any_tool(rules, server, general)
    exceptions = [each for each in decisions.values() if wanted == "allow" and each.permission != "allow"]
    if exceptions and not steps:
        steps = next_steps.for_any_tool(rules, server, exceptions[0]) or [next_steps.go_to_entry(server)]
    until = " once auto-approval is on" if rules.mode == "ask" else ""
    when = until if general.permission == "allow" else ""
    notes = [*_groups(server, decisions, wanted, until)] or [
        f"The tools of {server} {_MANY[general.permission]}{when}, each because {general.reason}."
    ]
    notes += _other_profiles(host, definition, tools) if wanted == "ask" else []
    in_folders = any("inside" in each and each["server"] == server for each in host.permissions.remembered())
    where = "Inside a folder or in another project" if in_folders else "In another project"
    notes += [f"{where}, your remembered answer still allows {listed(elsewhere)}."] if elsewhere else []
    if block := of_block(host, server):
        notes, steps = [block["text"], *notes], block["steps"] or steps
    return outcome(host, notes, steps, outranked=bool(steps or block))


def of_block(host: Host, server: str) -> Outcome | None:
    """Why a server does not run, whatever its rules say."""
    block = host.definition(server).block
    if block is None:
        return None
    steps = [next_steps.review_trust(server)] if block.code == "untrusted" else []
    return outcome(host, [f"{server} does not run.", block.message], steps, outranked=True)


def _tool_names(host: Host, definition: Definition) -> list[str]:
    """Those that the server lists or, until it does, those that a rule allows."""
    rules = host.permissions.rules(definition)
    named = (*definition.config.allowed_by_name, *rules.remembered, *(rules.profile_rules or ()))
    return list(listed_tools(host, definition.name) or dict.fromkeys(name for name in named if not is_pattern(name)))


def _decide(host: Host, definition: Definition, tool: str, profile: str | None) -> Decision:
    if found := listed_tools(host, definition.name).get(tool):
        return host.permissions.decide(definition, found, profile)
    return host.permissions.rules(definition, profile).decide(tool)


def _waits_for_auto_approval(decision: Decision) -> bool:
    return decision.permission == "ask" and decision.rule == "mode"


def _groups(server: str, decisions: dict[str, Decision], wanted: Permission | None, until: str) -> Iterator[str]:
    """A sentence for the tools of each rule. Those that go against the user's wish come first."""
    groups: dict[tuple[Permission, str], list[str]] = {}
    for tool, decision in decisions.items():
        groups.setdefault((decision.permission, decision.reason), []).append(tool)
    ordered = sorted(groups, key=lambda key: (key[0] == wanted, key[0] != "allow"))
    for permission, reason in ordered[:_MOST_GROUPS]:
        tools, when = groups[permission, reason], until if permission == "allow" else ""
        if len(tools) == 1:
            yield f"{tools[0]} {_ONE[permission]}{when}, because {reason}."
        else:
            subject = f"All {len(tools)} tools of {server}" if len(groups) == 1 else listed(tools)
            yield f"{subject} {_MANY[permission]}{when}, each because {reason}."
    if rest := [tool for key in ordered[_MOST_GROUPS:] for tool in groups[key]]:
        yield f"Other rules decide for {listed(rest)}."


def _other_profiles(host: Host, definition: Definition, tools: list[str]) -> list[str]:
    """An agent may be connected with a profile that is not the active one."""

    def allows(name: str) -> bool:
        named = tool_rules(host.resolution.profiles[name].get(definition.name, False)).keys() & tools
        decisions = map(host.permissions.rules(definition, name).stated, named)
        return any((each.permission, each.rule) == ("allow", "profile") for each in decisions)

    others = [
        f'"{name}"' for name in host.resolution.profiles if name != host.resolution.settings.profile and allows(name)
    ]
    return [f"An agent that uses the profile {listed(others, 'or')} still has that profile's allow."] if others else []
