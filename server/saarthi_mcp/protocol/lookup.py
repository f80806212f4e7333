"""Finds a method without importing the whole table, which would slow every start."""

from importlib import import_module
from typing import Any

from saarthi_mcp.protocol.table import METHODS, Method, Request

# The modules that hold the handlers, those of a front end's first requests first.
GROUPS = (
    *("tools", "servers", "questions", "editors", "access", "config", "agents"),
    *("names", "limits", "locks", "apps", "checks", "skills", "traffic", "registry"),
)


def find_method(name: str) -> Method | None:
    for group in GROUPS:
        if name in METHODS:
            break
        import_module(f"saarthi_mcp.protocol.{group}")
    return METHODS.get(name)


async def invoke(request: Request, name: str, /, **params: Any) -> Any:
    """Runs `saarthi/<name>` for a front end in this process."""
    method = find_method(f"saarthi/{name}")
    assert method, f"there is no method {name}"
    return await method.handler(request, method.params.model_validate(params))
