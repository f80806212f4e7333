"""Which agents are on this machine, and which of their files take the gateway's entry."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from saarthi_mcp.config.agents.gateway_entry import is_gateway
from saarthi_mcp.config.agents.steps import KeyPath, members_at
from saarthi_mcp.config.agents.table import Agent
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.connecting.records import Records
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage.trusting import project_folder
from saarthi_mcp.wire import Json

_EXTENSION_FOLDER = "*.saarthi-mcp-[0-9]*"


@dataclass(frozen=True)
class Place:
    """One of an agent's files. `project` is None for the user's own."""

    agent: Agent
    file: Path
    project: Path | None

    @property
    def scope(self) -> Scope:
        return "project" if self.project else "global"

    def entry_path(self, name: str) -> KeyPath:
        return (self.agent.servers_key, name)

    def gateways(self, content: Json) -> Json:
        servers = members_at(content, [self.agent.servers_key])
        return {name: entry for name, entry in servers.items() if is_gateway(entry)}


def is_installed(agent: Agent) -> bool:
    return any(map(shutil.which, agent.programs)) or any(map(_shows_its_agent, agent.user_files()))


def _shows_its_agent(file: Path) -> bool:
    return os.path.exists(file) or (file.parent != Path.home() and os.path.isdir(file.parent))


def is_served_by_editor(host: Host, agent: Agent) -> bool:
    """A running editor says so itself. Otherwise, the installed extension is taken to do as it does by default."""
    if host.workspace.served_agent == agent.id:
        return True
    installed = (any(Path.home().glob(f"{folder}/{_EXTENSION_FOLDER}")) for folder in agent.extension_folders)
    return host.workspace.editor_folder is None and any(installed)


def places_of(host: Host, agent: Agent) -> list[Place]:
    user_files = agent.user_files()
    # Run in the home folder, some project files are the user's own.
    in_projects = (
        Place(agent, folder / name, folder)
        for folder in host.workspace.folders
        for name in agent.project_files
        if folder / name not in user_files
    )
    return [*(Place(agent, file, None) for file in user_files), *in_projects]


def place_to_connect(host: Host, agent: Agent, scope: Scope, records: Records) -> Place:
    project = project_folder(host, None) if scope == "project" else None
    candidates = [place for place in places_of(host, agent) if place.project == project]
    if not candidates:
        cause = "The home folder is not a project" if agent.project_files else f"{agent.name} has no project file"
        raise SaarthiError("invalidArguments", f"{cause}. Connect it in the global scope.")
    return max(
        candidates,
        key=lambda place: (str(place.file) in records.files, os.path.exists(place.file), _shows_its_agent(place.file)),
    )
