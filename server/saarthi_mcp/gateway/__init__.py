"""All servers as one MCP server, on stdio or on loopback HTTP."""
