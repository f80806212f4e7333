"""The HTTP client under the SDK's transports. It explains each failure and confines it to its own request."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import aclosing
from typing import Any

import httpx2
from mcp.client.oauth import OAuthError
from mcp.client.streamable_http import MCP_SESSION_ID
from mcp.shared._httpx_utils import next_request_within_origin
from mcp.shared._per_request_error import PerRequestError

from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.connections.failure import LONGEST_WAIT_SECONDS, TOO_LARGE, Failure
from saarthi_mcp.connections.link import Link
from saarthi_mcp.connections.replies import error_text
from saarthi_mcp.connections.sdk.event_streams import BoundedEvents, EndingQuietly
from saarthi_mcp.connections.sdk.http_client import USER_AGENT, client_options
from saarthi_mcp.connections.sdk.http_faults import (
    content_fault,
    is_network_away,
    network_fault,
    oauth_fault,
    retry_after,
    status_fault,
)
from saarthi_mcp.connections.sdk.link import RequestFailed
from saarthi_mcp.connections.sdk.lost_session import STATUSES, Answer, judge_session, session_lost
from saarthi_mcp.limits import MESSAGE_BYTES

_ACKNOWLEDGE_SECONDS = 3
_REQUEST = re.compile(rb'\{"jsonrpc": ?"2.0", ?"id":[^,]+, ?"method"')
_ERROR_BODY_BYTES = 64 * 1024
_LONGEST_DETAIL = 1000
_LONGEST_STREAM_PAUSE = 30
_NETWORK_PAUSES = (0.25, 0.5, 1, 2, 4)
_TITLE = re.compile(r"<title>([^<]*)", re.IGNORECASE)
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class ExplainingClient(httpx2.AsyncClient):
    def __init__(
        self,
        launch: RemoteLaunch,
        link: Link,
        auth: httpx2.Auth | None,
        clean: Callable[[str, int], str] = lambda text, longest: text[:longest],
    ) -> None:
        headers = httpx2.Headers({"user-agent": USER_AGENT})
        headers.update({name: value.strip() for name, value in launch.headers.items()})
        # Each request has its own clock; a stream may rightly be silent for hours.
        super().__init__(headers=headers, auth=auth, timeout=None, **client_options(launch.ca_file))
        self._launch, self._link, self._clean = launch, link, clean
        self._had_event_stream = self._missed_events = False
        self._paused_until = 0.0
        self._unacknowledged: set[asyncio.Task[httpx2.Response]] = set()

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if request.method == "GET" and self._link.transport != "sse" and self._had_event_stream:
            return await self._reopen_events(request, **options)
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
            await self._respect_pause(request)
            response = await self._send_through_outage(request, **options)
            try:
                return await self._checked(request, response)
            except BaseException:
                await response.aclose()
                raise
        except httpx2.RequestError as error:
            failure = network_fault(error, request.url)
            if _session_may_live(request, error):
                failure.never_ran = False
        except OAuthError as error:
            failure = oauth_fault(error)
        except PerRequestError:
            failure = session_lost()
        except Failure as error:
            failure = error
            if failure.retry_after:
                self._paused_until = time.monotonic() + failure.retry_after
        if failure.never_ran:
            self._link.end(failure)
        raise RequestFailed(failure)

    async def _respect_pause(self, request: httpx2.Request) -> None:
        left = self._paused_until - time.monotonic()
        if left <= 0 or request.method != "POST" or not _REQUEST.match(request.content):
            return
        if left > LONGEST_WAIT_SECONDS:
            message = f"The server asked for a pause, of which {left:.0f} s are left. Nothing was sent; try again then."
            raise Failure("request", message, transient=True, retry_after=left)
        await asyncio.sleep(left)

    async def _send_through_outage(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """While the network is away, as after a laptop wakes, the session is kept, and with it the server's state."""
        for pause in _NETWORK_PAUSES:
            try:
                return await super().send(request, **options)
            except httpx2.RequestError as error:
                if not _session_may_live(request, error) or request.method == "DELETE":
                    raise
            await asyncio.sleep(pause)
        return await super().send(request, **options)

    async def _reopen_events(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """The SDK gives up on the stream of announcements after two failures, and would never hear of a change."""
        pause = 1.0
        while True:
            try:
                response = await self._send_explained(request, **options)
            except RequestFailed as error:
                if self._link.ended.done() or not error.failure.transient:
                    raise
                wait = error.failure.retry_after
            else:
                if not (response.is_server_error or response.status_code in (408, 409, 429)):
                    if response.is_success and self._missed_events:
                        self._missed_events = False
                        self._link.on_gap()
                    return response
                wait = retry_after(response)
                await response.aclose()
            self._missed_events = True
            await asyncio.sleep(max(pause, wait))
            pause = min(2 * pause, _LONGEST_STREAM_PAUSE)

    async def _checked(self, request: httpx2.Request, response: httpx2.Response) -> httpx2.Response:
        content_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        posting, sse = request.method == "POST", self._link.transport == "sse"
        if response.is_success and content_type == "text/event-stream":
            self._had_event_stream |= not posting
            if sse:
                return _decoded(response, stream=BoundedEvents(response))
            return response if posting else _decoded(response, stream=EndingQuietly(response, self._note_cut))
        if next_request_within_origin(response) or not (posting or sse or self._had_event_stream):
            return response
        body = await _bounded_body(response, MESSAGE_BYTES if response.is_success else _ERROR_BODY_BYTES)
        if not response.is_success:
            refusal = Answer(response.status_code, body or b"")
            await self._require_session(request, refusal)
            # The SDK hands a JSON-RPC error to its request.
            passed_on = refusal.error and refusal.status in (400, 404) and not sse
            if (posting or sse) and not passed_on:
                raise status_fault(response, self._launch, self._detail(refusal, content_type))
        elif body is None:
            raise Failure("request", TOO_LARGE, kind="tooLarge")
        else:
            wanted_stream = sse and not posting
            wanted_json = posting and not sse and response.status_code == 200
            if wanted_stream or (wanted_json and content_type != "application/json"):
                raise content_fault(content_type)
        return _decoded(response, content=body or b"")

    async def _require_session(self, request: httpx2.Request, refusal: Answer) -> None:
        in_session = MCP_SESSION_ID in request.headers or (self._link.transport == "sse" and request.method == "POST")
        if not in_session or request.method == "DELETE" or refusal.status not in STATUSES:
            return
        if lost := await judge_session(request, refusal, self._answer_to):
            if detail := self._detail(refusal, ""):
                lost.message += f" The server answered {refusal.status}: {detail}"
            self._link.end(lost)
            raise lost

    async def _answer_to(self, request: httpx2.Request) -> Answer:
        async with aclosing(await super().send(request, stream=True)) as response:
            body = None if response.is_success else await _bounded_body(response, _ERROR_BODY_BYTES)
            session = response.headers.get(MCP_SESSION_ID) if response.is_success else None
            return Answer(response.status_code, body or b"", session)

    def _detail(self, refusal: Answer, content_type: str) -> str:
        """What the server says in the body. Of a web page, only its title."""
        said = error_text(error) if (error := refusal.error) else refusal.body.decode(errors="replace")
        if "html" in content_type and "<" in said:
            title = _TITLE.search(said)
            said = title[1] if title else ""
        return self._clean(" ".join(said.split()), _LONGEST_DETAIL)

    def _note_cut(self) -> None:
        self._missed_events = True


def _session_may_live(request: httpx2.Request, error: httpx2.RequestError) -> bool:
    return MCP_SESSION_ID in request.headers and is_network_away(error, request.url)


def _decoded(response: httpx2.Response, **body: Any) -> httpx2.Response:
    headers = [(name, value) for name, value in response.headers.raw if name.decode().lower() not in _FRAMING_HEADERS]
    return httpx2.Response(response.status_code, headers=headers, request=response.request, **body)


async def _bounded_body(response: httpx2.Response, limit: int) -> bytes | None:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)
