"""What in an agent's own settings still stands between it and the gateway."""

from saarthi_mcp.config.agents.loose import Unconvertible
from saarthi_mcp.config.agents.rules.outer import Rule, Surroundings
from saarthi_mcp.config.agents.steps import members_at
from saarthi_mcp.host.connecting.drafts import Draft


def why_switched_off(draft: Draft, name: str) -> str | None:
    origins = (rule.origin for rule in _rules(draft, name) if rule.effect in ("off", "deny"))
    return next((f"It is switched off in {draft.place.agent.name} by {origin}." for origin in origins), None)


def why_it_asks(draft: Draft, name: str) -> str | None:
    origins = (rule.origin for rule in _rules(draft, name) if rule.effect == "ask")
    return next(
        (f"{draft.place.agent.name} asks about each call as well, because of {each}." for each in origins), None
    )


def why_it_never_asks(draft: Draft, name: str) -> str | None:
    rules = _rules(draft, name)
    if not rules or any(rule.effect != "allow" for rule in rules):
        return None
    return f"{draft.place.agent.name} allows every call, because of {rules[0].origin}."


def _rules(draft: Draft, name: str) -> list[Rule]:
    """Those for the whole gateway that no later one lifts, as the agent would read them in this project."""
    place, content = draft.place, draft.main.value
    around = Surroundings(place.file, content, place.project or draft.host.workspace.first_folder, draft.contents())
    try:
        rules = list(place.agent.dialect.rules(around, name, members_at(content, place.entry_path(name))))
    except Unconvertible:
        return []
    last = {rule.layer: rule for rule in rules if rule.tool == "*" and rule.effect in ("allow", "ask", "deny")}
    return [*(rule for rule in rules if rule.effect == "off"), *last.values()]
