"""The config with which other clients start the gateway, for pasting by hand."""

from pathlib import Path

from saarthi_mcp.config.agents import entries
from saarthi_mcp.config.agents.editing import AgentFile
from saarthi_mcp.config.agents.gateway_entry import ENTRY_NAME
from saarthi_mcp.config.agents.table import AGENTS, Agent, agent_with_id
from saarthi_mcp.config.text_files import TextFile
from saarthi_mcp.host.connecting.command import own_command
from saarthi_mcp.host.connecting.finding import place_to_connect
from saarthi_mcp.host.connecting.invoking import Flags, folder_variables, variables_read
from saarthi_mcp.host.connecting.records import Records
from saarthi_mcp.host.host import Host

# Callers rely on these snippets to name the open project.
_FOR_ONE_PROJECT = ("claude-code", "cursor", "vscode", "zed")


def _client(agent: Agent) -> tuple[str, str, bool]:
    if agent.id in _FOR_ONE_PROJECT:
        return f"{agent.project_files[0]} in the project, if it is not shared", agent.servers_key, True
    return f"the user's config of {agent.name}", agent.servers_key, False


# By client: its config file, the key that holds its servers, and whether that file belongs to one project.
CLIENTS = {agent.id: _client(agent) for agent in AGENTS.values()} | {
    "other": ("the client's MCP config", "mcpServers", True)
}


def gateway_snippet(host: Host, client: str, profile: str | None, *, search: bool) -> tuple[str, str]:
    """The text, and the file that it goes in. Unlike connect, it leaves the client's own prompt alone."""
    file, key, for_project = CLIENTS[client]
    agent = agent_with_id(client)
    if agent and not for_project:
        file = str(place_to_connect(host, agent, "global", Records()).file)
    project = ["--project", str(host.workspace.folders[0])] if for_project and host.workspace.folders else []
    command = [*own_command(), *Flags(search, profile, project).words(agent and agent.id)]
    gateway = entries.Gateway(command, folder_variables(host), variables_read(host))
    snippet = AgentFile(Path(file), TextFile())
    snippet.value = {key: {ENTRY_NAME: (agent.entry if agent else entries.plain)(gateway)}}
    return snippet.text().strip(), file
