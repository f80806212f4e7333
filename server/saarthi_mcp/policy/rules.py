"""The rule for a tool."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal

from saarthi_mcp.config.format.models import Mode, Permission, ServerConfig
from saarthi_mcp.config.format.tool_names import ToolNames, fits, is_pattern
from saarthi_mcp.config.nearest import slips
from saarthi_mcp.policy.requirements import lost_requirements
from saarthi_mcp.wire import Json

Rule = Literal[
    "disabledTools",
    "enabledTools",
    "permission",
    "toolPermission",
    "alwaysAllow",
    "remembered",
    "profile",
    "mode",
    "default",
    "changed",
    "unparsedFile",
    "pendingTrust",
    "lockFile",
]
# With these the tool is not as it was accepted, and only Saarthi's own prompt can show how.
SHOW_A_CHANGE = ("changed", "lockFile")
ANY_OTHER_TOOL = "\0"
_STRICTNESS = {"allow": 0, None: 1, "ask": 2, "deny": 3}


@dataclass(frozen=True)
class Decision:
    permission: Permission
    rule: Rule
    reason: str
    # An allow for this one tool by name, which holds only while the tool stays the same.
    named: bool = False
    # The misspelt name under which the rule was found.
    written_as: str | None = None
    # The pattern under which a restriction was found.
    pattern: str | None = None


class LimitedRules(dict[str, Permission]):
    """A profile's rules for a server of which it has only some tools."""

    def __init__(self, rules: Mapping[str, Permission], only: Collection[str]) -> None:
        super().__init__(rules)
        self.only, self.names = frozenset(only), ToolNames(only)


class EntryRules:
    """The rules that one version of an entry states."""

    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        lists = (config.always_allow, config.disabled_tools, config.enabled_tools)
        self._allowed, self._disabled, self._enabled = map(ToolNames, lists)
        self.mentioned = frozenset(chain(*lists, config.tools))

    def decide(self, tool: str, remembered: bool = False) -> Decision | None:
        server = self._config.permission
        if found := self._disabled.find(tool):
            return Decision(
                "deny", "disabledTools", f'"disabledTools" {_has(tool, found)}', pattern=_other(tool, found)
            )
        if self._enabled and tool not in self._enabled:
            return Decision("deny", "enabledTools", '"enabledTools" leaves it out')
        if server != "deny":
            if own := self._own(tool):
                return own
            if found := self._allowed.find(tool):
                return Decision("allow", "alwaysAllow", f'"alwaysAllow" {_has(tool, found)}', named=found != "*")
            if remembered:
                return Decision("allow", "remembered", "you chose to remember your answer", named=True)
        return server and Decision(server, "permission", f'the server\'s "permission" is "{server}"')

    def _own(self, tool: str) -> Decision | None:
        """Any deny wins, then the rule under the tool's own name, then the strictest under a pattern."""
        stated: dict[str, Permission] = {
            name: rule.permission for name, rule in self._config.rules_for(tool).items() if rule.permission
        }
        if not stated:
            return None
        name = max(stated, key=lambda each: (stated[each] == "deny", each == tool, _STRICTNESS[stated[each]]))
        whose = 'its own "permission"' if name == tool else f'the "permission" of "{name}"'
        named = stated[name] == "allow" and name != "*"
        return Decision(
            stated[name], "toolPermission", f'{whose} is "{stated[name]}"', named, pattern=_other(tool, name)
        )


def _has(tool: str, written: str) -> str:
    return "lists it" if written == tool else f'has "{written}"'


def _other(tool: str, written: str) -> str | None:
    return None if written == tool else written


def loosens(trusted: ServerConfig, current: ServerConfig) -> bool:
    old, new = EntryRules(trusted), EntryRules(current)
    tools = (*old.mentioned, *new.mentioned, ANY_OTHER_TOOL)
    by_name = any(strictness(new.decide(tool)) < strictness(old.decide(tool)) for tool in tools)
    return by_name or _loosens_patterns(trusted, current) or bool(lost_requirements(trusted, current))


