"""An entry's rules: those that contradict each other, and those that would not do what they say."""

import re
from collections.abc import Iterator

from saarthi_mcp.config.checks.shape import unknown_keys
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import Permission, ServerConfig, ToolRule, keys_of
from saarthi_mcp.config.format.restrictions import meant_permission, restricts
from saarthi_mcp.config.problems import Fix, Problem, lost_restriction, problem
from saarthi_mcp.jsonc.tree import Node

# A glob, a regular expression, an exception from a list, or several names in one string.
PATTERN = re.compile(r"[*?|,\[]|^[!^]|\$$")
NO_PATTERNS = "This matches no tool. List each one by its name."
_OWN_RULES = ("disabledTools", "enabledTools", "permission", "disabled")


def rule_problems(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    yield from _patterns(entry, config)
    yield from _misplaced_rules(entry)
    if config.disabled_tools or config.enabled_tools or config.permission == "deny" or config.tools:
        yield from _conflicts(entry, config)


def tool_rule_keys(entry: Entry, rule: Node) -> Iterator[Problem]:
    known = keys_of(ToolRule)
    for node in rule.members().values():
        is_switch = node.name in ("enabled", "disabled")
        meant: Permission | None = None
        if is_switch and node.value != (node.name == "enabled"):
            meant = "deny"
        elif node.name not in known and restricts(node.name, node.value) and isinstance(node.value, bool):
            meant = meant_permission(node.name, node.value)
        if not (meant or is_switch):
            yield from unknown_keys(entry.editor, rule, known, only=node)
            continue
        rest = {key: value for key, value in rule.value.items() if key != node.name}
        if meant and rest.get("permission") != "deny":
            rest["permission"] = meant
        message = f'A tool has no "{node.name}". Restrict it with "permission": "{meant or "deny"}".'
        yield lost_restriction(
            "unknown-key", node.label, message, Fix('Use "permission"', entry.editor.assign(rule, rest))
        )


def _patterns(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    lists = {
        "alwaysAllow": config.always_allow,
        "disabledTools": config.disabled_tools,
        "enabledTools": config.enabled_tools,
    }
    for key, names in lists.items():
        for index, name in enumerate(names):
            if not PATTERN.search(name) or (key, name) == ("alwaysAllow", "*"):
                continue
            at = entry.at(key, index)
            if (key, names) == ("disabledTools", ["*"]):
                yield lost_restriction("no-wildcards", at, NO_PATTERNS, _deny_all(entry, key))
            elif key == "disabledTools" or name.startswith("!"):
                yield lost_restriction("no-wildcards", at, NO_PATTERNS)
            else:
                yield problem("no-wildcards", at, NO_PATTERNS)
    for name, rule in config.tools.items():
        if PATTERN.search(name):
            report = lost_restriction if rule.permission in ("ask", "deny") or rule.arguments else problem
            yield report("no-wildcards", entry.at("tools", name).label, NO_PATTERNS)


def _deny_all(entry: Entry, instead_of: str) -> Fix:
    parent = entry.sources[instead_of][-1].parent
    rest = {key: value for key, value in parent.value.items() if key != instead_of}
    return Fix("Deny the whole server", entry.editor.assign(parent, {**rest, "permission": "deny"}))


def _misplaced_rules(entry: Entry) -> Iterator[Problem]:
    """Rules that a misplaced brace put inside "env" or "headers", and those that another spelling hides."""
    for group in ("env", "headers"):
        for node in entry.at(group).children if group in entry.fields else ():
            if node.name in _OWN_RULES and restricts(node.name, node.value):
                message = f'"{node.name}" is inside "{group}", where it restricts nothing. Move it out, into the entry.'
                yield lost_restriction("misplaced-rule", node.label, message)
    for key in ("disabledTools", "enabledTools", "tools", "roots"):
        for _, node in entry.sources.get(key, ())[:-1]:
            if restricts(key, node.value) and node.value != entry.fields[key]:
                message = f'The entry has its own "{key}", so this one is ignored. Merge the two.'
                yield lost_restriction("misplaced-rule", node.label, message)


def _conflicts(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    disabled, enabled = set(config.disabled_tools), set(config.enabled_tools)

    def refusal(tool: str) -> str | None:
        if tool in disabled:
            return '"disabledTools" lists it'
        if enabled and tool not in enabled and tool != "*":
            return '"enabledTools" leaves it out'
        own = config.tools[tool].permission if tool in config.tools else None
        return 'a "deny" covers it' if "deny" in (config.permission, own) else None

    lists = [source.node for key in ("alwaysAllow", "enabledTools") for source in entry.sources.get(key, ())]
    for names in lists:
        for item in names.children:
            if isinstance(item.value, str) and (reason := refusal(item.value)):
                fix = _removal(entry, names, item)
                yield problem("conflicting-rules", item, f'"{item.value}" stays refused, because {reason}.', fix)
    for tool, rule in config.tools.items():
        if rule.permission == "allow" and (reason := refusal(tool)):
            message = f'"{tool}" stays refused, because {reason}.'
            yield problem("conflicting-rules", entry.at("tools", tool, "permission"), message)


def must_keep_its_item(names: Node) -> bool:
    """An empty "enabledTools" would enable everything."""
    return names.name == "enabledTools" and len(names.children) == 1


def _removal(entry: Entry, names: Node, item: Node) -> Fix | None:
    if must_keep_its_item(names):
        return None
    return Fix(f'Remove it from "{names.name}"', entry.editor.change(names, remove=[item]))
