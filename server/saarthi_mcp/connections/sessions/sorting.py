"""Sorts what a server lists into what can be used and what is set aside."""

from typing import Any

from pydantic import ValidationError

from saarthi_mcp.connections.catalog import Kind
from saarthi_mcp.messages.shapes import Tool
from saarthi_mcp.wire import Json


def catalog_fields(kind: Kind, listed: dict[str, list[Any]], *, check_headers: bool) -> Json:
    """`check_headers` is for a transport on which a tool's arguments may become HTTP headers."""
    if kind == "prompts":
        return {"prompts": _having("name", listed["prompts"])}
    if kind == "resources":
        templates = _having("uriTemplate", listed["resourceTemplates"])
        return {"resources": _having("uri", listed["resources"]), "templates": templates}
    tools: dict[str, Json] = {}
    set_aside: dict[str, str] = {}
    for number, tool in enumerate(listed["tools"], 1):
        if fault := _tool_fault(tool, check_headers):
            name = str(tool.get("name") or "")[:200] if isinstance(tool, dict) else ""
            set_aside[name or f"number {number}"] = fault
        else:
            tools.setdefault(tool["name"], tool)
    return {"tools": tools, "set_aside": set_aside}


def _tool_fault(tool: Any, check_headers: bool) -> str | None:
    try:
        schema = Tool.model_validate(tool, by_name=False).input_schema
    except ValidationError as invalid:
        error = invalid.errors()[0]
        return f"{'.'.join(map(str, error['loc'])) or 'its definition'}: {error['msg'].lower()}"
    if schema.get("type", "object") != "object" or not isinstance(schema.get("properties", {}), dict):
        return "its inputSchema does not describe an object"
    if not check_headers:
        return None
    from saarthi_mcp.connections.sdk.channel import argument_header_fault

    return argument_header_fault(schema)


def _having(key: str, items: list[Any]) -> list[Json]:
    named = (item for item in items if isinstance(item, dict) and isinstance(item.get(key), str))
    return list({item[key]: item for item in named}.values())
