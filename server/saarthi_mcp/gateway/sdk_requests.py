"""Turns the SDK's request context into the gateway's own."""

from collections.abc import Callable, Hashable
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from saarthi_mcp.gateway.requests import ClientRequest
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.wire import Json


class _ThroughSdk:
    """The session's own methods take and give typed messages, which drop unknown fields."""

    def __init__(self, session: Any) -> None:
        self._connection, self._request = session._connection, session._request_outbound

    @property
    def connection(self) -> Hashable:
        return self._connection

    def when_closed(self, forget: Callable[[], object]) -> None:
        self._connection.exit_stack.callback(forget)

    async def notify(self, method: str, params: Json | None = None, *, related: bool = False) -> None:
        await self._way(related).notify(method, params)

    async def ask(self, method: str, params: Json, *, related: bool = False) -> Json:
        try:
            return await self._way(related).send_raw_request(method, params)
        except MCPError as error:
            raise RpcError(error.code, error.message, error.data) from error

    def _way(self, related: bool) -> Any:
        return self._request if related else self._connection.outbound


def from_sdk(context: ServerRequestContext[Any, Any]) -> ClientRequest:
    capabilities, introduction = context.session.client_capabilities, context.session.client_params
    return ClientRequest(
        context.method,
        dict(context.params or {}),
        context.request_id,
        context.protocol_version,
        _ThroughSdk(context.session),
        capabilities and capabilities.model_dump(by_alias=True, exclude_none=True),
        introduction.client_info.name if introduction else "",
    )
