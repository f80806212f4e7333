"""The MCP server that stands for all the others."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, cast

import mcp_types as types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from saarthi_mcp import __version__
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway import error_codes
from saarthi_mcp.gateway.asking import Exchanges, RequestContext
from saarthi_mcp.gateway.instructions import Instructions, waits_for_roots
from saarthi_mcp.gateway.notices import Notices
from saarthi_mcp.gateway.relays import NOT_CACHEABLE, Relays, wait_for_list
from saarthi_mcp.gateway.resources import Resources
from saarthi_mcp.gateway.tools import Tools
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import agents
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json, well_formed

# Clients give up on a handshake sooner than on a list: the Python SDK on `server/discover` after 10 s.
_HANDSHAKE_SECONDS = 5


class Gateway(Server[Any]):
    def __init__(self, host: Host, options: GatewayOptions) -> None:
        super().__init__("saarthi", version=__version__, title="Saarthi MCP")
        self._host, self._options = host, options
        resources = Resources(host, options)
        self._tools = Tools(host, options, resources)
        self._relays = Relays(host, options, self._tools, resources)
        self._exchanges = Exchanges()
        self._warming_up: asyncio.Task[None] | None = None
        self._lists: dict[str, tuple[str, Callable[[bool], list[Json]]]] = {
            "tools/list": ("tools", self._tools.listed),
            "prompts/list": ("prompts", lambda _: resources.prompts()),
            "resources/list": ("resources", lambda _: resources.resources()),
            "resources/templates/list": ("resourceTemplates", lambda _: resources.templates()),
        }
        self._notices = Notices(lambda method, draws_apps: well_formed(self._lists[method][1](draws_apps)))
        self.middleware = [cast(Any, self._relay)]
        self.get_tool_input_schema = lambda _: None
        for method in self._lists:
            self.add_request_handler(method, types.PaginatedRequestParams, self._list)
        self.add_request_handler("subscriptions/listen", types.SubscriptionsListenRequestParams, self._notices.listen)

    def get_capabilities(self, *arguments: Any, **options: Any) -> types.ServerCapabilities:
        # The SDK goes by its handlers: it misses completions, and takes any listening for subscriptions to resources.
        served = {
            "completions": types.CompletionsCapability(),
            "resources": types.ResourcesCapability(subscribe=False, list_changed=True),
        }
        return super().get_capabilities(*arguments, **options).model_copy(update=served)

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(True, True, True))

    @asynccontextmanager
    async def announcing_changes(self) -> AsyncIterator[None]:
        async with self._notices.following(self._host.changes):
            yield

    async def _list(self, context: RequestContext, _params: Any) -> Json:
        if context.method != "tools/list":
            kind = "prompts" if context.method == "prompts/list" else "resources"
            await self._finish_warming_up()
            await wait_for_list(self._host, kind)
            await offers.refresh_lists(self._host, kind)
        elif not self._options.search:
            await self._finish_warming_up()
            await agents.wait_for_tools(self._host)
        items = await self._notices.give(context)
        return {self._lists[context.method][0]: items, "resultType": "complete", **NOT_CACHEABLE}

    async def _finish_warming_up(self) -> None:
        """Joins the wait that a handshake began, so that the two do not add up."""
        if self._warming_up:
            await asyncio.wait([self._warming_up])

    async def _instructions(self) -> str:
        if not waits_for_roots(self._host):
            if self._warming_up is None or self._warming_up.done():
                self._warming_up = asyncio.create_task(agents.warm_up(self._host))
            await asyncio.wait([self._warming_up], timeout=_HANDSHAKE_SECONDS)
        return Instructions(self._host, self._options).for_handshake(self._tools.how_to_read())

    async def _relay(self, context: RequestContext, call_next: Callable[[RequestContext], Awaitable[Any]]) -> Any:
        """Relayed results go out from here, since the SDK's typed handlers would drop unknown fields."""
        if context.method not in self._relays.by_method or context.request_id is None:
            result = await call_next(context)
            introduces = context.method in ("initialize", "server/discover")
            return {**result, "instructions": well_formed(await self._instructions())} if introduces else result
        try:
            result = well_formed(await self._exchanges.run(context, self._relays.run))
        except SaarthiError as error:
            raise error_codes.for_client(error, context.protocol_version) from None
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            return {key: value for key, value in result.items() if key != "resultType"}
        meta = result["_meta"] if isinstance(result.get("_meta"), dict) else {}
        return {
            "resultType": "complete",
            **result,
            "_meta": {**meta, types.SERVER_INFO_META_KEY: self.server_info_stamp},
        }
