"""Runs MCP servers for editors and agents."""

__version__ = "0.1.0"
