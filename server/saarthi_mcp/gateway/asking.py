"""Reaches the user through the gateway's client, by elicitation in either protocol generation."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from saarthi_mcp.config.agents.table import Agent
from saarthi_mcp.gateway.forms import answer_in, as_confirmation, confirmation_in, form_for, has_no_fields
from saarthi_mcp.gateway.requests import ClientRequest, as_request
from saarthi_mcp.gateway.tasks import Tasks, takes_tasks
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest
from saarthi_mcp.messages.jsonrpc import RpcError, progress_token
from saarthi_mcp.messages.spec import INVALID_PARAMS
from saarthi_mcp.wire import Json, digest, well_formed

_PARKED_SECONDS = 3600
_INPUT_KEY = "input"
_KEEP_ALIVE_SECONDS = 2
_LEAST_PROGRESS = 0.001
# No person reads a question and declines it sooner.
_READING_SECONDS = 1
_ACTIONS = ("accept", "decline", "cancel")


class Exchange:
    """One call. Since 2026-07-28 it spans several requests, as each question is answered by a new one."""

    def __init__(self, context: ClientRequest) -> None:
        self.context = as_request(context)
        self.question: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self.answer: asyncio.Future[Any] | None = None
        self.questions_put = 0
        # When its latest request came.
        self.since = time.monotonic()
        # Puts a server's question that the client did not answer. Gives None if that gets no answer either.
        self.elsewhere: Callable[[str, Json], Awaitable[Json | None]] | None = None
        # The client, if its habits are known.
        self.agent: Agent | None = None
        # What to tell the agent about questions that nobody answered.
        self.notes: list[str] = []
        # Resolves once the server has made a task of the call, if the client takes tasks.
        self.became_task: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # Its request has been answered with a task, so progress is only kept for the next poll.
        self.is_handed_over = False
        self.status: str | None = None
        self._progress = self._kept_alive_at = 0.0
        self._one_at_a_time = asyncio.Lock()

    def can_ask(self, mode: str = "form") -> bool:
        offered = self.context.capability("elicitation")
        if offered is None:
            return False
        if mode == "url":
            return offered.get("url") is not None
        # A client that names no mode takes forms.
        return offered.get("form") is not None or offered.get("url") is None

    def note_task(self) -> None:
        if takes_tasks(self.context) and not self.became_task.done():
            self.became_task.set_result(None)

    def take_answer(self, answer: Any) -> None:
        self.since, self.question = time.monotonic(), asyncio.get_running_loop().create_future()
        if self.answer and not self.answer.done():
            self.answer.set_result(answer)

    def seconds_left(self, allowed: float) -> float:
        """A client that has waited longer than is allowed has a longer time-out, so the wait starts afresh."""
        left = self.since + allowed - time.monotonic()
        return left if left > 0 else allowed

    async def report_progress(self, progress: float, total: float | None, message: str | None) -> None:
        # Progress must rise, and the server knows nothing of what was sent while the user was asked.
        if self._kept_alive_at and progress <= self._progress:
            progress = self._progress + _LEAST_PROGRESS
        self._progress, self.status = progress, message
        if (token := progress_token(self.context.params)) is not None and not self.is_handed_over:
            fields = {"progressToken": token, "progress": progress, "total": total, "message": message}
            given = {key: value for key, value in fields.items() if value is not None}
            await self.context.client.notify("notifications/progress", well_formed(given), related=True)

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
        if not self.context.is_modern and self.can_ask("url"):
            await self.context.client.notify("notifications/elicitation/complete", {"elicitationId": link_id})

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
        if self.context.is_modern:
            async with self._one_at_a_time:
                self.answer, self.questions_put = asyncio.get_running_loop().create_future(), self.questions_put + 1
                # A question that the server withdrew may still stand here.
                if self.question.done():
                    self.question = asyncio.get_running_loop().create_future()
                self.question.set_result({"mode": mode, **request})
                answer = await self.answer
            return answer if isinstance(answer, dict) else None
        try:
            question = well_formed(_in_handshake_version(request))
            answer = await self.context.client.ask("elicitation/create", question, related=True)
        except (RpcError, ValueError):
            return None
        if answer.get("action") not in _ACTIONS or not isinstance(answer.get("content"), dict | None):
            return None
        return {key: answer[key] for key in ("action", "content", "_meta") if answer.get(key) is not None}


class Exchanges:
    """Keeps a call waiting while its question is with the client, so that the call never runs twice."""

    def __init__(self) -> None:
        self._parked: dict[str, tuple[Exchange, asyncio.Task[Json], asyncio.TimerHandle, int]] = {}
        self.tasks = Tasks()

    async def run(self, context: ClientRequest, work: Callable[[Exchange], Coroutine[Any, Any, Json]]) -> Json:
        context = as_request(context)
        if state := context.params.get("requestState"):
            exchange, task = self._resume(str(state), context)
        else:
            exchange = Exchange(context)
            may_ask = exchange.can_ask() or exchange.can_ask("url")
            if not context.is_modern or not (may_ask or takes_tasks(context)):
                return await work(exchange)
            task = asyncio.create_task(work(exchange))
        try:
            await asyncio.wait([task, exchange.question, exchange.became_task], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            task.cancel()
            raise
        if task.done():
            return task.result()
        if exchange.became_task.done():
            return self.tasks.hand_over(exchange, task)
        state = secrets.token_urlsafe(24)
        expiry = asyncio.get_running_loop().call_later(_PARKED_SECONDS, lambda: self._parked.pop(state)[1].cancel())
        self._parked[state] = exchange, task, expiry, exchange.questions_put
        question = {"method": "elicitation/create", "params": exchange.question.result()}
        return {"resultType": "input_required", "inputRequests": {_INPUT_KEY: question}, "requestState": state}

    def _resume(self, state: str, context: ClientRequest) -> tuple[Exchange, asyncio.Task[Json]]:
        if state not in self._parked:
            raise RpcError(INVALID_PARAMS, "This question has expired or was answered already. Make the call again.")
        exchange, task, expiry, question_number = self._parked[state]
        if _request_key(exchange.context) != _request_key(context):
            raise RpcError(INVALID_PARAMS, "This answer belongs to another call. Send it with that call, unchanged.")
        del self._parked[state]
        expiry.cancel()
        exchange.context, responses = context, context.params.get("inputResponses")
        # The answer to a withdrawn question must not count for the next.
        if question_number == exchange.questions_put:
            exchange.take_answer(responses.get(_INPUT_KEY) if isinstance(responses, dict) else None)
        return exchange, task


def _in_handshake_version(question: Json) -> Json:
    match question:
        case {"mode": "url", "message": message, "url": str() as url}:
            link_id = question.get("elicitationId") or secrets.token_hex(8)
            return {"mode": "url", "message": message, "url": url, "elicitationId": link_id}
        case {"message": message, "requestedSchema": dict() as schema} if question.get("mode") != "url":
            return {"mode": "form", "message": message, "requestedSchema": schema}
    raise ValueError("neither a link nor a form")


def from_server(server: str, question: Json) -> Json:
    """A server's question, saying whose it is."""
    relayed = {key: value for key, value in question.items() if key != "_meta"}
    return {**relayed, "message": f"[{server}] {question.get('message', '')}"}


def _request_key(context: ClientRequest) -> str:
    """The same for a request and for its repeats with answers."""
    params = context.params
    return digest([context.method, params.get("name"), params.get("uri"), params.get("arguments") or {}])


# The released name.
Context = ClientRequest
