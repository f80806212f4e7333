"""What a running or failed server says about its entry."""

from collections.abc import Iterator
from itertools import islice

from saarthi_mcp.config.checks.rules import must_keep_its_item
from saarthi_mcp.config.format.restrictions import states_any
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, problem
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.failure import SignInNeeded
from saarthi_mcp.host.catalog.arguments import mismatches
from saarthi_mcp.host.inspection.twins import sharing_fix
from saarthi_mcp.host.state.census import Twin
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node

_MOST_SUGGESTIONS = 20


def live_problems(definition: Definition, connection: Connection, twin: Twin | None = None) -> Iterator[Problem]:
    name, label, failure = definition.name, definition.entry.node.label, connection.failure
    show_log = Fix("Show the log", action="showLog", subject=name)
    if isinstance(failure, SignInNeeded):
        yield problem("needs-sign-in", label, failure.message, Fix("Sign in", action="signIn", subject=name))
    elif failure:
        at = definition.entry.at("command" if definition.config.transport == "stdio" else "url")
        message = f"{failure.message}\n{twin.explanation}" if twin else failure.message
        restart = Fix("Restart", action="restart", subject=name)
        yield problem("start-failed", at, message, twin and sharing_fix(definition, twin), restart, show_log)
    if connection.prints_noise:
        message = "The server prints other text on stdout. Saarthi skips it, but it should go to stderr."
        yield problem("stdout-noise", label, message, show_log)
    for message in list_failures(connection):
        yield problem("list-failed", label, message, show_log)
    if connection.is_connected and connection.catalog:
        for tool, fault in list(connection.catalog.set_aside.items())[:_MOST_SUGGESTIONS]:
            yield problem("invalid-tool", label, f'The tool "{tool}" is set aside: {fault}. Tell the server\'s author.')
        yield from _tool_problems(definition, connection.catalog)


def list_failures(connection: Connection) -> list[str]:
    return [
        f"{fault.message}\nIts {kind} could not be listed in full." for kind, fault in connection.list_faults.items()
    ]


def _tool_problems(definition: Definition, catalog: Catalog) -> Iterator[Problem]:
    entry = definition.entry
    for key in ("alwaysAllow", "disabledTools", "enabledTools", "tools"):
        for source in entry.sources.get(key, ()):
            yield from unknown_tools(entry.editor, definition.name, source.node, catalog)
    for tool, rule in definition.config.tools.items():
        if rule.arguments and tool in catalog.tools:
            defaults = definition.variables.expand_all(rule.arguments)
            for path, message in mismatches(catalog.tools[tool]["inputSchema"], defaults, partial=True):
                at = entry.at("tools", tool, "arguments", *path)
                yield problem("invalid-arguments", at, f"This default does not fit the tool's schema. {message}")


def unknown_tools(editor: Editor, server: str, holder: Node, catalog: Catalog) -> Iterator[Problem]:
    """`holder` is a list of tool names, or an object with them as keys."""
    # A list among a profile's rules is its "onlyTools", and no tool.
    nodes = (node for node in holder.children if not isinstance(node.value, list))
    named = ((node, node.label.value) for node in nodes if isinstance(node.label.value, str))
    unknown = (
        (node, tool)
        for node, tool in named
        if tool not in catalog.tools and tool not in catalog.set_aside and "*" not in tool
    )
    for node, tool in islice(unknown, _MOST_SUGGESTIONS):
        meant = nearest(tool, catalog.tools, cutoff=0.5)
        message = f'"{server}" has no tool "{tool}".' + (f' Did you mean "{meant}"?' if meant else "")
        # The server may bring the tool back, so its restriction is never removed, and moved only to a near miss.
        restricted = holder.name == "disabledTools" or node.value in ("ask", "deny") or states_any(node.value)
        rename = remove = None
        if meant and nearest(tool, [meant], cutoff=0.85 if restricted else 0.7) and not holder.find(meant):
            rename = Fix(f'Change to "{meant}"', [editor.replace(node.label, meant)])
        if not (restricted or must_keep_its_item(holder)):
            remove = Fix("Remove it", editor.change(holder, remove=[node]))
        yield problem("unknown-tool", node.label, message, rename, remove)
