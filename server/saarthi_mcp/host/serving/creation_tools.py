"""Saarthi's own tools, with which an agent can find, write and register a server."""

from functools import partial

from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.names import AGENT_PATTERN
from saarthi_mcp.host.catalog.offers import OWN_SERVER
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.examining import test_server
from saarthi_mcp.host.manage import editing, scaffolding
from saarthi_mcp.host.serving.own_calls import ONLY_READS, OwnTool, call_own_tool
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.permissions import is_read_only
from saarthi_mcp.host.state.tool_catalog import estimate_tokens
from saarthi_mcp.host.views import Tool
from saarthi_mcp.policy.rules import Decision
from saarthi_mcp.wire import Json

POINTER = "If the user needs a tool that no server has, call Saarthi's server_instructions tool to find or write one."
_ALWAYS_ASKED = "registering a server is always asked about"
_TEXT_MAP = {"type": "object", "additionalProperties": {"type": "string"}}
_TEXT_LIST = {"type": "array", "items": {"type": "string"}}
_NAME_AND_SCOPE = {
    "name": {"type": "string", "description": "A short name for the server."},
    "scope": {"type": "string", "enum": ["global", "project"], "description": "The config file. Default: global."},
}


def tool_definition(
    name: str, description: str, properties: Json, required: list[str], *, read_only: bool = False
) -> Json:
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": {"readOnlyHint": read_only}}


DEFINITIONS = [
    tool_definition(
        "server_instructions",
        "Get the instructions for finding an existing MCP server or writing a new one.",
        {},
        [],
        read_only=True,
    ),
    tool_definition(
        "create_server",
        "Scaffold a new MCP server and register it. The user is asked first.",
        {
            **_NAME_AND_SCOPE,
            "language": {"type": "string", "enum": ["python", "typescript"], "description": "Default: python."},
            "secrets": {**_TEXT_LIST, "description": "Names of the API keys that it needs. Never their values."},
        },
        ["name"],
    ),
    tool_definition(
        "register_server",
        "Register an existing MCP server by its command or URL. The user is asked first.",
        {
            **_NAME_AND_SCOPE,
            "command": {"type": "string", "description": "The program, without arguments."},
            "args": {**_TEXT_LIST, "description": "Its arguments."},
            "env": {**_TEXT_MAP, "description": "Its environment. Write a secret as ${secret:NAME}."},
            "url": {"type": "string", "description": "A remote server's address, in place of a command."},
            "headers": {**_TEXT_MAP, "description": "HTTP headers. Write a secret as ${secret:NAME}."},
        },
        ["name"],
    ),
]


def offered(host: Host, profile: str | None) -> list[Tool]:
    if not _is_on(host, profile):
        return []
    names = offers.tool_names(host, AGENT_PATTERN)
    return [
        {
            "server": OWN_SERVER,
            "name": tool["name"],
            "qualifiedName": names[OWN_SERVER, tool["name"]],
            "permission": _decide(host, tool, profile).permission,
            "rule": "default",
            "reason": _ALWAYS_ASKED,
            "alwaysAllow": False,
            "tokens": estimate_tokens(tool),
            "definition": tool,
        }
        for tool in DEFINITIONS
    ]


async def call(host: Host, tool: str, arguments: Json, caller: Caller) -> Json:
    definition = next(each for each in DEFINITIONS if each["name"] == tool)
    own = OwnTool(
        definition,
        partial(_run, host, tool),
        partial(_decide, host, definition, caller.profile),
        "The user can run saarthi-mcp add or saarthi-mcp new instead.",
        # Any other part of an entry may hold a secret that the masker has not met, in a form that it cannot spot.
        recorded=("name", "scope", "language"),
    )
    return await call_own_tool(host, own, arguments, caller)


def _is_on(host: Host, profile: str | None) -> bool:
    """A profile exposes only the servers that it lists, so under one these tools are gone too."""
    settings = host.resolution.settings
    under_profile = profile is not None or settings.profile is not None
    return settings.enabled and settings.server_creation and not under_profile and not host.resolution.settings_block


def _decide(host: Host, tool: Json, profile: str | None) -> Decision:
    if is_read_only(tool):
        return ONLY_READS
    if not _is_on(host, profile):
        return Decision("deny", "default", "the settings no longer let agents add servers")
    return Decision("ask", "default", _ALWAYS_ASKED)


async def _run(host: Host, tool: str, arguments: Json) -> Json:
    if tool == "server_instructions":
        return text_result(scaffolding.template("instructions.md"))
    name, location = arguments["name"], editing.location_for(host, arguments.get("scope", "global"))
    lines = [f'Registered "{name}" in {location.path}.']
    if tool == "create_server":
        language, secrets = arguments.get("language", "python"), dict.fromkeys(arguments.get("secrets", ()))
        source = await scaffolding.create_server(host, name, language, location, None, secrets, share_secrets=False)
        lines.append(f"Its source is {source}. Saving that file restarts it.")
    else:
        fields = {key: value for key, value in arguments.items() if key not in _NAME_AND_SCOPE}
        editing.add_servers(host, location, {name: fields})
    report = await test_server(host, name)
    lines += [f"{step['step']}: {step['message']}" for step in report["steps"] if step["status"] == "failed"]
    lines += [f"It is {report['state']}, with {report['toolCount']} tools.", *report["advice"]]
    return text_result("\n".join(lines))


def text_result(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}]}
