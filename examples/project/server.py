"""A small MCP server for the demo."""

from collections import Counter
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

server = MCPServer("words")
Text = Annotated[str, Field(description="Any text.")]


@server.tool()
def count_words(text: Text) -> str:
    """Count the words in a text."""
    return f"{len(text.split())} words"


@server.tool()
def commonest_words(text: Text) -> dict[str, int]:
    """Find the five most frequent words in a text."""
    return dict(Counter(text.lower().split()).most_common(5))


if __name__ == "__main__":
    server.run()
