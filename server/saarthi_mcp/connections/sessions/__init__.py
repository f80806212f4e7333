"""The MCP conversation with one server, over any transport: the handshake, the lists and the calls."""
