"""Another product's config file: whose it is, and where its servers are."""

import re
from pathlib import Path
from typing import Any

from saarthi_mcp.config.agents import formats
from saarthi_mcp.config.agents.dialects import ANY_PRODUCT
from saarthi_mcp.config.agents.gateway_entry import ENTRY_NAME, is_gateway
from saarthi_mcp.config.agents.loose import as_dict, dig
from saarthi_mcp.config.agents.rules.outer import Surroundings
from saarthi_mcp.config.agents.table import AGENTS, Agent
from saarthi_mcp.config.checks.layout import looks_like_server
from saarthi_mcp.config.documents.agent_network import NETWORK_KEY, assigned_servers
from saarthi_mcp.config.documents.converting import Converted, convert_entry
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.jsonc.tree import Node
from saarthi_mcp.wire import Json

_WRAPPERS = (("mcpServers",), ("servers",), ("mcp", "servers"), ("context_servers",))
_PARKED = "movedToSaarthi"
_EDITOR_GATEWAY = re.compile(r"http://(?:127\.0\.0\.1|localhost):\d+/mcp/?")
# Other programs have files of these names too, so the folder's name has to match as well.
_COMMON_NAMES = ("mcp.json", "settings.json", "config.toml", "config.yaml")
_GEMINI_FIELDS = {"httpUrl", "includeTools", "excludeTools"}


def convert(path: Path, text: str, project: Path | None, agent: Agent | None = None) -> list[Converted]:
    """Without `agent`, the file's path or shape tells whose it is. Saarthi's own gateway is left out."""
    if formats.is_toml(path) or formats.is_yaml(path):
        content = formats.load(path, text)
        if NETWORK_KEY in content:
            return assigned_servers(Surroundings(path, formats.load(path, text, yaml_1_1=True), project))
        text = quote(content)
    root = formats.json_document(text).root
    if root is None:
        return []
    around = Surroundings(path, as_dict(root.value), project)
    agent = agent or agent_by_path(path) or _agent_by_shape(around.content)
    dialect = agent.dialect if agent else ANY_PRODUCT
    found: list[Converted] = []
    for for_project, nodes in ((False, _servers(root, agent)), (True, _servers_of_project(root, project))):
        for node in nodes:
            if not _is_saarthi(node.name, node.value):
                found.append(converted := convert_entry(node, text, dialect, around))
                converted.for_project = for_project
    return found


def agent_by_path(path: Path) -> Agent | None:
    for agent in AGENTS.values():
        tails = (
            f"{each.parent.name}/{each.name}" if each.name in _COMMON_NAMES else each.name
            for each in agent.user_files()
        )
        if any(path.match(tail) for tail in (*agent.project_files, *tails)):
            return agent
    return None


def _agent_by_shape(content: Json) -> Agent | None:
    entries = [as_dict(each) for each in as_dict(content.get("mcpServers")).values()]
    if "projects" in content:
        return AGENTS["codex" if "mcp_servers" in content else "claude-code"]
    if any(each.get("type") == "local" for each in entries):
        return AGENTS["copilot"]
    if entries:
        has_lists = as_dict(content.get("mcp")).keys() & {"allowed", "excluded"}
        return AGENTS["gemini"] if has_lists or any(each.keys() & _GEMINI_FIELDS for each in entries) else None
    if any(dig(each, "type") in ("local", "remote") for each in as_dict(dig(content, "mcp", "servers")).values()):
        return AGENTS["opencode"]
    for agent in AGENTS.values():
        held = as_dict(content.get(agent.servers_key)).values()
        if any(looks_like_server(each) or as_dict(each).keys() & {"cmd", "uri"} for each in held):
            return agent
    return None


def _servers(root: Node, agent: Agent | None) -> list[Node]:
    holder = root.find(agent.servers_key) if agent else None
    if holder and holder.name == "mcp":
        # opencode takes servers in "mcp" and in "mcp.servers", beside a "timeout" for all.
        members = holder.members()
        groups = {key: members.pop(key) for key in ("servers", "timeout") if _is_group(dig(holder.value, key))}
        return list(((groups["servers"].members() if "servers" in groups else {}) | members).values())
    if holder := holder or next(filter(None, (root.find(*wrapper) for wrapper in _WRAPPERS)), None):
        return list(holder.members().values())
    return [each for name, each in root.members().items() if name != _PARKED and looks_like_server(each.value)]


def _is_group(value: Any) -> bool:
    return isinstance(value, dict) and not looks_like_server(value)


def _servers_of_project(root: Node, project: Path | None) -> list[Node]:
    """Claude Code keeps these in the user's file, under the project's path."""
    for name in (str(project), project.as_posix()) if project else ():
        if holder := root.find("projects", name, "mcpServers"):
            return list(holder.members().values())
    return []


def _is_saarthi(name: str, entry: Any) -> bool:
    """The editor's gateway has a new port on each start, so only the name tells it from another local server."""
    addresses = (dig(entry, key) for key in ("url", "httpUrl", "serverUrl", "uri"))
    over_http = ENTRY_NAME in name.lower() and any(_EDITOR_GATEWAY.fullmatch(str(each)) for each in addresses)
    return over_http or is_gateway(entry) or is_gateway(dig(entry, "transport"))