def _loosens_patterns(old: ServerConfig, new: ServerConfig) -> bool:
    """No name shows what happens where two patterns overlap, so with patterns each part has to be as strict."""

    def patterns(names: Iterable[str]) -> set[str]:
        return set(filter(is_pattern, names))

    def denying(config: ServerConfig, *kinds: Permission) -> set[str]:
        ruled = (name for name, rule in config.tools.items() if rule.permission in kinds)
        return patterns([*config.disabled_tools, *ruled])

    if new.permission == "deny" or not patterns(EntryRules(old).mentioned | EntryRules(new).mentioned) - {"*"}:
        return False
    lets_more_in = not new.enabled_tools or patterns(new.enabled_tools) - set(old.enabled_tools)
    return bool(
        _STRICTNESS[new.permission] < _STRICTNESS[old.permission]
        or patterns(new.always_allow) - set(old.always_allow)
        or patterns(new.allowed_by_name) - set(new.always_allow) - (set(old.allowed_by_name) - set(old.always_allow))
        or (old.enabled_tools and lets_more_in)
        or denying(old, "deny") - denying(new, "deny")
        or denying(old, "deny", "ask") - denying(new, "deny", "ask")
    )


def strictness(decision: Decision | None) -> int:
    return _STRICTNESS[decision and decision.permission]


@dataclass(frozen=True)
class ServerRules:
    """Everything that bears on one server's tools."""

    config: ServerConfig
    mode: Mode
    # The version that the user accepted, while a change that loosens it waits for trust.
    trusted: ServerConfig | None = None
    profile: str | None = None
    # None if the profile leaves this server out.
    profile_rules: Mapping[str, Permission] | None = field(default_factory=dict)
    remembered: Collection[str] = ()
    entry_file_broken: bool = False
    global_file_broken: bool = False
    # By tool: the name in a restriction that the server does not have, and that plainly means this tool.
    misspelt: Mapping[str, str] = field(default_factory=dict)
    # The modes that the user and the projects state. `mode` is the one of them that asks most.
    own_mode: Mode | None = None
    project_modes: Collection[Mode] = ()
    # Tools, each with a misspelt name under which its arguments are limited.
    misspelt_limits: Collection[tuple[str, str]] = ()

    @cached_property
    def _versions(self) -> list[EntryRules]:
        return [EntryRules(each) for each in (self.config, self.trusted) if each]

    @cached_property
    def server_refusal(self) -> Decision | None:
        """Why the whole server, resources and prompts included, is refused."""
        if self.profile_rules is None:
            return Decision("deny", "profile", f'the profile "{self.profile}" does not include this server')
        if any(each and each.permission == "deny" for each in (self.config, self.trusted)):
            return Decision("deny", "permission", 'the server\'s "permission" is "deny"')
        return None

    def profile_leaves_out(self, tool: str) -> bool:
        rules = self.profile_rules
        return rules is None or (isinstance(rules, LimitedRules) and tool not in rules.names)

    def stated(self, tool: str, read_only: bool = True) -> Decision:
        """What the rules say, before the mode or a change turns an allow into a question."""
        own = self._stated(tool, read_only)
        if tool not in self.misspelt or self.profile_rules is None:
            return own
        # The misspelt name is not in "enabledTools" or "onlyTools", which says nothing about the tool.
        all_enabled = {"enabled_tools": []}
        config = self.config.model_copy(update=all_enabled)
        trusted = self.trusted and self.trusted.model_copy(update=all_enabled)
        written = self.misspelt[tool]
        unlimited = replace(self, config=config, trusted=trusted, profile_rules=dict(self.profile_rules))
        other = unlimited._stated(written, read_only)
        if strictness(other) <= strictness(own) or other.rule in ("default", "permission"):
            return own
        reason = f'"{written}" is taken to mean it, and for that name {other.reason}'
        return replace(other, reason=reason, written_as=written)

    def _stated(self, tool: str, read_only: bool) -> Decision:
        if self.server_refusal:
            return self.server_refusal
        versions = [each.decide(tool, tool in self.remembered) for each in self._versions]
        own = max(versions, key=strictness)
        if own and own is not versions[0]:
            own = replace(own, rule="pendingTrust", reason=f"{own.reason} in the version that you trusted")
        if own and own.permission == "deny":
            return own
        if self.profile_leaves_out(tool):
            return Decision("deny", "profile", f'"onlyTools" of the profile "{self.profile}" leaves it out')
        in_profile = self.profile_rules.get(tool) if self.profile_rules else None
        if in_profile != "deny" and not read_only and "read-only" in (self.mode, self.own_mode, *self.project_modes):
            whose = "the project's" if "read-only" in self.project_modes else "the"
            return Decision("deny", "mode", f'{whose} mode is "read-only" and the tool does not declare readOnlyHint')
        if in_profile:
            reason = f'the profile "{self.profile}" says "{in_profile}"'
            return Decision(in_profile, "profile", reason, named=in_profile == "allow")
        if own:
            return own
        if self.mode == "full":
            return Decision("allow", "mode", 'the mode is "full"')
        if versions[0]:
            return Decision("ask", "pendingTrust", "the change that allows it is not trusted yet")
        return Decision("ask", "default", "no rule allows it")

    def decide(self, tool: str, read_only: bool = True, changed: bool = False) -> Decision:
        stated = self.stated(tool, read_only)
        if stated.permission != "allow":
            return stated
        if changed and stated.named:
            return Decision("ask", "changed", "its description or schema changed after you allowed it")
        if self.mode == "ask":
            cause = 'the project\'s mode is "ask"' if "ask" in self.project_modes else "auto-approval is off"
            return Decision("ask", "mode", f"{stated.reason}, but {cause}")
        if self.entry_file_broken or (self.global_file_broken and stated.rule in ("profile", "mode")):
            return Decision("ask", "unparsedFile", "the config file that allows it does not parse")
        return stated

    def default_arguments(self, tool: str) -> dict[str, Any]:
        by_slip = self.config.tools.get(self.misspelt[tool]) if tool in self.misspelt else None
        rules = filter(None, (by_slip, *self.config.rules_for(tool).values()))
        return {key: value for rule in rules for key, value in rule.arguments.items()}

    def requirements(self, tool: str) -> dict[str, list[Json]]:
        """By argument, the schemas that it must fit. Those of the trusted version hold too."""
        found: dict[str, list[Json]] = {}
        slipped = [name for meant, name in self.misspelt_limits if meant == tool]
        for config in filter(None, (self.config, self.trusted)):
            by_slip = (config.tools[name] for name in slipped if name in config.tools)
            for rule in (*by_slip, *config.rules_for(tool).values()):
                for argument, schema in rule.require.items():
                    if schema not in found.setdefault(argument, []):
                        found[argument].append(schema)
        return found

    def can_remember(self, tool: str) -> bool:
        """False where an explicit "ask" would outrank the remembered answer anyway."""
        return "ask" not in self.project_modes and replace(self, remembered=(tool,)).stated(tool).permission == "allow"


