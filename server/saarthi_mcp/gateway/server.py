"""The gateway as one of the SDK's servers, for HTTP."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, cast

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.shared.exceptions import MCPError

from saarthi_mcp.gateway.relays import NOT_CACHEABLE
from saarthi_mcp.gateway.sdk_requests import from_sdk
from saarthi_mcp.gateway.service import CAPABILITIES, MODERN_CAPABILITIES, SERVER_INFO, Service
from saarthi_mcp.host.host import Host
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.messages.spec import MODERN_PROTOCOL_VERSIONS
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json

_Context = ServerRequestContext[Any, Any]


class Gateway(Server[Any]):
    def __init__(self, host: Host, options: GatewayOptions) -> None:
        super().__init__(SERVER_INFO["name"], version=SERVER_INFO["version"], title=SERVER_INFO["title"])
        self._service = Service(host, options)
        self.middleware = [cast(Any, self._relay)]
        self.get_tool_input_schema = self._service.input_schema
        for method in self._service.list_methods:
            self.add_request_handler(method, types.PaginatedRequestParams, self._list)
        self.add_request_handler("subscriptions/listen", types.SubscriptionsListenRequestParams, self._listen)

    def get_capabilities(self, *arguments: Any, **options: Any) -> types.ServerCapabilities:
        # The SDK goes by its handlers: it misses completions, and subscriptions to resources.
        return types.ServerCapabilities.model_validate(CAPABILITIES)

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(True, True, True))

    @asynccontextmanager
    async def announcing_changes(self) -> AsyncIterator[None]:
        async with self._service.announcing_changes():
            yield

    async def _list(self, context: _Context, _params: Any) -> Json:
        return {"resultType": "complete", **NOT_CACHEABLE, **await self._service.list(from_sdk(context))}

    async def _listen(self, context: _Context, _params: Any) -> Json:
        return await self._service.listen(from_sdk(context))

    async def _relay(self, context: _Context, call_next: Callable[[_Context], Awaitable[Any]]) -> Any:
        """Relayed results go out from here, since the SDK's typed handlers would drop unknown fields."""
        try:
            is_modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
            if self._service.relays(context.method, is_modern=is_modern) and context.request_id is not None:
                return await self._service.relay(from_sdk(context))
            result = await call_next(context)
        except RpcError as error:
            raise MCPError(error.code, error.message, error.data) from None
        if context.method not in ("initialize", "server/discover"):
            return result
        capabilities = MODERN_CAPABILITIES if context.method == "server/discover" else CAPABILITIES
        return {**result, "capabilities": capabilities, "instructions": await self._service.instructions()}
