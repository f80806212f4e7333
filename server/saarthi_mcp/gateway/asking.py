"""Reaches the user through the gateway's client, by elicitation in either protocol generation."""

import asyncio
import json
import secrets
from collections.abc import Callable, Coroutine
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types import INVALID_PARAMS
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest
from saarthi_mcp.wire import Json

RequestContext = ServerRequestContext[Any, Any]
_PARKED_SECONDS = 3600
_INPUT_KEY = "input"


class Exchange:
    """One call. Since 2026-07-28 it spans several requests, as each question is answered by a new one."""

    def __init__(self, context: RequestContext) -> None:
        self.context = context
        self.question: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self.answer: asyncio.Future[Any] | None = None
        # What to tell the agent in their place.
        self.links_not_shown: list[str] = []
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

    async def report_progress(self, progress: float, total: float | None, message: str | None) -> None:
        await self.context.session.report_progress(progress, total, message)

    async def elicit(self, server: str, request: Json) -> Json:
        question = from_server(server, request)
        answer = await self._ask(question)
        if answer is None and request.get("mode") == "url":
            self.links_not_shown.append(
                f"This client could not show the user a link, so it was declined. Tell them: {question['message']} "
                f"{request.get('url')}"
            )
        return answer or {"action": "decline"}

    async def agrees_to_visit(self, links: list[Json]) -> bool:
        for link in links:
            if (await self._ask(link) or {}).get("action") != "accept":
                return False
        return True

    async def report_visit(self, link_id: str) -> None:
        if self.context.protocol_version not in MODERN_PROTOCOL_VERSIONS and self.can_ask("url"):
            await self.context.session.send_elicit_complete(link_id)

    async def approve(self, request: ApprovalRequest) -> ApprovalAnswer | None:
        result = await self._ask(_approval_form(request))
        if result is None:
            return None
        content = result["content"] if isinstance(result.get("content"), dict) else {}
        remember: Any = next((scope for scope in request["remember"] if scope == content.get("remember")), None)
        return {
            "allow": result.get("action") == "accept",
            "remember": remember,
            "enableAuto": content.get("enableAuto") is True,
        }

    async def _ask(self, request: Json) -> Json | None:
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
        exchange, task, expiry = self._parked.pop(state)
        expiry.cancel()
        exchange.context, exchange.question = context, asyncio.get_running_loop().create_future()
        responses = (context.params or {}).get("inputResponses")
        if exchange.answer and not exchange.answer.done():
            exchange.answer.set_result(responses.get(_INPUT_KEY) if isinstance(responses, dict) else None)
        return exchange, task


def from_server(server: str, question: Json) -> Json:
    """A server's question, saying whose it is."""
    relayed = {key: value for key, value in question.items() if key != "_meta"}
    return {**relayed, "message": f"[{server}] {question.get('message', '')}"}


def _approval_form(request: ApprovalRequest) -> Json:
    lines = [
        f"Allow {json.dumps(request['tool'])} of {json.dumps(request['server'])} with these arguments?",
        json.dumps(request["arguments"], indent=2, ensure_ascii=False),
        *([f"The tool has changed since you allowed it:\n{request['change']}"] if "change" in request else []),
    ]
    fields: Json = {}
    if request["remember"]:
        fields["remember"] = {
            "type": "string",
            "title": "Remember",
            "enum": ["once", *request["remember"]],
            "default": "once",
        }
    if request["offerAuto"]:
        title = "Turn on auto-approval, without which a remembered answer has no effect"
        fields["enableAuto"] = {"type": "boolean", "title": title, "default": False}
    return {"message": "\n".join(lines), "requestedSchema": {"type": "object", "properties": fields}}


# The released name.
Context = RequestContext
