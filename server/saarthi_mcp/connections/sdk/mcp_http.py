"""The HTTP client under the SDK's transports. It explains each failure and confines it to its own request."""

import asyncio
import re
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from mcp.client.oauth import OAuthError
from mcp.client.streamable_http import MCP_SESSION_ID
from mcp.shared._httpx_utils import next_request_within_origin
from mcp.shared._per_request_error import PerRequestError
from mcp_types import JSONRPCError
from pydantic import ValidationError

from saarthi_mcp.config.launch import RemoteLaunch
from saarthi_mcp.connections.failure import TOO_LARGE, Failure
from saarthi_mcp.connections.lines import LineSplitter
from saarthi_mcp.connections.sdk.http_client import USER_AGENT, client_options
from saarthi_mcp.connections.sdk.http_faults import content_fault, network_fault, oauth_fault, status_fault
from saarthi_mcp.connections.sdk.link import Link, RequestFailed, own_error, reply_id
from saarthi_mcp.limits import MESSAGE_BYTES

_ACKNOWLEDGE_SECONDS = 3
_REQUEST = re.compile(rb'\{"jsonrpc": ?"2.0", ?"id":[^,]+, ?"method"')
_ERROR_BODY_BYTES = 64 * 1024
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class ExplainingClient(httpx2.AsyncClient):
    def __init__(self, launch: RemoteLaunch, link: Link, auth: httpx2.Auth | None) -> None:
        headers = httpx2.Headers({"user-agent": USER_AGENT})
        headers.update({name: value.strip() for name, value in launch.headers.items()})
        # Each request has its own clock; a stream may rightly be silent for hours.
        super().__init__(headers=headers, auth=auth, timeout=None, **client_options(launch.ca_file))
        self._launch, self._link = launch, link
        self._had_event_stream = False
        self._unacknowledged: set[asyncio.Task[httpx2.Response]] = set()

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if request.method != "POST" or (self._link.transport != "sse" and _REQUEST.match(await request.aread())):
            return await self._send_explained(request, **options)
        # The SDK sends these one at a time, so one that is never acknowledged would hold up all the rest.
        sending = asyncio.create_task(self._send_explained(request, **options))
        self._unacknowledged.add(sending)
        sending.add_done_callback(
            lambda task: self._unacknowledged.discard(task) or task.cancelled() or task.exception()
        )
        await asyncio.wait([sending], timeout=_ACKNOWLEDGE_SECONDS)
        return sending.result() if sending.done() else httpx2.Response(202, request=request)

    def abandon_posts(self) -> None:
        for sending in self._unacknowledged:
            sending.cancel()

    async def _send_explained(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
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
            return _decoded(response, stream=_BoundedEvents(response)) if sse else response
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
        return _decoded(response, content=body)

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


class _BoundedEvents(httpx2.AsyncByteStream):
    """On SSE all replies share one stream. An oversized one must fail its request, not end the stream."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        ready: list[bytes] = []

        def refuse(part: bytes) -> None:
            if (request_id := reply_id(part.removeprefix(b"data:"))) is not None:
                ready.append(
                    b"data: %b\n\n" % own_error(request_id, "tooLarge", TOO_LARGE).message.model_dump_json().encode()
                )

        lines = LineSplitter(MESSAGE_BYTES, lambda line: ready.append(bytes(line) + b"\n"), refuse)
        async for chunk in self._response.aiter_bytes():
            lines.feed(chunk)
            yield b"".join(ready)
            ready.clear()

    async def aclose(self) -> None:
        await self._response.aclose()


def _decoded(response: httpx2.Response, **body: Any) -> httpx2.Response:
    headers = [(name, value) for name, value in response.headers.raw if name.decode().lower() not in _FRAMING_HEADERS]
    return httpx2.Response(response.status_code, headers=headers, request=response.request, **body)


def _session_lost() -> Failure:
    return Failure("handshake", "The server no longer knows this session.", passing=True, never_ran=True)


async def _bounded_body(response: httpx2.Response, limit: int) -> bytes | None:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)
