"""Explains the failures that come of running one server twice."""

import os
import re
from collections.abc import Iterator

from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.problems import Fix, Problem, problem
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.census import Twin
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.wire import Json

_CLASH = re.compile(r"(?i)already (?:in use|running)|EADDRINUSE|is locked|(?:acquire|set|obtain) (?:\w+ )?lock\b")
_LONGEST_READ = 2_000


def with_clash_explained(host: Host, server: str, result: Json) -> Json:
    """Some servers start twice, and fail only once a tool needs the browser or the file that the first copy holds."""
    connection, blocks = host.connections.get(server), result.get("content")
    sounds_like_it = result.get("isError") and isinstance(blocks, list) and any(map(_tells_of_clash, blocks))
    twin = host.census.twin_of(connection.launch) if connection and sounds_like_it else None
    if bool(twin) != (server in host.census.clashing):
        host.census.clashing ^= {server}
        host.changes.add([server])
    return {**result, "content": [*result["content"], {"type": "text", "text": twin.explanation}]} if twin else result


def clash_of(host: Host, name: str, connection: Connection) -> Twin | None:
    return host.census.twin_of(connection.launch) if name in host.census.clashing else None


def twin_problems(host: Host, definition: Definition, connection: Connection) -> Iterator[Problem]:
    if twin := clash_of(host, definition.name, connection):
        message = f"A call failed on something that is already in use. {twin.explanation}"
        yield problem("runs-twice", definition.entry.node.label, message, sharing_fix(definition, twin))


def sharing_fix(definition: Definition, twin: Twin) -> Fix | None:
    """One process serves one folder. Only a global entry that names none can be moved for all projects at once."""
    entry, config, title = definition.entry, definition.config, "Share one process"
    if "cwd" in twin.fields:
        names_a_path = any(os.path.exists(definition.variables.task_dir / word) for word in _relative(config))
        if config.cwd or names_a_path:
            return None
    if "roots" in twin.fields:
        if definition.location.folder or config.roots:
            return None
        title = "Share one process between all projects"
    edits = entry.editor.assign(entry.node, {**entry.node.value, **twin.fields}) if twin.fields else None
    return Fix(title, edits) if edits else None


def _relative(config: ServerConfig) -> Iterator[str]:
    words = (word.rpartition("=")[2] for word in (config.command or "", *config.args, *config.env.values()))
    return (word for word in words if word and not os.path.isabs(word))


def _tells_of_clash(block: object) -> bool:
    return isinstance(block, dict) and bool(_CLASH.search(str(block.get("text"))[:_LONGEST_READ]))
