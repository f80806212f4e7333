"""The gateway's tools: every allowed one, or in search mode the three that stand for them."""

import json
from functools import partial

import mcp_types as types

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway.adapting import listed
from saarthi_mcp.gateway.long_results import URI_PREFIX, LongResults
from saarthi_mcp.gateway.resources import Resources
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.arguments import require_fit
from saarthi_mcp.host.catalog.names import GATEWAY_PATTERN
from saarthi_mcp.host.catalog.offers import OWN_SERVER
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import agents, calls
from saarthi_mcp.host.serving.creation_tools import text_result, tool_definition
from saarthi_mcp.host.serving.own_calls import OwnTool, call_own_tool
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.views import Tool
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json

_SERVER = {"type": "string", "description": "The server's name, as search_tools gave it."}
_SEARCH_TOOLS = {
    each["name"]: each
    for each in (
        tool_definition(
            "search_tools",
            "Find tools on the user's MCP servers by what they do. Gives each one's server, name, "
            "description and input schema.",
            {
                "query": {"type": "string", "description": "What you want to do, in keywords."},
                "limit": {"type": "integer", "minimum": 1, "description": "The most tools to return. Default: 10."},
            },
            ["query"],
            read_only=True,
        ),
        tool_definition(
            "use_mcp_tool",
            "Call a tool that search_tools found.",
            {
                "server": _SERVER,
                "tool": {"type": "string", "description": "The tool's name."},
                "arguments": {"type": "object", "description": "Arguments that fit the tool's input schema."},
            },
            ["server", "tool"],
        ),
        tool_definition(
            "access_mcp_resource",
            "Read a resource of an MCP server.",
            {"server": _SERVER, "uri": {"type": "string", "description": "The resource's URI."}},
            ["server", "uri"],
            read_only=True,
        ),
    )
}
_READ_RESULT = tool_definition(
    "read_result",
    "Read the next page of a result that was cut.",
    {"uri": {"type": "string", "description": "The address that the cut result gave."}},
    ["uri"],
    read_only=True,
)
# A cut result has no structured content, which a client would reject if the tool declared some. Tasks are not relayed.
_NOT_RELAYED = ("outputSchema", "execution")


class Tools:
    def __init__(self, host: Host, options: GatewayOptions, resources: Resources) -> None:
        self._host, self._options, self._resources = host, options, resources
        self._long = LongResults()

    def listed(self) -> list[Json]:
        if not self._host.resolution.settings.enabled:
            return []
        # Listed before any result is cut, because some clients list only once.
        read_result = {**_READ_RESULT, "name": self._read_result_name()}
        if self._options.search:
            return [*_SEARCH_TOOLS.values(), read_result]
        names = offers.tool_names(self._host, GATEWAY_PATTERN)
        usable = agents.usable_tools(self._host, self._options.profile)
        tools = listed(types.Tool, (_relayed(tool, names[tool["server"], tool["name"]]) for tool in usable))
        return [*tools, read_result]

    async def call(self, name: str, arguments: Json, caller: Caller) -> Json:
        """A refusal or failure is a result, so that the model reads it."""
        try:
            if self._options.search and name in _SEARCH_TOOLS:
                return await self._call_stand_in(name, arguments, caller)
            server, tool = await agents.resolve_name(self._host, name, GATEWAY_PATTERN)
            if (server, tool) == (OWN_SERVER, _READ_RESULT["name"]):
                return await call_own_tool(self._host, OwnTool(_READ_RESULT, self._read_result), arguments, caller)
            return await self._call(server, tool, arguments, caller)
        except SaarthiError as error:
            return {**text_result(error.message), "isError": True}

    def page(self, uri: str) -> str:
        return self._long.page(uri, self._how_to_read())

    def cut_resource(self, uri: str, read: Json) -> Json:
        whole = _as_tool_result(read)
        if (shortened := self._cut(whole)) is whole:
            return read
        page, *others = shortened["content"]
        return {
            **read,
            "contents": [
                {"uri": uri, "mimeType": "text/plain", "text": page["text"]},
                *(each["resource"] for each in others),
            ],
        }

    async def _call_stand_in(self, name: str, arguments: Json, caller: Caller) -> Json:
        definition = _SEARCH_TOOLS[name]
        if name == "use_mcp_tool":
            # Only an envelope: the call inside it is the one that is decided and recorded.
            require_fit(definition, arguments)
            return await self._call(arguments["server"], arguments["tool"], arguments.get("arguments") or {}, caller)
        run = self._search if name == "search_tools" else self._read_resource
        return await call_own_tool(self._host, OwnTool(definition, partial(run, caller)), arguments, caller)

    async def _search(self, caller: Caller, arguments: Json) -> Json:
        await agents.wait_for_tools(self._host)
        limit = int(arguments.get("limit", 10))
        found = agents.search_tools(self._host, arguments["query"], limit, caller.profile, for_agent=True)
        return self._cut(text_result(json.dumps({"tools": list(map(_search_hit, found))}, ensure_ascii=False)))

    async def _read_resource(self, caller: Caller, arguments: Json) -> Json:
        if arguments["uri"].startswith(URI_PREFIX):
            return await self._read_result(arguments)
        read = await calls.request(self._host, arguments["server"], "resources/read", {"uri": arguments["uri"]}, caller)
        return self._cut(_as_tool_result(read))

    async def _read_result(self, arguments: Json) -> Json:
        return text_result(self.page(arguments["uri"]))

    async def _call(self, server: str, tool: str, arguments: Json, caller: Caller) -> Json:
        result = await agents.call(self._host, server, tool, arguments, caller)
        self._resources.note_links(server, result)
        return self._cut(_with_content(result))

    def _cut(self, result: Json) -> Json:
        return self._long.cut(result, self._how_to_read())

    def _how_to_read(self) -> str:
        return f'call {self._read_result_name()} with uri "{{}}"'

    def _read_result_name(self) -> str:
        return offers.tool_names(self._host, GATEWAY_PATTERN)[OWN_SERVER, _READ_RESULT["name"]]


def _with_content(result: Json) -> Json:
    """Whatever a server sent in place of content must not reach the agent as an empty success."""
    if result.get("content") is not None or "structuredContent" in result:
        return {"content": [], **result}
    said = {key: value for key, value in result.items() if key not in ("content", "isError", "resultType", "_meta")}
    return result | (text_result(json.dumps(said, ensure_ascii=False)) if said else {"content": []})


def _as_tool_result(read: Json) -> Json:
    contents = read["contents"] if isinstance(read.get("contents"), list) else []
    return {"content": [{"type": "resource", "resource": each} for each in contents]}


def _relayed(tool: Tool, name: str) -> Json:
    definition = {key: value for key, value in tool["definition"].items() if key not in _NOT_RELAYED}
    return {
        **definition,
        "name": name,
        "description": agents.description_for_agents(tool),
        "inputSchema": offers.schema_for_agents(tool),
    }


def _search_hit(tool: Tool) -> Json:
    description = tool["definition"].get("description") or ""
    return {
        "server": tool["server"],
        "name": tool["name"],
        "description": description,
        "inputSchema": offers.schema_for_agents(tool),
    }
