"""What a running or failed server says about its entry."""

from collections.abc import Iterator
from itertools import islice

from saarthi_mcp.config.checks.rules import must_keep_its_item
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import ToolRule
from saarthi_mcp.config.format.restrictions import states_any
from saarthi_mcp.config.format.tool_names import fits, is_pattern
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, problem
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.failure import SignInNeeded
from saarthi_mcp.host.catalog.arguments import mismatches
from saarthi_mcp.host.inspection import sandbox_refusals
from saarthi_mcp.host.inspection.twins import sharing_fix
from saarthi_mcp.host.state.census import Twin
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node
from saarthi_mcp.wording import listed

_MOST_SUGGESTIONS = 20


def live_problems(definition: Definition, connection: Connection, twin: Twin | None = None) -> Iterator[Problem]:
    name, label, failure = definition.name, definition.entry.node.label, connection.failure
    show_log = Fix("Show the log", action="showLog", subject=name)
    if isinstance(failure, SignInNeeded):
        yield problem("needs-sign-in", label, failure.message, Fix("Sign in", action="signIn", subject=name))
    elif failure:
        at = definition.entry.at("command" if definition.config.transport == "stdio" else "url")
        message = f"{failure.message}\n{twin.explanation}" if twin else failure.message
        refusal = sandbox_refusals.last_refusal(connection)
        opening = sandbox_refusals.fix_for(definition, refusal) if refusal and refusal.message in message else None
        restart = Fix("Restart", action="restart", subject=name)
        yield problem("start-failed", at, message, twin and sharing_fix(definition, twin), opening, restart, show_log)
    yield from sandbox_refusals.call_problems(definition, connection)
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
        yield from _unknown_arguments(entry, tool, rule, catalog)
        if rule.arguments and tool in catalog.tools:
            defaults = definition.variables.expand_all(rule.arguments)
            for path, message in mismatches(catalog.tools[tool]["inputSchema"], defaults, partial=True):
                at = entry.at("tools", tool, "arguments", *path)
                yield problem("invalid-arguments", at, f"This default does not fit the tool's schema. {message}")


def _unknown_arguments(entry: Entry, name: str, rule: ToolRule, catalog: Catalog) -> Iterator[Problem]:
    tools = [tool for each, tool in catalog.tools.items() if fits(each, name)] if rule.require else []
    taken = {tool["name"]: tool["inputSchema"].get("properties") for tool in tools}
    for argument in rule.require:
        if lacking := {tool: names for tool, names in taken.items() if names is not None and argument not in names}:
            label = entry.at("tools", name, "require", argument).label
            known = next(iter(lacking.values()))
            meant = nearest(argument, known, cutoff=0.6) if len(lacking) == len(tools) else None
            fix = Fix(f'Change to "{meant}"', [entry.editor.replace(label, meant)]) if meant else None
            advice = f'Did you mean "{meant}"?' if meant else f"It takes: {listed(list(known), most=12) or 'nothing'}."
            message = f'There is no argument "{argument}" in {listed(list(lacking))}, so its calls are denied. {advice}'
            yield problem("invalid-arguments", label, message, fix)


def unknown_tools(editor: Editor, server: str, holder: Node, catalog: Catalog) -> Iterator[Problem]:
    """`holder` is a list of tool names, or an object with them as keys."""
    # A list among a profile's rules is its "onlyTools", and no tool.
    nodes = (node for node in holder.children if not isinstance(node.value, list))
    named = ((node, node.label.value) for node in nodes if isinstance(node.label.value, str))
    unknown = (
        (node, tool)
        for node, tool in named
        if tool not in catalog.tools and tool not in catalog.set_aside and not _matches_any(tool, catalog)
    )
    for node, tool in islice(unknown, _MOST_SUGGESTIONS):
        meant = None if is_pattern(tool) else nearest(tool, catalog.tools, cutoff=0.5)
        message = f'"{server}" has no tool {"like " if is_pattern(tool) else ""}"{tool}".' + (
            f' Did you mean "{meant}"?' if meant else ""
        )
        # The server may bring the tool back, so its restriction is never removed, and moved only to a near miss.
        restricted = holder.name == "disabledTools" or node.value in ("ask", "deny") or states_any(node.value)
        rename = remove = None
        if meant and nearest(tool, [meant], cutoff=0.85 if restricted else 0.7) and not holder.find(meant):
            rename = Fix(f'Change to "{meant}"', [editor.replace(node.label, meant)])
        if not (restricted or must_keep_its_item(holder)):
            remove = Fix("Remove it", editor.change(holder, remove=[node]))
        yield problem("unknown-tool", node.label, message, rename, remove)


def _matches_any(name: str, catalog: Catalog) -> bool:
    return name == "*" or (is_pattern(name) and any(fits(tool, name) for tool in catalog.tools))
