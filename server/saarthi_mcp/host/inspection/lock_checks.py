"""Where a project's file and its servers differ from its lock file."""

from collections.abc import Iterator

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.problems import Fix, Problem, problem
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.storage.lock_file import read_lock
from saarthi_mcp.wording import listed

_ADVICE = "Review the tools, and update it with: saarthi-mcp lock"


def unlocked_servers(host: Host, file: ConfigFile) -> Iterator[Problem]:
    folder = file.location.folder
    lock = folder and read_lock(folder, host.permissions.locks.last_read(folder))
    for name, entry in file.entries.items():
        if lock and name not in lock.servers and entry.config and not entry.config.disabled:
            cause = (
                f"{lock.path.name} cannot be read. {lock.fault}"
                if lock.fault
                else f'"{name}" is not in {lock.path.name}.'
            )
            yield problem("not-locked", entry.node.label, f"{cause} Each call is asked about. {_ADVICE}", _fix(name))


def unlocked_tools(host: Host, definition: Definition, connection: Connection) -> Iterator[Problem]:
    locks = host.permissions.locks
    lock = locks.file_of(definition)
    if lock and definition.name in lock.servers and connection.is_connected and connection.catalog:
        tools = [name for name, tool in connection.catalog.tools.items() if locks.objection(definition, tool)]
        if tools:
            message = (
                f"New or changed since {lock.path.name} was written, and so asked about: {listed(tools)}. {_ADVICE}"
            )
            yield problem("not-locked", definition.entry.node.label, message, _fix(definition.name))


def _fix(server: str) -> Fix:
    return Fix("Review and lock its tools", action="lock", subject=server)
