"""The language server with one more method, through which the soak run sees leaked tasks."""

import asyncio
import sys

from saarthi_mcp.__main__ import main
from saarthi_mcp.protocol.table import Params, method


@method
async def count_tasks(request, params: Params) -> dict:
    """Answers once no task has begun or ended for a while, as stopping a server or a watch takes a moment."""
    tasks = None
    while tasks != (tasks := asyncio.all_tasks()):
        await asyncio.wait(tasks - {asyncio.current_task()}, timeout=2.5, return_when=asyncio.FIRST_COMPLETED)
    return {"tasks": len(tasks)}


sys.exit(main())
