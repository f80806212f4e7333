"""A 2026-07-28 server that, as the Apps extension advises, looks at whether its client draws pages."""

from mcp.server.apps import client_supports_apps
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("app")


@server.tool()
def seen(context: Context) -> dict[str, object]:
    """Say what came with the request."""
    return {"draws": client_supports_apps(context), "meta": context.request_context.params["_meta"]}


server.run()
