"""A 2026-07-28 server made with the SDK. With the argument "http" it serves on loopback and prints its port."""

import socket
import sys

import anyio
import mcp_types as types
import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("modern", instructions="A modern server.")


@server.tool()
def add(a: int, b: int) -> int:
    """Add two whole numbers."""
    return a + b


@server.tool()
async def grow(context: Context) -> str:
    """Add a tool and announce it."""
    server.add_tool(lambda: "new", name="grown")
    await context.notify_tools_changed()
    return "grown"


@server.tool()
async def count(context: Context) -> str:
    """Report progress, then wait to be cancelled."""
    try:
        await context.report_progress(1, 2, "half")
        await anyio.sleep_forever()
    finally:
        cancelled.set()


@server.tool()
async def was_cancelled() -> str:
    """Answer once count has been cancelled."""
    await cancelled.wait()
    return "yes"


@server.tool()
async def ask(context: Context) -> str | types.InputRequiredResult:
    """Ask for a colour and a size."""
    if context.input_responses:
        return context.input_responses["form"].model_dump_json(exclude_none=True)
    fields = {"colour": {"type": "string"}, "size": {"type": "integer", "default": 3}}
    form = types.ElicitRequestFormParams(message="Which?", requested_schema={"type": "object", "properties": fields})
    return types.InputRequiredResult(input_requests={"form": types.ElicitRequest(params=form)})


cancelled = anyio.Event()
if sys.argv[1:] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])
else:
    server.run()
