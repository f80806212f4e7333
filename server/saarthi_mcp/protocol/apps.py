"""Methods for the pages of MCP Apps."""
