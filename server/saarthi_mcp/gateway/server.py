"""The MCP server that stands for all the others."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

import mcp_types as types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.session import ServerSession
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    PromptsListChanged,
    ResourcesListChanged,
    ToolsListChanged,
)
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from saarthi_mcp import __version__
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway import adapting
from saarthi_mcp.gateway.asking import Exchange, Exchanges, RequestContext
from saarthi_mcp.gateway.long_results import URI_PREFIX
from saarthi_mcp.gateway.resources import Resources
from saarthi_mcp.gateway.tools import Tools
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import agents, calls
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json, well_formed

_NOT_CACHEABLE = {"ttlMs": 0, "cacheScope": "private"}
_MOST_SESSIONS = 64
_LONGEST_SERVER_LIST = 1_000
_OTHER_LISTS_SECONDS = 2


class Gateway(Server[Any]):
    def __init__(self, host: Host, options: GatewayOptions) -> None:
        super().__init__("saarthi", version=__version__, title="Saarthi MCP")
        self._host, self._options = host, options
        self._resources = Resources(host, options)
        self._tools = Tools(host, options, self._resources)
        self._exchanges = Exchanges()
        self._bus = InMemorySubscriptionBus()
        self._sessions: deque[ServerSession] = deque(maxlen=_MOST_SESSIONS)
        self._lists = {
            "tools/list": ("tools", self._tools.listed),
            "prompts/list": ("prompts", self._resources.prompts),
            "resources/list": ("resources", self._resources.resources),
            "resources/templates/list": ("resourceTemplates", self._resources.templates),
        }
        # What clients were last given or told of, by method.
        self._known: dict[str, list[Json]] = {}
        self._relays = {
            "tools/call": self._call_tool,
            "resources/read": self._read_resource,
            "prompts/get": self._get_prompt,
            "completion/complete": self._complete,
        }
        self.middleware = [cast(Any, self._relay)]
        self.get_tool_input_schema = lambda _: None
        for method in self._lists:
            self.add_request_handler(method, types.PaginatedRequestParams, self._list)
        self.add_request_handler(
            "subscriptions/listen", types.SubscriptionsListenRequestParams, ListenHandler(self._bus)
        )

    def get_capabilities(self, *arguments: Any, **options: Any) -> types.ServerCapabilities:
        return (
            super()
            .get_capabilities(*arguments, **options)
            .model_copy(update={"completions": types.CompletionsCapability()})
        )

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(True, True, True))

    @asynccontextmanager
    async def announcing_changes(self) -> AsyncIterator[None]:
        changed = asyncio.Event()

        async def announce() -> None:
            while await changed.wait():
                changed.clear()
                for method in [method for method, known in self._known.items() if self._current(method) != known]:
                    await self._announce(method)

        self._host.changes.listeners.append(lambda _: changed.set())
        task = asyncio.create_task(announce())
        try:
            yield
        finally:
            task.cancel()

    def _current(self, method: str) -> list[Json]:
        self._known[method] = well_formed(self._lists[method][1]())
        return self._known[method]

    async def _announce(self, method: str) -> None:
        event, send = {
            "tools": (ToolsListChanged(), ServerSession.send_tool_list_changed),
            "prompts": (PromptsListChanged(), ServerSession.send_prompt_list_changed),
            "resources": (ResourcesListChanged(), ServerSession.send_resource_list_changed),
        }[method.partition("/")[0]]
        await self._bus.publish(event)
        for session in list(self._sessions):
            with suppress(Exception):  # Its client has gone.
                await asyncio.wait_for(send(session), _OTHER_LISTS_SECONDS)

    async def _list(self, context: RequestContext, _params: Any) -> Json:
        if context.method != "tools/list":
            await self._wait_for(context.method)
            await offers.refresh_lists(self._host, "prompts" if context.method == "prompts/list" else "resources")
        elif not self._options.search:
            await agents.wait_for_tools(self._host)
        return {
            self._lists[context.method][0]: self._current(context.method),
            "resultType": "complete",
            **_NOT_CACHEABLE,
        }

    async def _wait_for(self, method: str) -> None:
        await agents.warm_up(self._host)
        with suppress(TimeoutError):
            names, kind = list(self._host.connections), "prompts" if method.startswith("prompts") else "resources"
            await asyncio.wait_for(offers.settle_lists(self._host, kind, names), _OTHER_LISTS_SECONDS)

    async def _relay(self, context: RequestContext, call_next: Callable[[RequestContext], Awaitable[Any]]) -> Any:
        """Relayed results go out from here, since the SDK's typed handlers would drop unknown fields."""
        relay = self._relays.get(context.method)
        if context.method == "notifications/initialized":
            self._sessions.append(context.session)
        if relay is None or context.request_id is None:
            result = await call_next(context)
            introduces = context.method in ("initialize", "server/discover")
            return {**result, "instructions": well_formed(self._instructions())} if introduces else result
        try:
            result = well_formed(await self._exchanges.run(context, partial(relay, dict(context.params or {}))))
        except SaarthiError as error:
            raise MCPError(
                types.INVALID_PARAMS if error.kind == "invalidArguments" else types.INTERNAL_ERROR,
                well_formed(error.message),
            ) from None
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            return {key: value for key, value in result.items() if key != "resultType"}
        meta = result["_meta"] if isinstance(result.get("_meta"), dict) else {}
        return {
            "resultType": "complete",
            **result,
            "_meta": {**meta, types.SERVER_INFO_META_KEY: self.server_info_stamp},
        }

    def _instructions(self) -> str:
        if not self._options.search or not self._host.resolution.settings.enabled:
            return agents.instructions(self._host, self._options.profile)
        servers = ", ".join(agents.allowed_servers(self._host, self._options.profile))[:_LONGEST_SERVER_LIST]
        return (
            "Find a tool with search_tools, then call it with use_mcp_tool. Servers: "
            f"{servers}\n{agents.unavailable_note(self._host)}"
        )

    def _caller(self, exchange: Exchange) -> Caller:
        """In the editor its own prompts ask the user. Anywhere else the client does."""
        user = self._host.user if self._host.user.approve else Caller(approve=exchange.approve, elicit=exchange.elicit)
        confirms = self._options.leave_ask_to_client
        return replace(
            user,
            profile=self._options.profile,
            agent=self._options.agent,
            on_progress=exchange.report_progress,
            confirms_itself=confirms,
        )

    async def _call_tool(self, params: Json, exchange: Exchange) -> Json:
        name, arguments = _field(params, "name", str), _field(params, "arguments", dict, {})
        result = await self._tools.call(name, arguments, self._caller(exchange))
        return adapting.tool_result(result, exchange.context.protocol_version)

    async def _read_resource(self, params: Json, exchange: Exchange) -> Json:
        uri = _field(params, "uri", str)
        if uri.startswith(URI_PREFIX):
            return {
                "contents": [{"uri": uri, "mimeType": "text/plain", "text": self._tools.page(uri)}],
                **_NOT_CACHEABLE,
            }
        await self._wait_for("resources")
        server, own_uri = self._resources.owner(uri)
        read = await calls.request(self._host, server, "resources/read", {"uri": own_uri}, self._caller(exchange))
        return self._tools.cut_resource(uri, adapting.resource_result(read, uri)) | _NOT_CACHEABLE

    async def _get_prompt(self, params: Json, exchange: Exchange) -> Json:
        await self._wait_for("prompts")
        server, name = self._resources.prompt_owner(_field(params, "name", str))
        asked = {"name": name, "arguments": _field(params, "arguments", dict, {})}
        result = await calls.request(self._host, server, "prompts/get", asked, self._caller(exchange))
        return adapting.prompt_result(result, exchange.context.protocol_version)

    async def _complete(self, params: Json, exchange: Exchange) -> Json:
        reference = _field(params, "ref", dict)
        key, find_owner = (
            ("name", self._resources.prompt_owner) if "name" in reference else ("uri", self._resources.owner)
        )
        server, own = find_owner(_field(reference, key, str))
        asked = {name: params[name] for name in ("argument", "context") if name in params} | {
            "ref": {**reference, key: own}
        }
        return await calls.request(self._host, server, "completion/complete", asked, self._caller(exchange))


def _field(params: Json, name: str, kind: type, default: Any = None) -> Any:
    value = default if params.get(name) is None else params[name]
    if not isinstance(value, kind):
        raise MCPError(types.INVALID_PARAMS, f'"{name}" is missing or has the wrong type.')
    return value
