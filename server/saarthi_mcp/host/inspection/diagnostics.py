"""Everything worth saying about a config file: its text, this machine, the other files and the live servers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from saarthi_mcp.config.checks.machine import absolute_paths
from saarthi_mcp.config.checks.portable import problems_on_any_machine
from saarthi_mcp.config.checks.secrets import stray_secrets
from saarthi_mcp.config.checks.versions import version_hints
from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import ONLY_TOOLS, ServerConfig
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, Related, problem
from saarthi_mcp.config.saved_checks.reading import CheckFile
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.check_problems import problems_in_text, problems_with_servers
from saarthi_mcp.host.inspection.live_checks import live_problems, unknown_tools
from saarthi_mcp.host.inspection.lock_checks import unlocked_servers, unlocked_tools
from saarthi_mcp.host.inspection.sandbox_refusals import hidden_paths
from saarthi_mcp.host.inspection.search_checks import search_problems
from saarthi_mcp.host.inspection.twins import twin_problems
from saarthi_mcp.host.state.audit import audit_fault
from saarthi_mcp.host.state.definitions import UNTRUSTED, Definition
from saarthi_mcp.host.state.registry_news import news_of
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.wording import newer_version

_MOST_STRAY_SECRETS = 20
_MOST_PATH_HINTS = 20
_MOST_LAPSES = 10


def diagnose(host: Host, file: ConfigFile) -> list[Problem]:
    """`file` may be a saved file, or what is being typed. Nothing starts either way."""
    if isinstance(file, CheckFile):
        return _in_order(host, [*problems_in_text(file), *problems_with_servers(host, file)])
    resolution = host.resolution.afresh()
    problems = [*file.problems, *_settings_problems(resolution, file), *_profile_problems(host, file)]
    problems += [*unlocked_servers(host, file), *search_problems(host, file)]
    for name, entry in file.entries.items():
        problems += entry.problems
        winner = host.definitions.get(name)
        if winner and hides(host, winner, file):
            problems.append(_shadowed(file, entry, winner))
            continue
        definition = winner if winner and winner.entry is entry else resolution.define(file, entry)
        problems += definition.machine_problems
        problems += _held_back(definition)
        if entry.config:
            problems += [*_hints(resolution, definition), *hidden_paths(host, definition), *_news(host, definition)]
        connection = host.connections.get(name)
        if connection and connection.launch == definition.launch:
            problems += live_problems(definition, connection, host.twin_behind_failure(connection))
            problems += [*twin_problems(host, definition, connection), *unlocked_tools(host, definition, connection)]
    return _in_order(host, [*problems, *_stray_secrets(file, problems)])


def diagnose_anywhere(host: Host, file: ConfigFile) -> list[Problem]:
    """Only what the repository's own files decide, and so the same on every machine."""
    if isinstance(file, CheckFile):
        return _in_order(host, problems_in_text(file))
    problems = [*file.problems, *unlocked_servers(host, file)]
    for name, entry in file.entries.items():
        problems += entry.problems
        if (hold := file.holds.by_name.get(name)) and hold.code == "held-back":
            problems.append(hold)
        if entry.config:
            problems += [*problems_on_any_machine(entry, entry.config), *_for_colleagues(entry, file)]
    return _in_order(host, [*problems, *_stray_secrets(file, problems)])


def _stray_secrets(file: ConfigFile, problems: list[Problem]) -> Iterator[Problem]:
    """A project's file is committed whole. It waits for a wrong type to be mended, as the vault may then be offered."""
    if file.location.folder and all(each.config for each in file.entries.values()):
        yield from islice(stray_secrets(file.document.text, problems), _MOST_STRAY_SECRETS)


def _for_colleagues(entry: Entry, file: ConfigFile) -> Iterator[Problem]:
    if folder := file.location.folder:
        yield from islice(absolute_paths(entry, folder), _MOST_PATH_HINTS)
        yield from () if entry.fields.get("disabled") else version_hints(entry, folder)


def _in_order(host: Host, problems: list[Problem]) -> list[Problem]:
    masked = (
        each if (text := host.masker.text(each.message)) == each.message else replace(each, message=text)
        for each in problems
    )
    return sorted(masked, key=lambda each: each.start)


