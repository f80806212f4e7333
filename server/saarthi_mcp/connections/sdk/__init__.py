"""The modules that import the MCP SDK. Call `loading.load_sdk` before importing one on the event loop."""

from saarthi_mcp.released import old_paths

__path__.append(old_paths(__name__))
