"""The SDK's HTTP transports, with every failure explained and confined to its own request."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx2
from mcp.client.oauth import OAuthError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.shared._httpx_utils import next_request_within_origin
from mcp.shared._per_request_error import PerRequestError
from mcp.shared.message import SessionMessage
from mcp_types import PARSE_ERROR, JSONRPCError, JSONRPCResponse
from pydantic import ValidationError

from saarthi_mcp import wire
from saarthi_mcp.config.launch import RemoteLaunch
from saarthi_mcp.config.models import Transport
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.failure import TOO_DEEP, TOO_LARGE, Failure
from saarthi_mcp.connections.sdk.http_client import USER_AGENT, client_options
from saarthi_mcp.connections.sdk.http_faults import content_fault, network_fault, oauth_fault, status_fault
from saarthi_mcp.connections.sdk.link import UNREADABLE, Link, Stream, own_error, reply_id
from saarthi_mcp.connections.sdk.oauth import background_auth
from saarthi_mcp.limits import MESSAGE_BYTES, MESSAGE_DEPTH

_ERROR_BODY_BYTES = 64 * 1024
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class RequestFailed(PerRequestError):
    """The SDK's transports hand this kind of error to the one request, and stay open."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class _ExplainingClient(httpx2.AsyncClient):
    def __init__(self, launch: RemoteLaunch, link: Link, auth: httpx2.Auth | None) -> None:
        headers = httpx2.Headers({"user-agent": USER_AGENT})
        headers.update({name: value.strip() for name, value in launch.headers.items()})
        # Each request has its own clock; a stream may rightly be silent for hours.
        super().__init__(headers=headers, auth=auth, timeout=None, **client_options(launch.ca_file))
        self._launch, self._link = launch, link
        self._had_event_stream = False

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            response = await super().send(request, **options)
            try:
                return await self._checked(request, response)
            except BaseException:
                await response.aclose()
                raise
        except httpx2.RequestError as error:
            failure = network_fault(error, request.url)
        except OAuthError as error:
            failure = oauth_fault(error)
        except PerRequestError:
            failure = _session_lost()
        except Failure as error:
            failure = error
        if failure.never_ran:
            self._link.end(failure)
        raise RequestFailed(failure)

    async def _checked(self, request: httpx2.Request, response: httpx2.Response) -> httpx2.Response:
        content_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        posting, sse = request.method == "POST", self._link.transport == "sse"
        if response.is_success and content_type == "text/event-stream":
            self._had_event_stream |= not posting
            return response
        in_session = MCP_SESSION_ID in request.headers or (sse and posting)
        if response.status_code == 404 and in_session and (posting or self._had_event_stream):
            raise _session_lost()
        if next_request_within_origin(response) or not (posting or sse):
            return response
        body = await _bounded_body(response, MESSAGE_BYTES if response.is_success else _ERROR_BODY_BYTES)
        if not response.is_success:
            self._raise_unless_json_rpc_error(response, body or b"", in_session)
        elif body is None:
            raise Failure("handshake", TOO_LARGE, kind="tooLarge")
        elif not posting or (not sse and response.status_code == 200 and content_type != "application/json"):
            raise content_fault(content_type)
        headers = [
            (name, value) for name, value in response.headers.raw if name.decode().lower() not in _FRAMING_HEADERS
        ]
        return httpx2.Response(response.status_code, headers=headers, content=body, request=request)

    def _raise_unless_json_rpc_error(self, response: httpx2.Response, body: bytes, in_session: bool) -> None:
        try:
            detail = JSONRPCError.model_validate_json(body).error.message[:300]
        except ValidationError:
            raise status_fault(response, self._launch) from None
        # Many servers answer an unknown session with 400, where the specification says 404.
        if response.status_code == 400 and in_session and "session" in detail.lower():
            raise _session_lost()
        if response.status_code not in (400, 404) or self._link.transport == "sse":
            raise status_fault(response, self._launch, detail)


def _session_lost() -> Failure:
    return Failure("handshake", "The server no longer knows this session.", passing=True, never_ran=True)


async def _bounded_body(response: httpx2.Response, limit: int) -> bytes | None:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


class _ScreenedStream(Stream):
    """Holds what the SDK parsed to Saarthi's limits, and turns an unreadable reply into an error for its request."""

    def screen(self, item: SessionMessage | Exception) -> SessionMessage | Exception:
        if isinstance(item, ValidationError):
            sent = min(item.errors(), key=lambda error: (error["type"] != "missing", len(error["loc"])))["input"]
            data = sent.encode(errors="replace") if isinstance(sent, str) else wire.encode(sent)
            request_id = reply_id(data)
            return item if request_id is None else _refusal(request_id, wire.nests_deeper(data, MESSAGE_DEPTH))
        match item:
            case SessionMessage(JSONRPCResponse(id=request_id, result=result)):
                if wire.nests_deeper(wire.encode(result), MESSAGE_DEPTH - 1):
                    return _refusal(request_id, too_deep=True)
            case SessionMessage(JSONRPCError(id=int() as request_id, error=error)):
                if error.code == PARSE_ERROR and error.message.startswith("Failed to parse"):
                    return _refusal(request_id, "recursion limit" in error.message)
                if error.message.startswith("SSE stream failed") and _is_size_error(error.message):
                    return own_error(request_id, "tooLarge", TOO_LARGE)
        return item


def _refusal(request_id: int | str, too_deep: bool) -> SessionMessage:
    return own_error(request_id, "tooLarge", TOO_DEEP) if too_deep else own_error(request_id, "serverError", UNREADABLE)


def _is_size_error(message: str) -> bool:
    return str(MESSAGE_BYTES) in message


@asynccontextmanager
async def remote_link(launch: RemoteLaunch, transport: Transport, context: Context) -> AsyncIterator[Link]:
    link = Link(transport)
    client = _ExplainingClient(launch, link, await background_auth(launch, context.tokens))
    async with AsyncExitStack() as stack:
        if transport == "sse":
            opening = sse_client(
                launch.url, httpx_client_factory=lambda *_, **__: client, max_sse_event_size=MESSAGE_BYTES
            )
        else:
            await stack.enter_async_context(client)
            opening = streamable_http_client(launch.url, http_client=client, max_sse_event_size=MESSAGE_BYTES)
        incoming, outgoing = await stack.enter_async_context(opening)
        link.incoming, link.outgoing = _ScreenedStream(incoming, context.log), Stream(outgoing, context.log)
        yield link


def transport_fault(error: BaseException) -> Failure:
    """Explains whatever ended a transport's tasks."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Failure):
        return error
    if isinstance(error, RequestFailed):
        return error.failure
    if isinstance(error, OAuthError):
        return oauth_fault(error)
    if isinstance(error, httpx2.SSEError) and _is_size_error(str(error)):
        return Failure("handshake", TOO_LARGE, kind="tooLarge", passing=True)
    return Failure("handshake", f"The connection broke ({type(error).__name__}: {error}).", passing=True)
