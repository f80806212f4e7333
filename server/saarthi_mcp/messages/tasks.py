"""How tasks look on the wire: in the core of 2025-11-25, and in the extension since 2026-07-28."""

from typing import Any

from saarthi_mcp.wire import Json

EXTENSION = "io.modelcontextprotocol/tasks"
RELATED_TASK_META_KEY = "io.modelcontextprotocol/related-task"
ENDS = ("completed", "failed", "cancelled")
STATUS_NOTIFICATIONS = ("notifications/tasks/status", "notifications/tasks")


def task_in(result: Any) -> Json | None:
    """The task that a result stands for."""
    match result:
        case {"resultType": "task", "taskId": str()}:
            return result
        case {"task": {"taskId": str()} as task} if not (result.get("content") or "structuredContent" in result):
            return task
    return None


def related_task(params: Any) -> str | None:
    """The id of the task that a server's question belongs to."""
    meta = params.get("_meta") if isinstance(params, dict) else None
    related = meta.get(RELATED_TASK_META_KEY) if isinstance(meta, dict) else None
    task = related.get("taskId") if isinstance(related, dict) else None
    return task if isinstance(task, str) else None


def runs_as_task(tool: Json, capabilities: Json) -> bool:
    """In the core design it is the client that asks for a task."""
    match tool, capabilities:
        case {"execution": {"taskSupport": "required"}}, _:
            return True
        case {"execution": {"taskSupport": "optional"}}, {"tasks": {"requests": {"tools": {"call": dict()}}}}:
            return True
    return False
