"""The global file's settings."""

from collections.abc import Collection

from saarthi_mcp.config.checks import profiles as profile_checks
from saarthi_mcp.config.checks.shape import unknown_keys, validate
from saarthi_mcp.config.format.models import GLOBAL_ONLY_SETTINGS, Settings, keys_of
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.config.problems import Fix, Problem, lost_restriction, problem
from saarthi_mcp.config.values.registries import address_fault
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
    for index, address in enumerate((settings and settings.registries) or ()):
        if fault := address_fault(address):
            # A warning, as an error in the settings stops every server.
            problems.append(problem("invalid-url", node.nearest("registries", index), fault, severity="warning"))
    return settings or Settings(), problems


def read_project_settings(editor: Editor, node: Node) -> tuple[Settings, list[Problem]]:
    """Only what can make the user's settings stricter counts."""
    settings, problems = validate(editor, Settings, node.value, node.nearest)
    problems += unknown_keys(editor, node, keys_of(Settings))
    for key, member in node.members().items():
        remove = Fix(f'Remove "{key}"', editor.change(node, remove=[member]))
        if key == "profile" and member.value:
            message = "A project cannot choose a profile, which may allow tools. Put its limits in the entries."
            problems.append(lost_restriction("global-only", member.label, message))
        elif key in GLOBAL_ONLY_SETTINGS:
            message = f'"{key}" counts only in the global file, so that a repository cannot set it for you.'
            problems.append(problem("global-only", member.label, message, remove))
        elif key in keys_of(Settings) and (member.value is True or member.value == "full"):
            message = "This has no effect. A project's settings can make yours stricter, never looser."
            problems.append(problem("global-only", member.label, message, remove))
    return settings or Settings(), problems


# Released from this module.
read_profiles = profile_checks.read_profiles
