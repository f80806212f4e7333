"""How an operation says that the host must read the files again. No operation calls `Host.reload` itself."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from saarthi_mcp.host.host import Host

# A function or coroutine function whose first parameter is the host.
Operation = TypeVar("Operation", bound=Callable[..., Any])


def writes(operation: Operation) -> Operation:
    """It changes what the host is made from. Once it returns, the servers and the rules match what it wrote."""
    return _between(_nothing, operation, _reload)


def reads_afresh(operation: Operation) -> Operation:
    """It acts on the files as they are now, even where their last change has not been noticed yet."""
    return _between(_reload, operation, _nothing)


def _reload(host: Host) -> None:
    host.reload()


def _nothing(_host: Host) -> None:
    pass


def _between(before: Callable[[Host], None], operation: Operation, after: Callable[[Host], None]) -> Operation:
    def run(host: Host, *arguments: Any, **options: Any) -> Any:
        before(host)
        result = operation(host, *arguments, **options)
        after(host)
        return result

    async def run_async(host: Host, *arguments: Any, **options: Any) -> Any:
        before(host)
        result = await operation(host, *arguments, **options)
        after(host)
        return result

    return cast(Operation, wraps(operation)(run_async if inspect.iscoroutinefunction(operation) else run))
