"""Whose each running task is, since a task outlasts the request that began it."""

from typing import Any

from saarthi_mcp.broker.user import User
from saarthi_mcp.messages.tasks import ENDS, task_in
from saarthi_mcp.wire import Json


class OpenTasks:
    def __init__(self) -> None:
        # With the params that cancel it.
        self._by_id: dict[str, tuple[User, Json]] = {}

    def owner(self, task_id: str | None) -> User | None:
        return self._by_id[task_id][0] if task_id in self._by_id else None

    def note_reply(self, user: User, method: str, params: Json, result: Any) -> None:
        if method == "tools/call" and (task := task_in(result)):
            meta = {key: value for key, value in params.get("_meta", {}).items() if key != "progressToken"}
            self._by_id[task["taskId"]] = user, {"taskId": task["taskId"], "_meta": meta}
        elif method in ("tasks/result", "tasks/cancel") or (method == "tasks/get" and _has_ended(result)):
            self._by_id.pop(params.get("taskId", ""), None)

    def forget(self, user: User) -> list[Json]:
        """Gives the params that cancel what the user leaves behind."""
        left = [task_id for task_id, (owner, _) in self._by_id.items() if owner is user]
        return [self._by_id.pop(task_id)[1] for task_id in left]


def _has_ended(result: Any) -> bool:
    return not isinstance(result, dict) or result.get("status") in ENDS
