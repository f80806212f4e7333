"""One client's conversation on stdio, in either protocol generation."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any

from saarthi_mcp.gateway.relays import NOT_CACHEABLE
from saarthi_mcp.gateway.requests import ClientRequest
from saarthi_mcp.gateway.roots import ClientRoots
from saarthi_mcp.gateway.service import CAPABILITIES, MODERN_CAPABILITIES, SERVER_INFO, Service, in_version
from saarthi_mcp.messages import spec
from saarthi_mcp.messages.jsonrpc import RequestId, RpcError
from saarthi_mcp.messages.peer import Peer, Send
from saarthi_mcp.wire import Json

_SUPPORTED = list(spec.MODERN_PROTOCOL_VERSIONS)


class Conversation:
    """It is the `WayBack` of its requests."""

    def __init__(self, service: Service, send: Send, roots: ClientRoots | None) -> None:
        self.peer = Peer(send, self._answer, self._hear)
        self._service, self._roots = service, roots
        # Unknown until the first request other than `server/discover`. Claude Code and Codex fall back from that to
        # `initialize` when its answer takes a few seconds.
        self._is_modern: bool | None = None
        self._version = spec.LATEST_HANDSHAKE_VERSION
        self._capabilities: Json | None = None
        self._client_name = ""
        self._input_ended = asyncio.Event()
        # Scripts send their requests right after `initialize`, and expect its answer first.
        self._handshake = asyncio.Lock()

    @property
    def connection(self) -> Hashable:
        return self

    def when_closed(self, forget: Callable[[], object]) -> None:
        """The process ends with its one client."""

    async def notify(self, method: str, params: Json | None = None, *, related: bool = False) -> None:
        self.peer.notify(method, params)

    async def ask(self, method: str, params: Json, *, related: bool = False) -> Json:
        return await self.peer.request(method, params)

    async def finish(self) -> None:
        """The input has ended. Returns when every request in it has been answered."""
        self.peer.end_input()
        self._input_ended.set()
        while self.peer.tasks:
            await asyncio.wait(self.peer.tasks)

    async def _hear(self, method: str, params: Json) -> None:
        async with self._handshake:
            if self._roots and self._is_modern is False:
                self._roots.hear(self._in_handshake_version(None, method, params))

    async def _answer(self, request_id: RequestId, method: str, params: Json) -> Json:
        async with self._handshake:
            request = self._read(request_id, method, params)
            if method == "initialize":
                return await self._serve(request)
        return await (self._roots.around(request, self._serve) if self._roots else self._serve(request))

    def _read(self, request_id: RequestId, method: str, params: Json) -> ClientRequest:
        meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
        looks_modern = method != "initialize" and spec.PROTOCOL_VERSION_META_KEY in meta
        if self._is_modern is None and method != "server/discover":
            self._is_modern = looks_modern
        is_modern = looks_modern if self._is_modern is None else self._is_modern
        if is_modern and method == "initialize":
            raise _unsupported(params.get("protocolVersion"))
        if is_modern:
            version, capabilities = _envelope(meta)
            name = _name_in(meta.get(spec.CLIENT_INFO_META_KEY))
            return ClientRequest(method, params, request_id, version, self, capabilities, name)
        if looks_modern:
            message = "This conversation began in a handshake version. Start the gateway again to use another."
            raise RpcError(spec.INVALID_REQUEST, message)
        if method == "initialize":
            self._note_handshake(params)
        return self._in_handshake_version(request_id, method, params)

    def _in_handshake_version(self, request_id: RequestId | None, method: str, params: Json) -> ClientRequest:
        return ClientRequest(method, params, request_id, self._version, self, self._capabilities, self._client_name)

    def _note_handshake(self, params: Json) -> None:
        match params:
            case {"protocolVersion": str() as version, "capabilities": dict() as capabilities, "clientInfo": client}:
                is_known = version in spec.HANDSHAKE_PROTOCOL_VERSIONS
                self._version = version if is_known else spec.LATEST_HANDSHAKE_VERSION
                self._capabilities, self._client_name = capabilities, _name_in(client)
            case _:
                raise RpcError(spec.INVALID_PARAMS, 'Send "protocolVersion", "capabilities" and "clientInfo".')

    async def _serve(self, request: ClientRequest) -> Json:
        service = self._service
        match request.method, request.is_modern:
            case method, is_modern if service.relays(method, is_modern=is_modern):
                return await service.relay(request)
            case method, _ if method in service.list_methods:
                if request.capabilities is None:
                    raise RpcError(spec.INVALID_PARAMS, 'Send "initialize" first.')
                return await service.list(request)
            case "initialize", False:
                return {
                    "protocolVersion": self._version,
                    "serverInfo": SERVER_INFO,
                    **await self._introduction(CAPABILITIES),
                }
            case "server/discover", True:
                introduction = await self._introduction(MODERN_CAPABILITIES)
                return in_version(request, {"supportedVersions": _SUPPORTED, **NOT_CACHEABLE, **introduction})
            case "ping", False:
                return {}
            case "subscriptions/listen", True:
                return await self._listen(request)
        raise RpcError(spec.METHOD_NOT_FOUND, "Method not found", request.method)

    async def _introduction(self, capabilities: Json) -> Json:
        return {"capabilities": capabilities, "instructions": await self._service.instructions()}

    async def _listen(self, request: ClientRequest) -> Json:
        """A subscription lasts as long as the client's input."""
        jobs = [asyncio.create_task(self._service.listen(request)), asyncio.create_task(self._input_ended.wait())]
        try:
            done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for job in jobs:
                job.cancel()
        return in_version(request, {"_meta": {spec.SUBSCRIPTION_ID_META_KEY: request.request_id}})


def _envelope(meta: Json) -> tuple[str, Json]:
    version, capabilities = meta.get(spec.PROTOCOL_VERSION_META_KEY), meta.get(spec.CLIENT_CAPABILITIES_META_KEY)
    if not isinstance(version, str) or not isinstance(capabilities, dict):
        keys = f'"{spec.PROTOCOL_VERSION_META_KEY}" and "{spec.CLIENT_CAPABILITIES_META_KEY}"'
        raise RpcError(spec.INVALID_PARAMS, f'Send {keys} in "_meta".')
    if version not in _SUPPORTED:
        raise _unsupported(version)
    return version, capabilities


def _unsupported(version: Any) -> RpcError:
    data = {"supported": _SUPPORTED} | ({"requested": version} if isinstance(version, str) else {})
    return RpcError(spec.UNSUPPORTED_PROTOCOL_VERSION, "Unsupported protocol version", data)


def _name_in(client: Any) -> str:
    return client["name"] if isinstance(client, dict) and isinstance(client.get("name"), str) else ""
