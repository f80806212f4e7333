"""The servers in a SVAHNAR agent's YAML."""

import re

from saarthi_mcp.config.agents.dialects import ANY_PRODUCT
from saarthi_mcp.config.agents.loose import as_dict, as_list, dig
from saarthi_mcp.config.agents.rules.outer import Surroundings
from saarthi_mcp.config.documents.converting import Converted, convert_entry
from saarthi_mcp.config.entry import rewrite_strings
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.wire import Json

NETWORK_KEY = "create_agent_network"


def assigned_servers(around: Surroundings) -> list[Converted]:
    # A bare ${NAME} there is a vault secret.
    network = rewrite_strings(around.content[NETWORK_KEY], lambda text: re.sub(r"\$\{(\w+)\}", r"${secret:\1}", text))
    assigned = (dig(agent, "tools", "mcp_assigned") for agent in as_dict(network).values())
    return [_assigned_server(as_dict(item), around) for items in assigned for item in as_list(items)]


def _assigned_server(item: Json, around: Surroundings) -> Converted:
    name, source, tools = str(item.get("name") or "server"), as_dict(item.get("config")), item.get("assigned_tools")
    if not source.get("url"):
        return Converted(name, None, ["It has no URL, so there is nothing to import."])
    config = {
        "transport": source.get("transport"),
        "url": source["url"],
        "headers": source.get("headers"),
        "oauth": source.get("oauth_provider_id") and {"connection": str(source["oauth_provider_id"])},
        "hitl": item.get("hitl"),
        "enabledTools": list(tools) if isinstance(tools, dict | list) else None,
        "tools": {tool: {"arguments": defaults} for tool, defaults in as_dict(tools).items() if defaults},
    }
    lost = {key: value for key, value in source.items() if key not in config and key != "oauth_provider_id"}
    text = quote({name: {key: value for key, value in (lost | config).items() if value}})
    root = parse(text).root
    assert root
    return convert_entry(root.children[0], text, ANY_PRODUCT, around)
