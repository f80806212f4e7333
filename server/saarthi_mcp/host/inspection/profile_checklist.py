"""A profile as a checklist: every server and tool, and whether the profile has it."""

from typing import NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.config.format.models import InProfile, Permission, WrittenProfile
from saarthi_mcp.config.format.profiles import only_tools, tool_rules
from saarthi_mcp.config.format.tool_names import ToolNames, is_pattern
from saarthi_mcp.host.catalog.offers import list_tools
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.views import Tool, with_optional
from saarthi_mcp.wording import listed


class ChecklistTool(TypedDict):
    """`rule` is the profile's own. `note` says why a tick would not make the tool usable."""

    name: str
    included: bool
    rule: NotRequired[Permission]
    note: NotRequired[str]


class ChecklistServer(TypedDict):
    """`laterTools` is true if a tool that the server adds gets in. `rules` says in words what taking the server out of
    the profile would discard.
    """

    name: str
    included: bool
    laterTools: bool
    tools: list[ChecklistTool]
    rules: NotRequired[str]


def checklist(host: Host, name: str, profile: WrittenProfile) -> list[ChecklistServer]:
    """The profile's servers come first. It is global, so it may name those of projects that are not open."""
    servers = dict.fromkeys([*profile, *host.definitions])
    return [_server(host, name, server, profile.get(server, False)) for server in servers]


def _server(host: Host, profile: str, server: str, written: InProfile) -> ChecklistServer:
    rules, only = tool_rules(written), only_tools(written)
    known = {each["name"]: each for each in (list_tools(host, server, profile) if server in host.definitions else ())}
    later, listed_names = written is not False and only is None, ToolNames(only or ())

    def row(name: str) -> ChecklistTool:
        is_in = (later or name in listed_names) and rules.get(name) != "deny"
        return with_optional(
            {"name": name, "included": is_in},
            rule=rules.get(name),
            note="a pattern" if is_pattern(name) else _note(known.get(name), is_in),
        )

    tools = [row(name) for name in dict.fromkeys([*known, *(only or ()), *rules])]
    view: ChecklistServer = {"name": server, "included": written is not False, "laterTools": later, "tools": tools}
    return with_optional(view, rules=_in_words(rules, only))


def _note(tool: Tool | None, included: bool) -> str | None:
    if tool is None:
        return "the server does not list it now"
    is_refused_anyway = tool["permission"] == "deny" and (included or tool["rule"] != "profile")
    return f"refused, because {tool['reason']}" if is_refused_anyway else None


def _in_words(rules: dict[str, Permission], only: list[str] | None) -> str | None:
    parts = [] if only is None else [f"only {listed(only)}" if only else "none of its tools"]
    for permission in ("deny", "ask", "allow"):
        if tools := [tool for tool, rule in rules.items() if rule == permission]:
            parts.append(f'"{permission}" for {listed(tools)}')
    return "; ".join(parts) or None
