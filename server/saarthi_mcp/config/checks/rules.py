"""An entry's rules: those that contradict each other, and those that would not do what they say."""

import re
from collections.abc import Iterator

from saarthi_mcp.config.checks.shape import meant_key, unknown_keys
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import Permission, ServerConfig, ToolRule, keys_of
from saarthi_mcp.config.format.requirements import KEYWORDS
from saarthi_mcp.config.format.restrictions import limits_arguments, meant_permission, restricts
from saarthi_mcp.config.format.tool_names import ToolNames, is_other_syntax, is_pattern
from saarthi_mcp.config.problems import Fix, Problem, lost_restriction, problem
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node

_OWN_RULES = ("disabledTools", "enabledTools", "permission", "disabled")
_BOUNDS = ("inside", "enum", "const", "pattern", "minimum", "maximum", "maxLength", "maxItems", "not")


def rule_problems(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    yield from _patterns(entry, config)
    yield from _misplaced_rules(entry)
    if config.disabled_tools or config.enabled_tools or config.permission == "deny" or config.tools:
        yield from _conflicts(entry, config)


def tool_rule_keys(entry: Entry, rule: Node) -> Iterator[Problem]:
    known = keys_of(ToolRule)
    for node in rule.members().values():
        if node.name == "arguments":
            # Only a warning, as a tool may take a schema for its argument.
            message = 'This is a default, which is sent to the server. To limit the argument, put it in "require".'
            alike = (each for each in node.members().values() if limits_arguments(each.name, each.value))
            yield from (problem("invalid-arguments", each.label, message) for each in alike)
        elif node.name not in known and _is_stray_limit(node) and meant_key(node.name, known) != "require":
            yield _outside_require(node)
            continue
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


def _is_stray_limit(node: Node) -> bool:
    def is_schema(value: object) -> bool:
        return isinstance(value, dict) and value.keys() <= KEYWORDS and not value.keys().isdisjoint(_BOUNDS)

    inner = [each.value for each in node.children]
    is_limit = limits_arguments(node.name, node.value) or is_schema(node.value) or any(map(is_schema, inner))
    return is_limit and not node.name.startswith(("x-", "_", "$", "//", "#"))


def _outside_require(node: Node) -> Problem:
    message = 'This limits nothing here. Under the tool\'s name, write "require": {"ARGUMENT": {"enum": ["a"]}}.'
    return lost_restriction("misplaced-rule", node.label, message)


def _patterns(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    lists = {
        "alwaysAllow": config.always_allow,
        "disabledTools": config.disabled_tools,
        "enabledTools": config.enabled_tools,
    }
    for key, names in lists.items():
        for index, name in enumerate(names):
            if is_other_syntax(name):
                # The pattern before an exception would let in the tool that it excepts.
                restricts_tools = key == "disabledTools" or name.startswith("!")
                yield other_syntax(entry.editor, entry.at(key, index), name, restricts_tools)
    for name, rule in config.tools.items():
        if is_other_syntax(name):
            restricts_tools = bool(rule.permission in ("ask", "deny") or rule.arguments or rule.require)
            yield other_syntax(entry.editor, entry.at("tools", name).label, name, restricts_tools)


def other_syntax(editor: Editor, at: Node, name: str, is_restriction: bool) -> Problem:
    meant = re.sub(r"\.[*+]", "*", name.removeprefix("^").removesuffix("$"))
    fix = None if is_other_syntax(meant) else Fix(f'Change to "{meant}"', [editor.replace(at, meant)])
    message = 'This matches no tool. Write one name or pattern, in which "*" is any text and "?" one character.'
    return (lost_restriction if is_restriction else problem)("no-wildcards", at, message, fix)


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
    disabled, enabled = ToolNames(config.disabled_tools), ToolNames(config.enabled_tools)

    def refusal(tool: str) -> str | None:
        if tool in disabled:
            return '"disabledTools" lists it'
        if enabled and tool not in enabled and not is_pattern(tool):
            return '"enabledTools" leaves it out'
        own = (rule.permission for rule in config.rules_for(tool).values())
        return 'a "deny" covers it' if "deny" in (config.permission, *own) else None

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
