"""Changes to profiles, and the shape in which programs read and save them."""

from collections.abc import Callable, Mapping

from typing_extensions import TypedDict

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.format.models import ONLY_TOOLS, InProfile, Permission, Profile, WrittenProfile
from saarthi_mcp.config.format.profiles import as_written, only_tools, tool_rules
from saarthi_mcp.config.format.tool_names import ToolNames, is_pattern
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog.offers import listed_tools
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.reloading import reads_afresh, writes

# Stands for "onlyTools" in the released shape, which has no place for a list. It is an error in a file, so a program
# that copies a profile without its lists is refused, and does not make one that exposes every tool.
_OTHER_TOOLS = "*"


class ToolTicks(TypedDict):
    """`tools` says of each tool that was shown whether it is in the profile, and `laterTools` says it of all others."""

    tools: dict[str, bool]
    laterTools: bool


def without_lists(profile: WrittenProfile) -> Profile:
    def shown(written: InProfile) -> bool | dict[str, Permission]:
        if isinstance(written, bool):
            return written
        return tool_rules(written) if only_tools(written) is None else {**tool_rules(written), _OTHER_TOOLS: "deny"}

    return {server: shown(written) for server, written in profile.items()}


def lists_in(profile: WrittenProfile) -> dict[str, list[str]]:
    return {server: only for server, written in profile.items() if (only := only_tools(written)) is not None}


@reads_afresh
@writes
def save_profile(
    host: Host, name: str, servers: Profile | None, lists: Mapping[str, list[str] | None] | None = None
) -> None:
    """None removes the profile. An allow that this adds reaches the project entry that now has that name.

    A server keeps its "onlyTools" unless `lists` names it, as a program may not know of them.
    """
    before = host.resolution.profiles.get(name, {})
    if servers is None and name == host.resolution.settings.profile:
        raise SaarthiError("conflict", f'"{name}" is the active profile. Switch to another, or to none, first.')
    if stray := next((each for each in lists or () if each not in (servers or ())), None):
        raise SaarthiError("invalidArguments", f'"{stray}" has "{ONLY_TOOLS}", and is not among the servers. Add it.')

    def change(file: ConfigFile) -> editing.NewValues:
        limits = {**lists_in(file.profiles.get(name, {})), **(lists or {})}
        return {("profiles", name): servers and {key: _limited(key, each, limits) for key, each in servers.items()}}

    editing.edit_file(host, editing.location_for(host, "global"), change)
    for server, rules in (servers or {}).items():
        if isinstance(rules, dict) and server in host.definitions:
            new = _allowed(rules) - _allowed(tool_rules(before.get(server, False)))
            host.permissions.allow_in_profile(name, host.definitions[server], new)


def _limited(server: str, rules: bool | dict[str, Permission], limits: Mapping[str, list[str] | None]) -> object:
    if rules is False or server not in limits:
        return rules
    pairs = () if rules is True else rules.items()
    return as_written({tool: rule for tool, rule in pairs if (tool, rule) != (_OTHER_TOOLS, "deny")}, limits[server])


def _allowed(rules: Mapping[str, Permission]) -> set[str]:
    return {tool for tool, rule in rules.items() if rule == "allow"}


@writes
def set_profile_rule(host: Host, name: str, server: str, tool: str, permission: Permission | None) -> None:
    definition = host.definition(server)

    def change(file: ConfigFile) -> editing.NewValues:
        if tool == ONLY_TOOLS and server in lists_in(file.profiles.get(name, {})):
            message = f'A rule for a tool called "{tool}" would replace the profile\'s list. Set it in the entry.'
            raise SaarthiError("conflict", message)
        return {("profiles", name, server, tool): permission}

    editing.edit_file(host, editing.location_for(host, "global"), change)
    if permission == "allow":
        host.permissions.allow_in_profile(name, definition, [tool])
        if listed := listed_tools(host, server).get(tool):
            host.permissions.accept(definition, [listed])


@writes
def set_profile_tools(host: Host, name: str, servers: Mapping[str, ToolTicks]) -> None:
    """Other servers stay as they are, and so do the rules of the tools that stay in."""
    _change_servers(
        host, name, lambda profile: {key: _ticked(profile.get(key, False), each) for key, each in servers.items()}
    )


@writes
def add_to_profile(host: Host, name: str, server: str, tool: str | None) -> None:
    """Lets in a server, or one tool and no other."""
    host.definition(server)

    def with_it(written: InProfile) -> InProfile:
        if tool is None:
            return True if written is False else written
        is_open = written is not False and only_tools(written) is None
        return _ticked(written, {"tools": {tool: True}, "laterTools": is_open})

    _change_servers(host, name, lambda profile: {server: with_it(profile.get(server, False))})


def _change_servers(host: Host, name: str, change: Callable[[WrittenProfile], WrittenProfile]) -> None:
    def edit(file: ConfigFile) -> editing.NewValues:
        if name not in file.profiles:
            raise no_such_profile(name)
        before = file.profiles[name]
        changed = {key: each for key, each in change(before).items() if each != before.get(key, False)}
        return {("profiles", name, server): written for server, written in changed.items()}

    editing.edit_file(host, editing.location_for(host, "global"), edit)


def no_such_profile(name: str) -> SaarthiError:
    return SaarthiError("invalidArguments", f'There is no valid profile "{name}". Create it, or mend it, first.')


def _ticked(written: InProfile, ticks: ToolTicks) -> InProfile:
    tools, rules, only = ticks["tools"], tool_rules(written), only_tools(written)
    chosen = [tool for tool, is_in in tools.items() if is_in]
    if written is False and not (chosen or ticks["laterTools"]):
        return False
    for tool, is_in in tools.items():
        if not is_in and ticks["laterTools"] and not is_pattern(tool):
            rules[tool] = "deny"
        elif rules.get(tool) == ("deny" if is_in else "allow"):
            del rules[tool]
    if ticks["laterTools"]:
        return as_written(rules, None)
    kept = [tool for tool in only or () if tools.get(tool, True)]
    patterns = ToolNames(filter(is_pattern, kept))
    rules |= {tool: "deny" for tool, is_in in tools.items() if not is_in and tool in patterns and not is_pattern(tool)}
    return as_written(
        rules, list(dict.fromkeys([*kept, *(tool for tool in chosen if tool not in patterns or is_pattern(tool))]))
    )
