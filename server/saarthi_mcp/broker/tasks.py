"""Whose each running task is, since a task outlasts the request that began it."""

from typing import Any

from saarthi_mcp.broker.request import Request
from saarthi_mcp.broker.user import User
from saarthi_mcp.messages.jsonrpc import RequestId
from saarthi_mcp.messages.tasks import ENDS, task_in
from saarthi_mcp.wire import Json


class OpenTasks:
    def __init__(self) -> None:
        # The request that began each, and that request's number.
        self._by_id: dict[str, tuple[Request, RequestId | None]] = {}

    def owner(self, task_id: str | None) -> User | None:
        return self._by_id[task_id][0].user if task_id in self._by_id else None

    def begun_by(self, number: RequestId | None) -> Request | None:
        return next((request for request, own in self._by_id.values() if own == number), None)

    def note_reply(self, request: Request, number: RequestId | None, result: Any) -> None:
        if request.method == "tools/call" and (task := task_in(result)):
            self._by_id[task["taskId"]] = request, number
        elif request.method in ("tasks/result", "tasks/cancel") or (
            request.method == "tasks/get" and _has_ended(result)
        ):
            self._by_id.pop(request.task_id or "", None)

    def forget(self, user: User) -> list[Json]:
        """Gives the params that cancel what the user leaves behind."""
        left = [task_id for task_id, (request, _) in self._by_id.items() if request.user is user]
        return [cancelling(self._by_id.pop(task_id)[0], task_id) for task_id in left]


def cancelling(request: Request, task_id: str) -> Json:
    return {"taskId": task_id, "_meta": {key: value for key, value in request.meta.items() if key != "progressToken"}}


def _has_ended(result: Any) -> bool:
    return not isinstance(result, dict) or result.get("status") in ENDS