def misspelt_restrictions(
    server: str, versions: Sequence[ServerConfig], in_profile: Mapping[str, Permission], tools: Collection[str]
) -> dict[str, str]:
    """A slip of the keyboard, or the name that an agent shows for a tool, must not leave the tool unguarded."""
    rules = [each for config in versions for each in config.tools.items()]
    stated = [*((name, rule.permission) for name, rule in rules), *in_profile.items()]
    denied = {
        *(name for config in versions for name in config.disabled_tools),
        *(name for name, permission in stated if permission == "deny"),
    }
    asked = {name for name, permission in stated if permission == "ask"}
    restricted = denied | asked | {name for name, rule in rules if rule.arguments}
    # A tool that the accepted entry allows by its exact name has the rule that the user wants for it.
    meant = _tools_meant(server, restricted, tools, but=versions[-1].allowed_by_name)
    # Of several names for one tool, the strictest comes last and stays.
    return dict(sorted(meant, key=lambda each: (each[1] in denied, each[1] in asked)))


def misspelt_limits(server: str, versions: Sequence[ServerConfig], tools: Collection[str]) -> list[tuple[str, str]]:
    """As `misspelt_restrictions`, for rules on arguments. All hold, and an allow is no sign that one is unwanted."""
    return _tools_meant(server, {name for each in versions for name, rule in each.tools.items() if rule.require}, tools)


def _tools_meant(
    server: str, names: Collection[str], tools: Collection[str], but: Collection[str] = ()
) -> list[tuple[str, str]]:
    """Each tool with a name that the server does not have, and that plainly means it."""
    prefix = rf"^(?:mcp_+)?(?:saarthi_+)?{re.escape(server)}[_./:-]+"
    absent = {name: re.sub(prefix, "", name) for name in sorted(names) if not _names_any(name, tools)}
    if not absent:
        return []
    others = sorted(set(tools) - set(but))
    slipped = slips([bare for bare in absent.values() if not is_pattern(bare)], others)
    patterns = [name for name, bare in absent.items() if is_pattern(bare)]
    return [
        *((tool, name) for name in patterns for tool in others if _is_like(tool, absent[name])),
        *((slipped[bare], name) for name, bare in absent.items() if bare in slipped),
    ]


def _names_any(name: str, tools: Collection[str]) -> bool:
    return any(fits(tool, name) for tool in tools) if is_pattern(name) else name in tools


def _is_like(tool: str, pattern: str) -> bool:
    """But for case and separators. So "delete.*", a regular expression, covers "delete_file"."""
    tool, pattern = (re.sub(r"[_.\s-]", "", each).lower() for each in (tool, pattern))
    return fits(tool, pattern)
