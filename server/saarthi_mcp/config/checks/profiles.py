"""The global file's profiles."""

from collections.abc import Iterator
from typing import get_args

from saarthi_mcp.config.checks.rules import other_syntax
from saarthi_mcp.config.checks.shape import wrong_choice, wrong_type
from saarthi_mcp.config.format.models import ONLY_TOOLS, Permission, WrittenProfile
from saarthi_mcp.config.format.profiles import only_tools
from saarthi_mcp.config.format.restrictions import meant_list
from saarthi_mcp.config.format.tool_names import ToolNames, is_other_syntax, is_pattern
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, first_error, problem
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node

_PERMISSIONS = list(get_args(Permission))
_HOW_TO_LIMIT = f'To keep all other tools out, list the wanted ones in "{ONLY_TOOLS}".'


def read_profiles(editor: Editor, node: Node) -> tuple[dict[str, WrittenProfile], list[Problem]]:
    """A profile with an error is left out, and so exposes nothing."""
    if not isinstance(node.value, dict):
        return {}, [wrong_type(editor, node, "dict_type", "profiles")]
    found = {name: list(_profile_problems(editor, profile)) for name, profile in node.members().items()}
    valid = {name: node.value[name] for name in found if not first_error(found[name])}
    return valid, [each for problems in found.values() for each in problems]


def _profile_problems(editor: Editor, profile: Node) -> Iterator[Problem]:
    if not isinstance(profile.value, dict):
        yield wrong_type(editor, profile, "dict_type", profile.name)
        return
    for server in profile.members().values():
        if not isinstance(server.value, bool | dict):
            yield _wrong_shape(editor, server)
        for member in server.members().values():
            if member.name == ONLY_TOOLS and member.value not in _PERMISSIONS:
                yield from _list_problems(editor, member)
            else:
                yield from _rule_problems(editor, server, member)


def _wrong_shape(editor: Editor, server: Node) -> Problem:
    message = f'A profile gives each server true, or a map from tool to "ask", "allow" or "deny". {_HOW_TO_LIMIT}'
    fix = None
    if _means_only_tools(server):
        message = f'"{server.name}" is where a server\'s name belongs. Put "{ONLY_TOOLS}" inside a server\'s object.'
    elif isinstance(server.value, list):
        fix = Fix(f'Put it in "{ONLY_TOOLS}"', [editor.replace(server, {ONLY_TOOLS: editor.source(server)})])
    return problem("wrong-type", server, message, fix)


def _list_problems(editor: Editor, names: Node) -> Iterator[Problem]:
    if not isinstance(names.value, list):
        yield wrong_type(editor, names, "list_type", ONLY_TOOLS)
        return
    for item in names.children:
        if not isinstance(item.value, str):
            yield wrong_type(editor, item, "string_type", ONLY_TOOLS)
        elif is_other_syntax(item.value):
            yield other_syntax(editor, item, item.value, item.value.startswith("!"))


def _rule_problems(editor: Editor, server: Node, rule: Node) -> Iterator[Problem]:
    if _means_only_tools(rule):
        fix = Fix(f'Change to "{ONLY_TOOLS}"', [editor.replace(rule.label, ONLY_TOOLS)])
        message = f'A profile has no "{rule.name}". {_HOW_TO_LIMIT}'
        yield problem("unknown-key", rule.label, message, None if server.find(ONLY_TOOLS) else fix, severity="error")
        return
    if rule.value != "allow" and (is_pattern(rule.name) or is_other_syntax(rule.name)):
        message = f"A profile's rule is for one tool, by its name. {_HOW_TO_LIMIT}"
        yield problem("no-wildcards", rule.label, message, severity="error")
    if rule.value not in _PERMISSIONS:
        yield wrong_choice(editor, rule, _PERMISSIONS)
    elif rule.value == "allow" and (only := only_tools(server.value)) is not None and rule.name not in ToolNames(only):
        yield problem("conflicting-rules", rule, f'"{rule.name}" stays refused, because "{ONLY_TOOLS}" leaves it out.')


def _means_only_tools(node: Node) -> bool:
    is_alike = node.name == "tools" or nearest(node.name, [ONLY_TOOLS]) is not None
    return isinstance(node.value, list) and (is_alike or meant_list(node.name, node.value) == "enabledTools")
