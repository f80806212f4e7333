"""The modules that import the MCP SDK. Call `loading.load_sdk` before importing one on the event loop."""