def _settings_problems(resolution: Resolution, file: ConfigFile) -> Iterator[Problem]:
    ca_file, root = resolution.ca_file(file.settings), file.document.root
    if file.location.folder:
        return
    if root and file.settings.audit_file and (fault := audit_fault(resolution, file.settings.audit_file)):
        yield problem("path-not-found", root.nearest("settings", "auditFile"), fault)
    if ca_file and root and not ca_file.is_file():
        message = f'{ca_file} does not exist, so HTTPS servers cannot connect. Correct "caFile".'
        yield problem("path-not-found", root.nearest("settings", "caFile"), message)


def _profile_problems(host: Host, file: ConfigFile) -> Iterator[Problem]:
    profiles = file.document.root.find("profiles") if file.document.root and file.profiles else None
    known, editor = {*host.definitions, *file.entries}, Editor(file.document)
    if profiles is None:
        return
    for server in (each for profile in profiles.children for each in profile.children if each.key):
        connection = host.connections.get(server.name)
        # An unknown name may be another project's server, so only a near miss is worth a word.
        if server.name not in known and (meant := nearest(server.name, known)):
            fix = Fix(f'Change to "{meant}"', [editor.replace(server.label, meant)])
            yield problem(
                "unknown-server", server.label, f'There is no server "{server.name}". Did you mean "{meant}"?', fix
            )
        elif connection and connection.is_connected and connection.catalog:
            yield from unknown_tools(editor, server.name, server, connection.catalog)
            if (names := server.find(ONLY_TOOLS)) and isinstance(names.value, list):
                yield from unknown_tools(editor, server.name, names, connection.catalog)


def hides(host: Host, winner: Definition, file: ConfigFile) -> bool:
    if winner.location == file.location:
        return False
    order = [source.saved.location for source in host.resolution.sources]
    return file.location in order and order.index(winner.location) < order.index(file.location)


def _shadowed(file: ConfigFile, entry: Entry, winner: Definition) -> Problem:
    label = winner.entry.node.label
    related = Related(winner.location.path, label.start, label.end, "This entry is used instead.")
    message = f'{winner.location.path} also has "{entry.name}", and wins. This entry does not run here.'
    if winner.replaces and winner.replaces.location == file.location and winner.lapses:
        message += f" Unlike that one, it {'; '.join(winner.lapses[:_MOST_LAPSES])}."
    return problem("shadowed", entry.node.label, message, related=related)


def _held_back(definition: Definition) -> Iterator[Problem]:
    if definition.held_by and definition.block and definition.block.code == "held-back":
        file, cause = definition.held_by
        # One mark in a file is enough.
        if file is not definition.file or cause.code == "held-back":
            related = Related(file.location.path, cause.start, cause.end, "This is the cause.")
            yield problem("held-back", definition.entry.node.label, definition.block.message, related=related)


def _hints(resolution: Resolution, definition: Definition) -> Iterator[Problem]:
    entry, config, block = definition.entry, definition.config, definition.block
    yield from _for_colleagues(entry, definition.file)
    if config.disabled:
        return
    if block and block.code in ("self-reference", "restricted-workspace"):
        code = "self-reference" if block.code == "self-reference" else "untrusted"
        yield problem(code, entry.node.label, block.message)
    elif definition.trust.state in UNTRUSTED and not (block and block.state in ("invalid", "needsSecret")):
        fix = Fix("Review and trust", action="trust", subject=entry.name)
        yield problem("untrusted", entry.node.label, definition.why_untrusted, fix)
    settings = resolution.own_settings if definition.location.folder else definition.file.settings
    if settings.mode == "ask" and (path := _first_allow(config)):
        message = 'Auto-approval is off ("mode" is "ask"), so every call is still asked about.'
        fix = Fix("Turn on auto-approval", action="enableAutoApproval")
        yield problem("auto-approve-off", entry.at(*path).label, message, fix)


def _news(host: Host, definition: Definition) -> Iterator[Problem]:
    if not (news := news_of(host.registry_news, definition)):
        return
    at, advice = definition.entry.at("fromRegistry", "version"), "Consider removing it."
    if "newer" in news:
        advice = newer_version(definition.name, news["newer"])
    if "caution" in news:
        yield problem("withdrawn", at, f"{news['caution']} {advice}")
    elif "newer" in news:
        yield problem("newer-version", at, advice)


def _first_allow(config: ServerConfig) -> JsonPath | None:
    if config.always_allow:
        return ("alwaysAllow",)
    if config.permission == "allow":
        return ("permission",)
    allowed = (tool for tool, rule in config.tools.items() if rule.permission == "allow")
    return next((("tools", tool, "permission") for tool in allowed), None)
