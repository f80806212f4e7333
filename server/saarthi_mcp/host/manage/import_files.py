"""Finds other products' config files."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from saarthi_mcp.config.agents import places
from saarthi_mcp.config.agents.table import AGENTS, Agent
from saarthi_mcp.config.documents.dialects import agent_by_path
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state.workspace import Workspace

# Products that can be imported, but not connected.
_IN_PROJECT = {
    ".roo/mcp.json": "Roo Code",
    ".kilocode/mcp.json": "Kilo Code",
    ".bharatcode.json": "BharatCode",
    ".aider-desk/mcp-servers.json": "AiderDesk",
}
_IN_HOME = {".config/bharatcode/config.json": "BharatCode", ".config/raggie/mcp_servers.json": "Raggie"}
_IN_EDITOR = {
    "globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json": "Roo Code",
    "globalStorage/kilocode.kilo-code/settings/mcp_settings.json": "Kilo Code",
}


class Found(NamedTuple):
    product: str
    path: Path
    # The project that it belongs to.
    folder: Path | None = None
    agent: Agent | None = None


def named_file(workspace: Workspace, file: Path) -> Found:
    if not file.is_file():
        raise SaarthiError("invalidArguments", f"{file} is not a file. Check the path.")
    real = file.resolve()
    if known := next((each for each in known_files(workspace) if each.path.resolve() == real), None):
        return known
    # What came with a repository must not become a trusted global entry by default.
    projects = (folder for folder in workspace.folders if not Path.home().is_relative_to(folder))
    inside = (folder for folder in projects if real.is_relative_to(folder.resolve()))
    agent = agent_by_path(file)
    from_a_project = any(map(file.match, (*_IN_PROJECT, *(agent.project_files if agent else ()))))
    folder = next(inside, workspace.first_folder if from_a_project and workspace.folders else None)
    return Found(agent.name if agent else "File", file, folder, agent)


def known_files(workspace: Workspace) -> list[Found]:
    # A file that is both the project's and the user's, as in the home folder, counts as the user's.
    candidates = {each.path: each for each in (*_project_files(workspace), *_user_files(workspace))}
    return [each for each in candidates.values() if os.path.isfile(each.path)]


def _project_files(workspace: Workspace) -> Iterator[Found]:
    for folder in workspace.folders:
        for agent in AGENTS.values():
            yield from (Found(agent.name, folder / name, folder, agent) for name in agent.project_files)
        yield from (Found(product, folder / name, folder) for name, product in _IN_PROJECT.items())


def _user_files(workspace: Workspace) -> Iterator[Found]:
    if workspace.editor_folder:
        yield Found("This editor", workspace.editor_folder / "mcp.json", None, AGENTS["vscode"])
    for agent in AGENTS.values():
        yield from (Found(agent.name, path, None, agent) for path in agent.user_files())
    yield from (Found(product, Path.home() / name) for name, product in _IN_HOME.items())
    for folder in (*filter(None, [workspace.editor_folder]), *places.vscode_user_folders()):
        yield from (Found(product, folder / name) for name, product in _IN_EDITOR.items())
    aider_desk = Path(os.environ.get("AIDER_DESK_HOME_DIR") or Path.home() / ".aider-desk")
    yield Found("AiderDesk", aider_desk / "mcp-servers.json")
