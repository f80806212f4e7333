"""Requests over one of the SDK's transports.

This drives the SDK's dispatcher rather than its `Client`, whose typed results drop unknown fields, reject unknown
content, and fail a whole list for one malformed tool.
"""

from collections.abc import Mapping
from typing import Any, cast

from mcp.shared.dispatcher import CallOptions
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.inbound import (
    MCP_METHOD_HEADER,
    MCP_NAME_HEADER,
    MCP_PROTOCOL_VERSION_HEADER,
    NAME_BEARING_METHODS,
    encode_header_value,
    find_invalid_x_mcp_header,
    mcp_param_headers,
    x_mcp_header_map,
)
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher

from saarthi_mcp.connections.link import Link, OnQuestion, SendOptions
from saarthi_mcp.connections.sdk.link import RequestFailed
from saarthi_mcp.messages.jsonrpc import PeerGone, RpcError
from saarthi_mcp.messages.peer import OnNotification
from saarthi_mcp.messages.spec import CONNECTION_CLOSED, MODERN_PROTOCOL_VERSIONS
from saarthi_mcp.wire import Json


def argument_headers(schema: Json, arguments: Json) -> dict[str, str]:
    return mcp_param_headers(x_mcp_header_map(schema), arguments)


def argument_header_fault(schema: Json) -> str | None:
    return find_invalid_x_mcp_header(schema)


class SdkChannel:
    def __init__(self, link: Link) -> None:
        self._incoming = link.incoming
        self._dispatcher = JSONRPCDispatcher[Any](link.incoming, link.outgoing)

    @property
    def received(self) -> int:
        return self._incoming.received

    @property
    def stray_error(self) -> RpcError | None:
        return self._incoming.stray_error

    async def run(self, on_question: OnQuestion, on_notification: OnNotification, *, task_status: Any) -> None:
        async def answer(_: Any, method: str, params: Mapping[str, Any] | None) -> Json:
            try:
                return await on_question(method, dict(params or {}))
            except RpcError as error:
                raise MCPError(error.code, error.message, error.data) from None

        async def hear(_: Any, method: str, params: Mapping[str, Any] | None) -> None:
            await on_notification(method, dict(params or {}))

        await self._dispatcher.run(answer, hear, task_status=task_status)

    async def request(self, method: str, params: Json, options: SendOptions, version: str) -> Json:
        headers = {**options.get("headers", {})}
        if version:
            headers[MCP_PROTOCOL_VERSION_HEADER] = version
        if version in MODERN_PROTOCOL_VERSIONS:
            headers[MCP_METHOD_HEADER] = method
            if key := "taskId" if method.startswith("tasks/") else NAME_BEARING_METHODS.get(method):
                headers[MCP_NAME_HEADER] = encode_header_value(params[key])
        try:
            return await self._dispatcher.send_raw_request(
                method, params, cast(CallOptions, {**options, "headers": headers})
            )
        except RequestFailed as error:
            raise error.failure from None
        except MCPError as error:
            is_cut = error.code == CONNECTION_CLOSED and "SSE" in error.message
            kind = PeerGone if is_cut or isinstance(error, ConnectionClosedError) else RpcError
            raise kind(error.code, error.message, error.data) from error

    async def notify(self, method: str, version: str) -> None:
        await self._dispatcher.notify(method, None, {"headers": {MCP_PROTOCOL_VERSION_HEADER: version}})
