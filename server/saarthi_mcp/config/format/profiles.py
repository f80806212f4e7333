"""What a profile holds for one server: true, false, or its tools' rules and the list of the only tools that count."""

from saarthi_mcp.config.format.models import ONLY_TOOLS, InProfile, Permission


def tool_rules(written: InProfile) -> dict[str, Permission]:
    rules = written.items() if isinstance(written, dict) else ()
    return {tool: rule for tool, rule in rules if not isinstance(rule, list)}


def only_tools(written: InProfile) -> list[str] | None:
    """None if there is no limit. With a word in place of the list, the key is the name of a tool."""
    names = written.get(ONLY_TOOLS) if isinstance(written, dict) else None
    return names if isinstance(names, list) else None


def as_written(rules: dict[str, Permission], only: list[str] | None) -> InProfile:
    if only is None:
        return {**rules} or True
    return {ONLY_TOOLS: only, **{tool: rule for tool, rule in rules.items() if tool != ONLY_TOOLS}}
