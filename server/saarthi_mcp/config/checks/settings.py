"""The global file's settings and profiles."""

from typing import get_args

from saarthi_mcp.config.checks.rules import NO_PATTERNS, PATTERN
from saarthi_mcp.config.checks.shape import unknown_keys, validate, wrong_choice, wrong_type
from saarthi_mcp.config.format.models import Permission, Profile, Settings, keys_of
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.config.problems import Problem, problem
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node

_PERMISSIONS = list(get_args(Permission))


def read_settings(editor: Editor, node: Node, profiles: dict[str, Profile]) -> tuple[Settings, list[Problem]]:
    settings, problems = validate(editor, Settings, node.value, node.nearest)
    problems += unknown_keys(editor, node, keys_of(Settings))
    if settings and settings.profile is not None and settings.profile not in profiles:
        message = f'There is no valid profile "{settings.profile}", so every tool is refused.'
        problems.append(
            problem("unknown-profile", node.nearest("profile"), message + did_you_mean(settings.profile, profiles))
        )
    return settings or Settings(), problems


def read_profiles(editor: Editor, node: Node) -> tuple[dict[str, Profile], list[Problem]]:
    """A profile with a mistake is left out, and so exposes nothing."""
    if not isinstance(node.value, dict):
        return {}, [wrong_type(editor, node, "dict_type", "profiles")]
    found = {name: _profile_problems(editor, profile) for name, profile in node.members().items()}
    valid = {name: node.value[name] for name in found if not found[name]}
    return valid, [each for problems in found.values() for each in problems]


def _profile_problems(editor: Editor, profile: Node) -> list[Problem]:
    if not isinstance(profile.value, dict):
        return [wrong_type(editor, profile, "dict_type", profile.name)]
    problems: list[Problem] = []
    for server in profile.members().values():
        if not isinstance(server.value, bool | dict):
            message = 'A profile gives each server true, or a map from tool to "ask", "allow" or "deny".'
            problems.append(problem("wrong-type", server, message))
        rules = server.members().values()
        patterns = (rule for rule in rules if rule.value != "allow" and PATTERN.search(rule.name))
        problems += [problem("no-wildcards", rule.label, NO_PATTERNS, severity="error") for rule in patterns]
        problems += [wrong_choice(editor, rule, _PERMISSIONS) for rule in rules if rule.value not in _PERMISSIONS]
    return problems
