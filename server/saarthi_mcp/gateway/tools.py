"""The gateway's tools: every allowed one, or in search mode the three that stand for them."""

import json
from dataclasses import replace
from functools import partial
from itertools import starmap

from saarthi_mcp.connections import apps
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway import instructions
from saarthi_mcp.gateway.adapting import listed
from saarthi_mcp.gateway.app_tools import AppTools
from saarthi_mcp.gateway.long_results import URI_PREFIX, LongResults
from saarthi_mcp.gateway.own_tools import READ_RESULT, SEARCH_TOOLS
from saarthi_mcp.gateway.resources import Resources
from saarthi_mcp.gateway.routing import named_in
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.arguments import require_fit
from saarthi_mcp.host.catalog.names import GATEWAY_PATTERN
from saarthi_mcp.host.catalog.offers import OWN_SERVER
from saarthi_mcp.host.catalog.results import warning_in
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import agents, calls
from saarthi_mcp.host.serving.creation_tools import text_result
from saarthi_mcp.host.serving.own_calls import OwnTool, call_own_tool
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.views import Tool
from saarthi_mcp.messages import shapes
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json

# A cut result has no structured content, which a client would reject if the tool declared some. And it is Saarthi that
# asks a server for a task, not the client.
_NOT_RELAYED = ("outputSchema", "execution")


def is_own_uri(uri: str) -> bool:
    return uri == instructions.URI or uri.startswith(URI_PREFIX)


def failed(error: SaarthiError) -> Json:
    """A refusal or failure is a result, so that the model reads it."""
    return {**text_result(error.message), "isError": True}


