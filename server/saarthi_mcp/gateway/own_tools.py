"""The definitions of the tools that the gateway adds."""

from saarthi_mcp.gateway import instructions
from saarthi_mcp.host.serving.creation_tools import tool_definition

_SERVER = {"type": "string", "description": "The server's name, as search_tools gave it."}
SEARCH_TOOLS = {
    each["name"]: each
    for each in (
        tool_definition(
            "search_tools",
            "Find tools on the user's MCP servers by what they do. Gives each one's server, name, "
            "description and input schema.",
            {
                "query": {"type": "string", "description": "What you want to do, in a few words."},
                "limit": {"type": "integer", "minimum": 1, "description": "The most tools to return. Default: 10."},
            },
            ["query"],
            read_only=True,
        ),
        tool_definition(
            "use_mcp_tool",
            "Call a tool that search_tools found.",
            {
                "server": _SERVER,
                "tool": {"type": "string", "description": "The tool's name."},
                "arguments": {"type": "object", "description": "Arguments that fit the tool's input schema."},
            },
            ["server", "tool"],
        ),
        tool_definition(
            "access_mcp_resource",
            "Read a resource of an MCP server.",
            {"server": _SERVER, "uri": {"type": "string", "description": "The resource's URI."}},
            ["server", "uri"],
            read_only=True,
        ),
    )
}
READ_RESULT = tool_definition(
    "read_result",
    f"Read the next page of a result that was cut. The uri {instructions.URI} gives the instructions of the user's "
    "MCP servers: read them before you use a server's tools, unless you have been given them already.",
    {"uri": {"type": "string", "description": "The address that the cut result gave."}},
    ["uri"],
    read_only=True,
)
