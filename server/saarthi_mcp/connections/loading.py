"""Imports the MCP SDK without blocking the event loop."""

import asyncio
import gc
import importlib
from concurrent.futures import Future, ThreadPoolExecutor

# One thread, so that two imports never meet halfway through a package.
_importer = ThreadPoolExecutor(max_workers=1, thread_name_prefix="import")
_imports: dict[str, Future[None]] = {}


async def load_sdk(module: str = "saarthi_mcp.connections.sdk.opening") -> None:
    if module not in _imports:
        _imports[module] = _importer.submit(_import, module)
    await asyncio.shield(asyncio.wrap_future(_imports[module]))


def _import(module: str) -> None:
    # Modules live for good, so the collector need not look at them, now or later.
    gc.disable()
    try:
        importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()
