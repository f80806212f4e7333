"""What an agent gets: function definitions, instructions, search, and calls by qualified name."""

import asyncio
from contextlib import suppress

from saarthi_mcp.config.values.launch import in_any_folder
from saarthi_mcp.connections import apps
from saarthi_mcp.connections.catalog import Kind
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.names import AGENT_PATTERN, may_belong_to
from saarthi_mcp.host.catalog.offers import OWN_SERVER
from saarthi_mcp.host.catalog.search import ToolIndex
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import calls, creation_tools
from saarthi_mcp.host.serving.unavailable import missing_values, unavailable_note
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.tool_catalog import Search, Similarities
from saarthi_mcp.host.views import AgentContext, Tool
from saarthi_mcp.wire import Json

WARM_UP_SECONDS = 10
# Sooner than the wait ends, as a client may lose patience and kill the gateway before then.
_MUTE_AFTER_SECONDS = 8
# Its silence may have been a first download.
_SECOND_CHANCE_SECONDS = 3


async def warm_up(host: Host) -> None:
    """Waits a while for servers of which nothing is cached. One that was mute on an earlier start gets less."""
    host.look_again()
    cold = [each for each in _wanted(host) if each.catalog is None]
    for connection in cold:
        connection.start_to_list()
    awaited = [each for each in cold if not each.waited_for]
    await asyncio.gather(*(_wait_for_first_list(host, each) for each in awaited))
    # One that was replaced meanwhile, as when the client's roots came, has a successor to wait for.
    if any(each.stopped for each in awaited):
        await warm_up(host)


async def wake_for_list(host: Host, kind: Kind) -> None:
    """Starts the servers whose cache lacks this list, and waits a moment for them. Each gets one try."""
    lacking = [each for each in _wanted(host) if each.catalog and kind in each.catalog.unlisted and not each.waited_for]
    for connection in lacking:
        connection.start_to_list()
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECOND_CHANCE_SECONDS):
            for connection in lacking:
                while _is_on_its_way(connection):
                    await connection.changed()
    for connection in lacking:
        connection.waited_for = True


def _wanted(host: Host) -> list[Connection]:
    return [each for name, each in host.connections.items() if not host.permissions.leaves_out(host.definitions[name])]


async def _wait_for_first_list(host: Host, connection: Connection) -> None:
    mark = in_any_folder(connection.launch)
    if host.catalog_cache.was_mute(mark):
        await _stays_silent(connection, _SECOND_CHANCE_SECONDS)
    elif await _stays_silent(connection, _MUTE_AFTER_SECONDS):
        host.catalog_cache.note_mute(mark)
        await _stays_silent(connection, WARM_UP_SECONDS - _MUTE_AFTER_SECONDS)
    connection.waited_for = True


async def _stays_silent(connection: Connection, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while _is_silent(connection):
                await connection.changed()
    return _is_silent(connection)


def _is_silent(connection: Connection) -> bool:
    return connection.catalog is None and _is_on_its_way(connection)


def _is_on_its_way(connection: Connection) -> bool:
    return connection.state in ("starting", "retrying") and not connection.stopped


async def wait_for_tools(host: Host) -> None:
    await warm_up(host)
    await offers.refresh_lists(host, "tools")


def usable_tools(host: Host, profile: str | None) -> list[Tool]:
    return _not_denied(host, profile) + creation_tools.offered(host, profile)


def _not_denied(host: Host, profile: str | None) -> list[Tool]:
    tools = offers.list_tools(host, None, profile)
    return [tool for tool in tools if tool["permission"] != "deny" and apps.is_visible_to("model", tool["definition"])]


def description_for_agents(tool: Tool) -> str:
    return f"[{tool['server']}] {tool['definition'].get('description') or tool['name']}"


async def agent_context(host: Host, profile: str | None) -> AgentContext:
    await wait_for_tools(host)
    return {
        "instructions": instructions(host, profile),
        "tools": [
            {
                "name": tool["qualifiedName"],
                "description": description_for_agents(tool),
                "inputSchema": offers.schema_for_agents(tool),
            }
            for tool in usable_tools(host, profile)
        ],
    }


def allowed_servers(host: Host, profile: str | None) -> list[str]:
    rules = host.permissions.rules
    return [name for name in host.connections if not rules(host.definitions[name], profile).server_refusal]


def guidance(host: Host, name: str) -> str:
    """What a server and the user say about how to use it."""
    catalog, users = host.connections[name].catalog, host.definitions[name].instructions
    own = catalog and host.tool_catalog.shown(name, catalog).instructions
    return "\n".join(filter(None, [own, users and f"From the user: {users}"]))


def instructions(host: Host, profile: str | None) -> str:
    sections: list[str] = []
    for name in allowed_servers(host, profile):
        if host.connections[name].is_offered:
            sections.append("\n".join(filter(None, [f"## {name}", guidance(host, name)])))
    if sections:
        sections.insert(
            0,
            "# MCP servers\nEach tool's description starts with its server's name. "
            "A call may need the user's approval.",
        )
    if note := unavailable_note(host, profile):
        # First, as clients cut long instructions.
        sections.insert(0, note)
    if creation_tools.offered(host, profile):
        sections.append(creation_tools.POINTER)
    return "\n\n".join(sections)


async def find_tools(
    host: Host, query: str, limit: int, profile: str | None = None, *, for_agent: bool = False
) -> list[Tool]:
    """By their words and, as far as the model is ready, by their meaning."""
    similarities = await host.meaning.similarities(query)
    return _search(host, profile, for_agent)(query, limit, similarities)


def search_tools(
    host: Host, query: str, limit: int, profile: str | None = None, *, for_agent: bool = False
) -> list[Tool]:
    """By their words alone."""
    return _search(host, profile, for_agent)(query, limit, {})


def _search(host: Host, profile: str | None, for_agent: bool) -> Search:
    """Denied tools are never found. An empty query lists the first tools."""

    def make_search() -> Search:
        tools = usable_tools(host, profile) if for_agent else _not_denied(host, profile)
        known = {server: each for server, each in host.tool_catalog.words.items() if server in host.definitions}
        index = ToolIndex([(tool["server"], tool["definition"]) for tool in tools], known)
        host.tool_catalog.words = known | index.words_by_server

        def search(query: str, limit: int, similarities: Similarities) -> list[Tool]:
            if not query.strip():
                return tools[:limit]
            return [tools[number] for number in index.search(query, limit, similarities)]

        return search

    return host.tool_catalog.search(profile, for_agent, make_search)


async def resolve_name(host: Host, name: str, pattern: str = AGENT_PATTERN) -> tuple[str, str]:
    if offers.look_up(host, pattern, name) is None:
        await wait_for_tools(host)
        late = [server for server, each in host.connections.items() if _is_silent(each)]
        await host.settle([server for server in late if may_belong_to(name, server, pattern)], WARM_UP_SECONDS)
    if found := offers.look_up(host, pattern, name):
        return found
    causes = [cause for server, cause in missing_values(host).items() if may_belong_to(name, server, pattern)]
    advice = "\n".join(causes) or unavailable_note(host) or "List the tools again."
    raise SaarthiError("unknownTool", f'There is no tool "{name}". {advice}')


async def call(host: Host, server: str, tool: str, arguments: Json, caller: Caller) -> Json:
    if server == OWN_SERVER and any(each["name"] == tool for each in creation_tools.offered(host, caller.profile)):
        return await creation_tools.call(host, tool, arguments, caller)
    return await calls.call_tool(host, server, tool, arguments, caller)
