from saarthi_mcp.released import forward

forward(__name__, "saarthi_mcp.connections.sessions.session")
