"""What a sandboxed server's connection has to know of Saarthi's own files."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.storage.paths import Paths

if TYPE_CHECKING:
    from saarthi_mcp.connections.sandbox.witness import Witness


def witness_for(definition: Definition, paths: Paths, current: Callable[[], Resolution]) -> "Witness | None":
    if not (isinstance(definition.launch, StdioLaunch) and definition.launch.sandbox):
        return None
    from saarthi_mcp.connections.sandbox.view import OwnPlaces
    from saarthi_mcp.connections.sandbox.witness import Witness

    def projects() -> list[Path]:
        return [*current().workspace.roots, *map(Path, current().grants.folders)]

    # By the entry's file too, so that a repository cannot reach the cache of one of the user's servers.
    cache = paths.state / "sandboxes-1" / definition.place[:32]
    return Witness(definition.launch, OwnPlaces(paths.state, paths.global_file, cache, projects, current().audit_file))
