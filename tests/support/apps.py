"""Servers whose tools have pages."""

from tests.support.third_party import node_script
from tests.support.world import SERVERS, mock

PAGE_TYPE = "text/html;profile=mcp-app"
PAGE = (SERVERS / "app_page.html").read_text(encoding="utf-8")


def example(name):
    """An entry for one of the official example servers."""
    return {"command": "node", "args": [node_script(f"server-{name}"), "--stdio"]}


def tool(name, **ui):
    return {"name": name, "inputSchema": {"type": "object"}, "_meta": {"ui": ui}}


def page(ui=None, **fields):
    """The reply to reading a page."""
    return {"contents": [{"uri": "ui://view", "mimeType": PAGE_TYPE, "text": PAGE, "_meta": {"ui": ui}, **fields}]}


def app(read=None, more_tools=(), **fields):
    """An entry whose tools "show" and "hang" have the page. "save" is only for that, and "think" only for models."""
    tools = [
        tool("show", resourceUri="ui://view"),
        tool("hang", resourceUri="ui://view"),
        tool("save", visibility=["app"]),
        tool("think", visibility=["model"]),
        *more_tools,
    ]
    return mock(options={"many": 0, "tools": tools, "reads": {"ui://view": read or page()}}, **fields)
