"""How tasks look on the wire: in the core of 2025-11-25, and in the extension since 2026-07-28."""

from typing import Any

from saarthi_mcp.wire import Json

CORE_VERSION = "2025-11-25"
EXTENSION = "io.modelcontextprotocol/tasks"
RELATED_TASK_META_KEY = "io.modelcontextprotocol/related-task"
ENDS = ("completed", "failed", "cancelled")
STATUS_NOTIFICATIONS = ("notifications/tasks/status", "notifications/tasks")


def task_in(result: Any) -> Json | None:
    """The task that a result stands for."""
    match result:
        case {"resultType": "task", "taskId": str()}:
            return result
        # The second is how FastMCP 2 answers.
        case {"task": {"taskId": str()} as task} | {
            "_meta": {"modelcontextprotocol.io/task": {"taskId": str()} as task}
        }:
            has_outcome = result.get("content") or result.get("isError") or "structuredContent" in result
            return None if has_outcome else task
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
        # FastMCP 2 marks its tools so. Its tasks came before the design was final, and fail where a plain call works.
        case {"_meta": {"_fastmcp": _}}, _:
            return False
        case {"execution": {"taskSupport": "optional"}}, {"tasks": {"requests": {"tools": {"call": dict()}}}}:
            return True
    return False
