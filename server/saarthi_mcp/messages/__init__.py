"""MCP's messages as plain JSON. Importing the SDK takes a second and 40 MB, so stdio does without it."""
