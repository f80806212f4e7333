"""Live servers: one owner task each, the transports and sign-in.

The modules under `sdk` import the MCP SDK, which takes about a second. They load in a thread, when first needed.
"""
