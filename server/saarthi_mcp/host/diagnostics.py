"""Everything worth saying about a config file: its text, this machine, the other files and the live servers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from saarthi_mcp.config.checks.machine import absolute_paths
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.files import ConfigFile
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, Related, problem
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.failure import SignInNeeded
from saarthi_mcp.host.arguments import mismatches
from saarthi_mcp.host.definitions import UNTRUSTED, Definition, Resolution
from saarthi_mcp.host.host import Host
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node

_MOST_SUGGESTIONS = 20


def diagnose(host: Host, file: ConfigFile) -> list[Problem]:
    """`file` may be a saved file, or what is being typed. Nothing starts either way."""
    resolution = host.resolution.afresh()
    problems = [*file.problems, *_settings_problems(resolution, file), *_profile_problems(host, file)]
    for name, entry in file.entries.items():
        problems += entry.problems
        winner = host.definitions.get(name)
        if winner and _hides(host, winner, file):
            problems.append(_shadowed(entry, winner))
            continue
        definition = winner if winner and winner.entry is entry else resolution.define(file, entry)
        problems += definition.machine_problems
        if entry.config:
            problems += _hints(resolution, definition)
        connection = host.connections.get(name)
        if connection and connection.launch == definition.launch:
            problems += _live_problems(definition, connection)
    masked = (
        each if (text := host.masker.text(each.message)) == each.message else replace(each, message=text)
        for each in problems
    )
    return sorted(masked, key=lambda each: each.start)


def _settings_problems(resolution: Resolution, file: ConfigFile) -> Iterator[Problem]:
    ca_file, root = resolution.ca_file(file.settings), file.document.root
    if ca_file and root and not ca_file.is_file():
        message = f'{ca_file} does not exist, so HTTPS servers cannot connect. Correct "caFile".'
        yield problem("path-not-found", root.nearest("settings", "caFile"), message)


def _profile_problems(host: Host, file: ConfigFile) -> Iterator[Problem]:
    profiles = file.document.root.find("profiles") if file.document.root and file.profiles else None
    known, editor = {*host.definitions, *file.entries}, Editor(file.document)
    for server in (
        each for profile in (profiles.children if profiles else ()) for each in profile.children if each.key
    ):
        connection = host.connections.get(server.name)
        # An unknown name may be another project's server, so only a near miss is worth a word.
        if server.name not in known and (meant := nearest(server.name, known)):
            fix = Fix(f'Change to "{meant}"', [editor.replace(server.label, meant)])
            yield problem(
                "unknown-server", server.label, f'There is no server "{server.name}". Did you mean "{meant}"?', fix
            )
        elif connection and connection.live and connection.catalog:
            yield from _unknown_tools(editor, server.name, server, connection.catalog)


def _unknown_tools(editor: Editor, server: str, holder: Node, catalog: Catalog) -> Iterator[Problem]:
    """`holder` is a list of tool names, or an object with them as keys."""
    named = ((node, node.label.value) for node in holder.children if isinstance(node.label.value, str))
    unknown = (
        (node, tool)
        for node, tool in named
        if tool not in catalog.tools and tool not in catalog.set_aside and "*" not in tool
    )
    for node, tool in islice(unknown, _MOST_SUGGESTIONS):
        meant = nearest(tool, catalog.tools, cutoff=0.5)
        message = f'"{server}" has no tool "{tool}".' + (f' Did you mean "{meant}"?' if meant else "")
        rename = Fix(f'Change to "{meant}"', [editor.replace(node.label, meant)]) if meant else None
        # An empty "enabledTools" would enable everything.
        is_last_enabled = holder.name == "enabledTools" and len(holder.children) == 1
        remove = None if is_last_enabled else Fix("Remove it", editor.change(holder, remove=[node]))
        yield problem("unknown-tool", node.label, message, rename, remove)


def _hides(host: Host, winner: Definition, file: ConfigFile) -> bool:
    if winner.location == file.location:
        return False
    order = [source.saved.location for source in host.resolution.sources]
    return file.location in order and order.index(winner.location) < order.index(file.location)


def _shadowed(entry: Entry, winner: Definition) -> Problem:
    label = winner.entry.node.label
    related = Related(winner.location.path, label.start, label.end, "This entry is used instead.")
    message = f'{winner.location.path} also has "{entry.name}", and wins. This entry does not run here.'
    return problem("shadowed", entry.node.label, message, related=related)


def _hints(resolution: Resolution, definition: Definition) -> Iterator[Problem]:
    entry, config, block = definition.entry, definition.config, definition.block
    if definition.location.folder:
        yield from islice(absolute_paths(entry, definition.location.folder), _MOST_SUGGESTIONS)
    if config.disabled:
        return
    if block and block.code in ("self-reference", "restricted-workspace"):
        yield problem(
            "self-reference" if block.code == "self-reference" else "untrusted", entry.node.label, block.message
        )
    elif definition.trust.state in UNTRUSTED and not (block and block.state == "invalid"):
        fix = Fix("Review and trust", action="trust", subject=entry.name)
        yield problem("untrusted", entry.node.label, UNTRUSTED[definition.trust.state], fix)
    settings = resolution.settings if definition.location.folder else definition.file.settings
    if settings.mode == "ask":
        allows = (
            [("alwaysAllow",)] if config.always_allow else [("permission",)] if config.permission == "allow" else []
        )
        allows += [("tools", tool, "permission") for tool, rule in config.tools.items() if rule.permission == "allow"]
        for path in allows[:1]:
            message = 'Auto-approval is off ("mode" is "ask"), so every call is still asked about.'
            fix = Fix("Turn on auto-approval", action="enableAutoApproval")
            yield problem("auto-approve-off", entry.at(*path).label, message, fix)


def _live_problems(definition: Definition, connection: Connection) -> Iterator[Problem]:
    name, label, failure = definition.name, definition.entry.node.label, connection.failure
    show_log = Fix("Show the log", action="showLog", subject=name)
    if isinstance(failure, SignInNeeded):
        yield problem("needs-sign-in", label, failure.message, Fix("Sign in", action="signIn", subject=name))
    elif failure:
        at = definition.entry.at("command" if definition.config.transport == "stdio" else "url")
        yield problem("start-failed", at, failure.message, Fix("Restart", action="restart", subject=name), show_log)
    if connection.live and connection.live.session.link.noisy:
        message = "The server prints other text on stdout. Saarthi skips it, but it should go to stderr."
        yield problem("stdout-noise", label, message, show_log)
    if connection.live and connection.catalog:
        for tool, fault in list(connection.catalog.set_aside.items())[:_MOST_SUGGESTIONS]:
            yield problem("invalid-tool", label, f'The tool "{tool}" is set aside: {fault}. Tell the server\'s author.')
        yield from _tool_problems(definition, connection.catalog)


def _tool_problems(definition: Definition, catalog: Catalog) -> Iterator[Problem]:
    entry = definition.entry
    for key in ("alwaysAllow", "disabledTools", "enabledTools", "tools"):
        for source in entry.sources.get(key, ()):
            yield from _unknown_tools(entry.editor, definition.name, source.node, catalog)
    for tool, rule in definition.config.tools.items():
        if rule.arguments and tool in catalog.tools:
            defaults = definition.variables.expand_all(rule.arguments)
            for path, message in mismatches(catalog.tools[tool]["inputSchema"], defaults, partial=True):
                at = entry.at("tools", tool, "arguments", *path)
                yield problem("invalid-arguments", at, f"This default does not fit the tool's schema. {message}")
