"""What the MCP Apps extension adds to a tool: a page to draw, and who may call it."""

from typing import Literal

from saarthi_mcp.wire import Json

EXTENSION = "io.modelcontextprotocol/ui"
PAGE_TYPE = "text/html;profile=mcp-app"
CAPABILITY = {EXTENSION: {"mimeTypes": [PAGE_TYPE]}}
PAGE_SCHEME = "ui://"
_OLDER_PAGE_KEY = "ui/resourceUri"


def is_visible_to(audience: Literal["model", "app"], tool: Json) -> bool:
    visibility = ui_of(tool).get("visibility")
    return not isinstance(visibility, list) or audience in visibility


def visible_only_to(audience: Literal["model", "app"], tool: Json) -> Json:
    return _with_ui(tool, visibility=[audience])


def page_of(tool: Json) -> str | None:
    uri = ui_of(tool).get("resourceUri") or _meta(tool).get(_OLDER_PAGE_KEY)
    return uri if isinstance(uri, str) else None


def with_page(tool: Json, uri: str) -> Json:
    if uri == page_of(tool):
        return tool
    moved = _with_ui(tool, resourceUri=uri)
    if _OLDER_PAGE_KEY in moved["_meta"]:
        moved["_meta"][_OLDER_PAGE_KEY] = uri
    return moved


def ui_of(item: Json) -> Json:
    """What a tool or a resource declares for the extension."""
    ui = _meta(item).get("ui")
    return ui if isinstance(ui, dict) else {}


def _with_ui(tool: Json, **fields: object) -> Json:
    return {**tool, "_meta": {**_meta(tool), "ui": ui_of(tool) | fields}}


def _meta(tool: Json) -> Json:
    return tool["_meta"] if isinstance(tool.get("_meta"), dict) else {}
