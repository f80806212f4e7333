"""Explains what a sandbox keeps from a server, in a call's result and on the entry."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from saarthi_mcp.config.entry import strings_in
from saarthi_mcp.config.problems import Fix, Problem, problem
from saarthi_mcp.config.values.folders import holds_home
from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.sandboxes import witness_for
from saarthi_mcp.wire import Json

if TYPE_CHECKING:
    from saarthi_mcp.connections.sandbox.witness import Refusal

_MOST_PATHS = 10


def explanation(host: Host, server: str, error: Any, arguments: Json, since: float) -> str | None:
    """`error` is any JSON that tells of a call's failure."""
    connection = host.connections.get(server)
    if not (witness := connection and connection.context.witness):
        return None
    said, given = ([text for _, text in strings_in((), each)] for each in (error, arguments))
    if found := witness.explain("\n".join(said), since, given):
        host.changes.add([server])
    return found and host.masker.text(f"This server runs in a sandbox, which is the likely cause. {found}")


def last_refusal(connection: Connection) -> "Refusal | None":
    return connection.context.witness and connection.context.witness.refusal


def call_problems(definition: Definition, connection: Connection) -> Iterator[Problem]:
    if (refusal := last_refusal(connection)) and not connection.failure:
        at = definition.entry.at("sandbox").label
        yield problem(
            "sandbox-refused", at, f"The server ran into its sandbox. {refusal.message}", fix_for(definition, refusal)
        )


def hidden_paths(host: Host, definition: Definition) -> Iterator[Problem]:
    """Paths that the entry hands to its server, which will not find them."""
    launch = definition.launch
    if not isinstance(launch, StdioLaunch) or (definition.block and definition.block.code == "no-sandbox"):
        return
    if not (witness := witness_for(definition, host.paths, lambda: host.resolution)):
        return
    named: dict[tuple[str | int, ...], str] = {
        ("args", index): word.rpartition("=")[2] for index, word in enumerate(launch.args)
    }
    named |= {("roots", index): str(folder) for index, folder in enumerate(launch.roots or ())}
    named |= {("cwd",): str(launch.cwd)} if definition.config.cwd and not holds_home(launch.cwd) else {}
    paths = [(at, text) for at, text in named.items() if os.path.isabs(text) and os.path.exists(text)]
    for at, text in paths[:_MOST_PATHS]:
        if refusal := witness.hidden(Path(text), even_in_part=at[0] == "args"):
            yield problem("sandbox-refused", definition.entry.at(*at), refusal.message, fix_for(definition, refusal))


def fix_for(definition: Definition, refusal: "Refusal") -> Fix | None:
    entry, key = definition.entry, refusal.key
    if key is None:
        return None
    written = entry.fields["sandbox"] if isinstance(entry.fields.get("sandbox"), dict) else {}
    others = written[key] if isinstance(written.get(key), list) else []
    if refusal.subject is None:
        title, value = "Give it the network", True
    elif key == "network":
        title, value = f"Let it reach {refusal.subject}", [*others, refusal.subject]
    else:
        from saarthi_mcp.connections.sandbox.witness import is_common_folder

        path = Path(refusal.subject)
        place = next(each for each in (path, *path.parents) if os.path.exists(each))
        if holds_home(place) or is_common_folder(place):
            return None
        if (place != path and len(place.parts) <= 2) or "*" in str(place):
            return None
        title, value = f"Let it {key} {place}", [*others, portable(definition, place)]
    return Fix(title, entry.editor.assign(entry.node, {**entry.node.value, "sandbox": {**written, key: value}}))


def portable(definition: Definition, path: Path) -> str:
    """As it is best written in an entry."""
    variables = definition.variables
    bases = {"${projectDir}": variables.project_dir} if not holds_home(variables.project_dir) else {}
    for name, folder in (bases | {"~": variables.home}).items():
        if path.is_relative_to(real := os.path.realpath(folder)):
            return Path(name, path.relative_to(real).as_posix().replace("${", "$${")).as_posix()
    return str(path).replace("${", "$${")
