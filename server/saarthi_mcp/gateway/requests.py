"""A client's request, as the gateway sees it over either transport."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from saarthi_mcp.messages.jsonrpc import RequestId
from saarthi_mcp.messages.spec import MODERN_PROTOCOL_VERSIONS
from saarthi_mcp.wire import Json


class WayBack(Protocol):
    """Reaches the client that made a request. What is `related` to the request travels with its answer over HTTP."""

    @property
    def connection(self) -> Hashable:
        """The same for all of a client's requests, before 2026-07-28."""
        ...

    def when_closed(self, forget: Callable[[], object]) -> None: ...

    async def notify(self, method: str, params: Json | None = None, *, related: bool = False) -> None: ...

    async def ask(self, method: str, params: Json, *, related: bool = False) -> Json:
        """Raises `RpcError` if the client refuses, or has gone."""
        ...


@dataclass(frozen=True)
class ClientRequest:
    method: str
    params: Json
    # None for a notification.
    request_id: RequestId | None
    protocol_version: str
    client: WayBack
    # None before the handshake.
    capabilities: Json | None = None
    client_name: str = ""

    @property
    def is_modern(self) -> bool:
        return self.protocol_version in MODERN_PROTOCOL_VERSIONS

    def capability(self, *path: str) -> Json | None:
        found: Any = self.capabilities
        for key in path:
            found = found.get(key) if isinstance(found, Mapping) else None
        return found if isinstance(found, dict) else None


def as_request(context: Any) -> ClientRequest:
    """Also takes the SDK's request context."""
    if isinstance(context, ClientRequest):
        return context
    from saarthi_mcp.gateway.sdk_requests import from_sdk

    return from_sdk(context)
