"""Imports the MCP SDK without blocking the event loop."""

import asyncio
import importlib
import logging
from concurrent.futures import Future, ThreadPoolExecutor
from types import ModuleType

# The SDK logs failures with tracebacks and unmasked text; Saarthi reports them itself.
logging.getLogger("mcp").setLevel(logging.CRITICAL)
# One thread, so that two imports never meet halfway through a package.
_importer = ThreadPoolExecutor(max_workers=1, thread_name_prefix="import")
_imports: dict[str, Future[ModuleType]] = {}


async def load_sdk(module: str = "saarthi_mcp.connections.sdk.opening") -> None:
    await asyncio.shield(asyncio.wrap_future(_begin_import(module)))


def load_now(module: str) -> ModuleType:
    """Blocks the first time, for code that cannot wait."""
    return _begin_import(module).result()


def _begin_import(module: str) -> Future[ModuleType]:
    if module not in _imports:
        _imports[module] = _importer.submit(importlib.import_module, module)
    return _imports[module]