class Tools:
    def __init__(self, host: Host, options: GatewayOptions, resources: Resources) -> None:
        self._host, self._options, self._resources = host, options, resources
        self._long, self._instructions = LongResults(), instructions.Instructions(host, options)

    def listed(self, draws_apps: bool = False) -> list[Json]:
        if not self._host.resolution.settings.enabled:
            return []
        # Listed before any result is cut, because some clients list only once.
        read_result = {**READ_RESULT, "name": self._read_result_name()}
        if self._options.search:
            return [*SEARCH_TOOLS.values(), read_result]
        tools = agents.usable_tools(self._host, self._options.profile)
        if not draws_apps:
            return listed(shapes.Tool, [*map(self._relayed, tools), read_result])
        app = AppTools(self._host, self._options.profile)
        qualified = [
            *((each["server"], self._relayed(each)) for each in tools + app.app_only),
            (OWN_SERVER, read_result),
        ]
        unqualified = ({**self._relayed(each), "name": name} for name, each in app.by_own_name.items())
        return listed(
            shapes.Tool,
            [
                *starmap(app.kept_from_other_pages, qualified),
                *(apps.visible_only_to("app", each) for each in unqualified),
            ],
        )

    async def call(self, name: str, arguments: Json, caller: Caller) -> Json:
        try:
            return await self.run(name, arguments, caller)
        except SaarthiError as error:
            return failed(error)

    async def run(self, name: str, arguments: Json, caller: Caller) -> Json:
        if self._options.search and name in SEARCH_TOOLS:
            return await self._call_stand_in(name, arguments, caller)
        if caller.relayed.draws_apps and (own := await self._by_own_name(name)):
            return await self._call(own["server"], name, arguments, caller, from_page=True)
        server, tool = await agents.resolve_name(self._host, name, GATEWAY_PATTERN)
        if (server, tool) == (OWN_SERVER, READ_RESULT["name"]):
            return await call_own_tool(self._host, OwnTool(READ_RESULT, self._read_result), arguments, caller)
        from_page = not apps.is_visible_to("model", self._definition(server, tool))
        return await self._call(server, tool, arguments, caller, from_page=from_page)

    def page(self, uri: str) -> str:
        return self._long.page(uri, self.how_to_read())

    async def read_own(self, uri: str) -> str:
        if uri != instructions.URI:
            return self.page(uri)
        await agents.warm_up(self._host)
        return self._cut(text_result(self._instructions.whole()))["content"][0]["text"]

    def how_to_read(self) -> str:
        """It has a `{}` for the address."""
        return f'call {self._read_result_name()} with uri "{{}}"'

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
        definition = SEARCH_TOOLS[name]
        # Only a model calls these, and no page is drawn for a tool that is not listed.
        caller = replace(caller, relayed=replace(caller.relayed, draws_apps=False))
        if name == "use_mcp_tool":
            # Only an envelope: the call inside it is the one that is decided and recorded.
            require_fit(definition, arguments)
            return await self._call(arguments["server"], arguments["tool"], arguments.get("arguments") or {}, caller)
        run = self._search if name == "search_tools" else self._read_resource
        return await call_own_tool(self._host, OwnTool(definition, partial(run, caller)), arguments, caller)

    async def _search(self, caller: Caller, arguments: Json) -> Json:
        await agents.wait_for_tools(self._host)
        limit = int(arguments.get("limit", 10))
        found = await agents.find_tools(self._host, arguments["query"], limit, caller.profile, for_agent=True)
        guidance = self._instructions.for_hits((each["server"] for each in found), self.how_to_read())
        hits = {"tools": list(map(_search_hit, found)), "instructions": guidance}
        return self._cut(text_result(json.dumps(hits, ensure_ascii=False)))

    async def _read_resource(self, caller: Caller, arguments: Json) -> Json:
        if is_own_uri(arguments["uri"]):
            return await self._read_result(arguments)
        server, uri = named_in(arguments["uri"]) or (arguments["server"], arguments["uri"])
        return self._cut(
            _as_tool_result(await calls.request(self._host, server, "resources/read", {"uri": uri}, caller))
        )

    async def _read_result(self, arguments: Json) -> Json:
        return text_result(await self.read_own(arguments["uri"]))

    async def _by_own_name(self, name: str) -> Tool | None:
        if name in offers.tool_names(self._host, GATEWAY_PATTERN).values():
            return None
        await agents.warm_up(self._host)
        return AppTools(self._host, self._options.profile).by_own_name.get(name)

    async def _call(self, server: str, tool: str, arguments: Json, caller: Caller, *, from_page: bool = False) -> Json:
        if from_page:
            # A client confirms its model's calls, and not a page's.
            caller = replace(caller, confirms_itself=False)
        result = await agents.call(self._host, server, tool, arguments, caller)
        result = _with_content(self._resources.note_links(server, result))
        if from_page:
            return result
        if caller.relayed.draws_apps and "structuredContent" in result and apps.page_of(self._definition(server, tool)):
            # The page is drawn from the structured content, so only the text is cut.
            return _with_warning(result | self._cut({"content": result["content"]}), warning_in(result))
        return _with_warning(self._cut(result), warning_in(result))

    def _definition(self, server: str, tool: str) -> Json:
        connection = self._host.connections.get(server)
        return connection.catalog.tools.get(tool, {}) if connection and connection.catalog else {}

    def _relayed(self, tool: Tool) -> Json:
        definition = {key: value for key, value in tool["definition"].items() if key not in _NOT_RELAYED}
        return {
            **self._resources.with_page_address(tool["server"], definition),
            "name": offers.tool_names(self._host, GATEWAY_PATTERN)[tool["server"], tool["name"]],
            "description": agents.description_for_agents(tool),
            "inputSchema": offers.schema_for_agents(tool),
        }

    def _cut(self, result: Json) -> Json:
        return self._long.cut(result, self.how_to_read())

    def _read_result_name(self) -> str:
        return offers.tool_names(self._host, GATEWAY_PATTERN)[OWN_SERVER, READ_RESULT["name"]]


def _with_content(result: Json) -> Json:
    """Whatever a server sent in place of content must not reach the agent as an empty success."""
    if result.get("content") is not None or "structuredContent" in result:
        return {"content": [], **result}
    said = {key: value for key, value in result.items() if key not in ("content", "isError", "resultType", "_meta")}
    return result | (text_result(json.dumps(said, ensure_ascii=False)) if said else {"content": []})


def _with_warning(result: Json, warning: str | None) -> Json:
    """A model does not read `_meta`."""
    if warning is None or not isinstance(result["content"], list):
        return result
    # Clients show a model the structured content only where there is no other.
    unshown = "structuredContent" in result and not result["content"]
    texts = [*([json.dumps(result["structuredContent"], ensure_ascii=False)] if unshown else []), f"Warning: {warning}"]
    return {**result, "content": [*result["content"], *({"type": "text", "text": each} for each in texts)]}


def _as_tool_result(read: Json) -> Json:
    contents = read["contents"] if isinstance(read.get("contents"), list) else []
    return {"content": [{"type": "resource", "resource": each} for each in contents]}


def _search_hit(tool: Tool) -> Json:
    description = tool["definition"].get("description") or ""
    return {
        "server": tool["server"],
        "name": tool["name"],
        "description": description,
        "inputSchema": offers.schema_for_agents(tool),
    }
