"""Imports the MCP SDK without blocking the event loop."""

import asyncio
import importlib
from concurrent.futures import Future, ThreadPoolExecutor
from types import ModuleType

_HEAD_START_SECONDS = 0.03
# One thread, so that two imports never meet halfway through a package.
_importer = ThreadPoolExecutor(max_workers=1, thread_name_prefix="import")
_imports: dict[str, Future[ModuleType]] = {}


async def load_sdk(module: str = "saarthi_mcp.connections.sdk.opening") -> None:
    if not _imports:
        # The import competes with the event loop, so an editor's first requests get a moment to themselves.
        await asyncio.sleep(_HEAD_START_SECONDS)
    if module not in _imports:
        _imports[module] = _importer.submit(importlib.import_module, module)
    await asyncio.shield(asyncio.wrap_future(_imports[module]))
