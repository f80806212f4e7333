"""What the gateway answers, whichever transport asks."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from saarthi_mcp import __version__
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway import error_codes
from saarthi_mcp.gateway.asking import Exchanges
from saarthi_mcp.gateway.instructions import Instructions, waits_for_roots
from saarthi_mcp.gateway.notices import Notices
from saarthi_mcp.gateway.relays import NOT_CACHEABLE, Relays, wait_for_list
from saarthi_mcp.gateway.requests import ClientRequest
from saarthi_mcp.gateway.resources import Resources
from saarthi_mcp.gateway.subscriptions import Subscriptions
from saarthi_mcp.gateway.tasks import METHODS as TASK_METHODS
from saarthi_mcp.gateway.tools import Tools
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.names import GATEWAY_PATTERN
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import agents
from saarthi_mcp.messages.spec import SERVER_INFO_META_KEY
from saarthi_mcp.messages.tasks import EXTENSION as TASKS_EXTENSION
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json, well_formed

SERVER_INFO = {"name": "saarthi", "title": "Saarthi MCP", "version": __version__}
CAPABILITIES = {
    "completions": {},
    "prompts": {"listChanged": True},
    "resources": {"listChanged": True, "subscribe": True},
    "tools": {"listChanged": True},
}
MODERN_CAPABILITIES = {**CAPABILITIES, "extensions": {TASKS_EXTENSION: {}}}
# Clients give up on a handshake sooner than on a list: the Python SDK on `server/discover` after 10 s.
_HANDSHAKE_SECONDS = 5


class Service:
    def __init__(self, host: Host, options: GatewayOptions) -> None:
        self._host, self._options = host, options
        if options.search:
            host.meaning.keep_ready()
        resources = Resources(host, options)
        self._tools = Tools(host, options, resources)
        self._relays = Relays(host, options, self._tools, resources)
        self._exchanges, self._subscriptions = Exchanges(), Subscriptions(host, options, resources)
        self._warming_up: asyncio.Task[None] | None = None
        self._lists: dict[str, tuple[str, Callable[[bool], list[Json]]]] = {
            "tools/list": ("tools", self._tools.listed),
            "prompts/list": ("prompts", lambda _: resources.prompts()),
            "resources/list": ("resources", lambda _: resources.resources()),
            "resources/templates/list": ("resourceTemplates", lambda _: resources.templates()),
        }
        self._notices = Notices(lambda method, draws_apps: well_formed(self._lists[method][1](draws_apps)))
        self.list_methods, self.relayed_methods = self._lists.keys(), self._relays.by_method.keys()

    @asynccontextmanager
    async def announcing_changes(self) -> AsyncIterator[None]:
        """For as long as clients are served."""
        try:
            async with self._notices.following(self._host.changes):
                yield
        finally:
            await self._exchanges.tasks.cancel_all()

    def relays(self, method: str, *, is_modern: bool) -> bool:
        return method in self.relayed_methods or method in (
            TASK_METHODS if is_modern else self._subscriptions.by_method
        )

    def input_schema(self, name: str) -> Json | None:
        """Of a listed tool, for the check of the arguments that a client repeats in HTTP headers."""
        owner = offers.look_up(self._host, GATEWAY_PATTERN, name)
        tool = owner and owner[0] in self._host.connections and offers.find_tool(self._host, *owner, None)
        return offers.schema_for_agents(tool) if tool else None

    async def instructions(self) -> str:
        if not waits_for_roots(self._host):
            if self._warming_up is None or self._warming_up.done():
                self._warming_up = asyncio.create_task(agents.warm_up(self._host))
            await asyncio.wait([self._warming_up], timeout=_HANDSHAKE_SECONDS)
        return well_formed(Instructions(self._host, self._options).for_handshake(self._tools.how_to_read()))

    async def list(self, request: ClientRequest) -> Json:
        if request.method != "tools/list":
            kind = "prompts" if request.method == "prompts/list" else "resources"
            await self._finish_warming_up()
            await wait_for_list(self._host, kind)
            await offers.refresh_lists(self._host, kind)
        elif not self._options.search:
            await self._finish_warming_up()
            await agents.wait_for_tools(self._host)
        items = {self._lists[request.method][0]: await self._notices.give(request)}
        return in_version(request, items | NOT_CACHEABLE if request.is_modern else items)

    async def relay(self, request: ClientRequest) -> Json:
        if request.method in TASK_METHODS:
            return in_version(request, self._exchanges.tasks.answer(request))
        try:
            if subscribing := self._subscriptions.by_method.get(request.method):
                return await subscribing(request)
            return in_version(request, well_formed(await self._exchanges.run(request, self._relays.run)))
        except SaarthiError as error:
            raise error_codes.for_client(error, request.protocol_version) from None

    async def listen(self, request: ClientRequest) -> Json:
        return await self._notices.listen(request, self._subscriptions)

    async def _finish_warming_up(self) -> None:
        """Joins the wait that a handshake began, so that the two do not add up."""
        if self._warming_up:
            await asyncio.wait([self._warming_up])


def in_version(request: ClientRequest, result: Json) -> Json:
    """Since 2026-07-28 every result says of what kind it is, and whose."""
    if not request.is_modern:
        return {key: value for key, value in result.items() if key != "resultType"}
    meta = result["_meta"] if isinstance(result.get("_meta"), dict) else {}
    return {"resultType": "complete", **result, "_meta": {**meta, SERVER_INFO_META_KEY: SERVER_INFO}}
