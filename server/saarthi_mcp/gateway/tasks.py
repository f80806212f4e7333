"""Hands a server's task on to a client that takes tasks, so that its own time limit does not cut the call off."""

import asyncio
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from saarthi_mcp.gateway.requests import ClientRequest
from saarthi_mcp.messages import tasks
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.messages.spec import INTERNAL_ERROR, INVALID_PARAMS, MISSING_REQUIRED_CLIENT_CAPABILITY
from saarthi_mcp.wire import Json, well_formed

if TYPE_CHECKING:
    from saarthi_mcp.gateway.asking import Exchange

METHODS = ("tasks/get", "tasks/update", "tasks/cancel")
# A task that nobody asks about for this long is cancelled and forgotten.
_UNASKED_SECONDS = 3600
_POLL_MILLISECONDS = 500


def takes_tasks(request: ClientRequest) -> bool:
    return request.is_modern and request.capability("extensions", tasks.EXTENSION) is not None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class _Handed:
    exchange: "Exchange"
    work: asyncio.Task[Json]
    id: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    created: str = field(default_factory=_now)
    updated: str = field(default_factory=_now)
    last_state: Json | None = None
    is_cancelled: bool = False
    expiry: asyncio.TimerHandle | None = None

    @property
    def question_key(self) -> str:
        return f"input-{self.exchange.questions_put}"

    @property
    def asks(self) -> bool:
        return self.exchange.question.done() and bool(self.exchange.answer and not self.exchange.answer.done())

    def state(self) -> Json:
        if self.is_cancelled or self.work.cancelled():
            return {"status": "cancelled"}
        if self.work.done() and (error := self.work.exception()):
            failure = error if isinstance(error, RpcError) else RpcError(INTERNAL_ERROR, str(error))
            return {"status": "failed", "error": failure.reply_to(None)["error"]}
        if self.work.done():
            return {"status": "completed", "result": {**self.work.result(), "resultType": "complete"}}
        said = {"statusMessage": self.exchange.status} if self.exchange.status else {}
        if self.asks:
            question = {"method": "elicitation/create", "params": self.exchange.question.result()}
            return {"status": "input_required", **said, "inputRequests": {self.question_key: question}}
        return {"status": "working", **said}

    def described(self, state: Json) -> Json:
        if state != self.last_state:
            self.last_state, self.updated = state, _now()
        times = {"createdAt": self.created, "lastUpdatedAt": self.updated, "ttlMs": None}
        return well_formed({"taskId": self.id, **times, "pollIntervalMs": _POLL_MILLISECONDS, **state})


class Tasks:
    def __init__(self) -> None:
        self._by_id: dict[str, _Handed] = {}

    def hand_over(self, exchange: "Exchange", work: asyncio.Task[Json]) -> Json:
        exchange.is_handed_over = True
        handed = _Handed(exchange, work)
        self._by_id[handed.id] = handed
        self._keep(handed)
        return {"resultType": "task", **handed.described({"status": "working"})}

    def answer(self, request: ClientRequest) -> Json:
        if not takes_tasks(request):
            wanted = {"requiredCapabilities": {"extensions": {tasks.EXTENSION: {}}}}
            raise RpcError(MISSING_REQUIRED_CLIENT_CAPABILITY, "Declare the tasks extension in this request.", wanted)
        if (handed := self._by_id.get(str(request.params.get("taskId")))) is None:
            raise RpcError(INVALID_PARAMS, "There is no such task, or it has expired. Make the call again.")
        self._keep(handed)
        if request.method == "tasks/get":
            return handed.described(handed.state())
        if request.method == "tasks/cancel":
            handed.is_cancelled |= handed.work.cancel()
            return {}
        responses = request.params.get("inputResponses")
        if handed.asks and isinstance(responses, dict) and handed.question_key in responses:
            handed.exchange.take_answer(responses[handed.question_key])
        return {}

    async def cancel_all(self) -> None:
        """Their servers are told, and the calls are recorded."""
        if running := [each.work for each in self._by_id.values() if each.work.cancel()]:
            await asyncio.wait(running)

    def _keep(self, handed: _Handed) -> None:
        if handed.expiry:
            handed.expiry.cancel()
        handed.expiry = asyncio.get_running_loop().call_later(
            _UNASKED_SECONDS, lambda: self._by_id.pop(handed.id).work.cancel()
        )
