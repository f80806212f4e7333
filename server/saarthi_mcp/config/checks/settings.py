"""The global file's settings."""

from collections.abc import Collection

from saarthi_mcp.config.checks import profiles as profile_checks
from saarthi_mcp.config.checks.shape import unknown_keys, validate
from saarthi_mcp.config.format.models import Settings, keys_of
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.config.problems import Problem, problem
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node


def read_settings(editor: Editor, node: Node, profiles: Collection[str]) -> tuple[Settings, list[Problem]]:
    settings, problems = validate(editor, Settings, node.value, node.nearest)
    problems += unknown_keys(editor, node, keys_of(Settings))
    if settings and settings.profile is not None and settings.profile not in profiles:
        message = f'There is no valid profile "{settings.profile}", so every tool is refused.'
        problems.append(
            problem("unknown-profile", node.nearest("profile"), message + did_you_mean(settings.profile, profiles))
        )
    return settings or Settings(), problems


# Released from this module.
read_profiles = profile_checks.read_profiles
