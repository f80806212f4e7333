"""A 2026-07-28 server made with the SDK, whose one resource changes."""

from mcp.server.mcpserver import Context, MCPServer

server, notes = MCPServer("notes"), ["first"]


@server.resource("mock://note")
def note() -> str:
    return notes[-1]


@server.tool()
async def write(context: Context, text: str) -> str:
    """Change the note, and announce it."""
    notes.append(text)
    await context.notify_resource_updated("mock://note")
    return "written"


server.run()
