"""Reaches the user through the gateway's client, by elicitation in either protocol generation."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types import INVALID_PARAMS
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from saarthi_mcp.config.agents.table import Agent
from saarthi_mcp.gateway.forms import answer_in, as_confirmation, confirmation_in, form_for, has_no_fields
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest
from saarthi_mcp.wire import Json, digest

RequestContext = ServerRequestContext[Any, Any]
_PARKED_SECONDS = 3600
_INPUT_KEY = "input"
_KEEP_ALIVE_SECONDS = 2
_LEAST_PROGRESS = 0.001
# No person reads a question and declines it sooner.
_READING_SECONDS = 1


class Exchange:
    """One call. Since 2026-07-28 it spans several requests, as each question is answered by a new one."""

    def __init__(self, context: RequestContext) -> None:
        self.context = context
        self.question: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self.answer: asyncio.Future[Any] | None = None
        # When its latest request came.
        self.since = time.monotonic()
        # Puts a server's question that the client did not answer. Gives None if that gets no answer either.
        self.elsewhere: Callable[[str, Json], Awaitable[Json | None]] | None = None
        # The client, if its habits are known.
        self.agent: Agent | None = None
        # What to tell the agent about questions that nobody answered.
        self.notes: list[str] = []
        self._progress = self._kept_alive_at = 0.0
        self._one_at_a_time = asyncio.Lock()

    def can_ask(self, mode: str = "form") -> bool:
        capabilities = self.context.session.client_capabilities
        offered = capabilities and capabilities.elicitation
        if offered is None:
            return False
        if mode == "url":
            return offered.url is not None
        # A client that names no mode takes forms.
        return offered.form is not None or offered.url is None

    def seconds_left(self, allowed: float) -> float:
        """A client that has waited longer than is allowed has a longer time-out, so the wait starts afresh."""
        left = self.since + allowed - time.monotonic()
        return left if left > 0 else allowed

    async def report_progress(self, progress: float, total: float | None, message: str | None) -> None:
        # Progress must rise, and the server knows nothing of what was sent while the user was asked.
        if self._kept_alive_at and progress <= self._progress:
            progress = self._progress + _LEAST_PROGRESS
        self._progress = progress
        await self.context.session.report_progress(progress, total, message)

    async def keep_alive(self, message: str) -> None:
        if time.monotonic() - self._kept_alive_at > _KEEP_ALIVE_SECONDS:
            self._kept_alive_at = time.monotonic()
            await self.report_progress(self._progress, None, message)

    async def elicit(self, server: str, request: Json) -> Json:
        question = from_server(server, request)
        if self.agent and self.agent.answers_unseen and has_no_fields(question):
            answer = confirmation_in(await self._ask(as_confirmation(question)))
        else:
            answer = await self._ask(question)
        if self.elsewhere and (answer is None or answer.get("action") == "cancel"):
            answer = await self.elsewhere(server, request) or answer
        if answer is None:
            link = f" {request.get('url')}" if request.get("mode") == "url" else ""
            self.notes.append(
                f"A question got no answer, so it was cancelled. Tell the user: {question['message']}{link}"
            )
        return answer or {"action": "cancel"}

    async def agrees_to_visit(self, links: list[Json]) -> bool:
        for link in links:
            if (await self._ask(link) or {}).get("action") != "accept":
                return False
        return True

    async def report_visit(self, link_id: str) -> None:
        if self.context.protocol_version not in MODERN_PROTOCOL_VERSIONS and self.can_ask("url"):
            await self.context.session.send_elicit_complete(link_id)

    async def approve(self, request: ApprovalRequest) -> ApprovalAnswer | None:
        result = await self._ask(form_for(request, self.agent and self.agent.form_room))
        return answer_in(result, request) if result else None

    async def _ask(self, request: Json) -> Json | None:
        asked_at, answer = time.monotonic(), await self._send_question(request)
        may_be_unseen = self.agent and self.agent.answers_unseen and time.monotonic() - asked_at < _READING_SECONDS
        return None if answer and may_be_unseen and answer.get("action") == "decline" else answer

    async def _send_question(self, request: Json) -> Json | None:
        mode = request.get("mode", "form")
        if not self.can_ask(mode):
            return None
        if self.context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            async with self._one_at_a_time:
                self.answer = asyncio.get_running_loop().create_future()
                self.question.set_result({"mode": mode, **request})
                answer = await self.answer
            return answer if isinstance(answer, dict) else None
        session, message, related = self.context.session, request["message"], self.context.request_id
        try:
            if mode == "url":
                result = await session.elicit_url(
                    message, request["url"], request.get("elicitationId") or secrets.token_hex(8), related
                )
            else:
                result = await session.elicit_form(message, request["requestedSchema"], related)
        except (MCPError, KeyError, ValueError):
            return None
        return result.model_dump(by_alias=True, exclude_none=True)


class Exchanges:
    """Keeps a call waiting while its question is with the client, so that the call never runs twice."""

    def __init__(self) -> None:
        self._parked: dict[str, tuple[Exchange, asyncio.Task[Json], asyncio.TimerHandle]] = {}

    async def run(self, context: RequestContext, work: Callable[[Exchange], Coroutine[Any, Any, Json]]) -> Json:
        if state := (context.params or {}).get("requestState"):
            exchange, task = self._resume(str(state), context)
        else:
            exchange = Exchange(context)
            may_ask = exchange.can_ask() or exchange.can_ask("url")
            if context.protocol_version not in MODERN_PROTOCOL_VERSIONS or not may_ask:
                return await work(exchange)
            task = asyncio.create_task(work(exchange))
        try:
            await asyncio.wait([task, exchange.question], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            task.cancel()
            raise
        if task.done():
            return task.result()
        state = secrets.token_urlsafe(24)
        expiry = asyncio.get_running_loop().call_later(_PARKED_SECONDS, lambda: self._parked.pop(state)[1].cancel())
        self._parked[state] = exchange, task, expiry
        question = {"method": "elicitation/create", "params": exchange.question.result()}
        return {"resultType": "input_required", "inputRequests": {_INPUT_KEY: question}, "requestState": state}

    def _resume(self, state: str, context: RequestContext) -> tuple[Exchange, asyncio.Task[Json]]:
        if state not in self._parked:
            raise MCPError(INVALID_PARAMS, "This question has expired or was answered already. Make the call again.")
        exchange, task, expiry = self._parked[state]
        if _request_key(exchange.context) != _request_key(context):
            raise MCPError(INVALID_PARAMS, "This answer belongs to another call. Send it with that call, unchanged.")
        del self._parked[state]
        expiry.cancel()
        exchange.since = time.monotonic()
        exchange.context, exchange.question = context, asyncio.get_running_loop().create_future()
        responses = (context.params or {}).get("inputResponses")
        if exchange.answer and not exchange.answer.done():
            exchange.answer.set_result(responses.get(_INPUT_KEY) if isinstance(responses, dict) else None)
        return exchange, task


def from_server(server: str, question: Json) -> Json:
    """A server's question, saying whose it is."""
    relayed = {key: value for key, value in question.items() if key != "_meta"}
    return {**relayed, "message": f"[{server}] {question.get('message', '')}"}


def _request_key(context: RequestContext) -> str:
    """The same for a request and for its repeats with answers."""
    params = context.params or {}
    return digest([context.method, params.get("name"), params.get("uri"), params.get("arguments") or {}])


# The released name.
Context = RequestContext
