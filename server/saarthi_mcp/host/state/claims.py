"""What a shared server was started on. Any front end can tell from it whether that still holds.

A claim is the same from every terminal, so it covers what is stored, and no environment variable.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from saarthi_mcp.config.entry import STDIO_FIELDS
from saarthi_mcp.config.values.launch import local_path
from saarthi_mcp.config.values.sharing import is_shared
from saarthi_mcp.config.values.variables import references
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.host.state.workspace import Workspace, read_source
from saarthi_mcp.wire import Json, digest


def claim_of(definition: Definition, resolution: Resolution) -> Json:
    workspace, config = resolution.workspace, definition.config
    env_file = config.env_file and str(local_path(config.env_file, definition.variables))
    return {
        "name": definition.name,
        "folders": list(map(str, workspace.folders)),
        "taskDir": workspace.task_dir and str(workspace.task_dir),
        "trustProject": workspace.trust_project,
        "launch": definition.launch and definition.launch.fingerprint,
        "entry": definition.identity,
        "sandbox": _sandbox_digest(definition),
        "secrets": _secrets_digest(definition, resolution),
        "envFile": env_file and [env_file, _file_digest(env_file)],
    }


def still_holds(claim: Json, resolution: Resolution) -> bool:
    """True while a file does not parse, as a server that runs is not stopped for that."""
    theirs = _in_its_workspace(claim, resolution)
    if any(source.broken for source in theirs.sources):
        return True
    file = next((each.good for each in theirs.sources if each.good and claim["name"] in each.good.entries), None)
    if file is None:
        return False
    definition = theirs.define(file, file.entries[claim["name"]])
    is_withdrawn = definition.block and definition.block.state == "disabled"
    if is_withdrawn or not definition.trust.may_run or not definition.config.shared:
        return False
    if is_shared(definition.launch) and definition.launch.fingerprint == claim["launch"]:
        return True
    has_same_secrets = bool(theirs.vault_fault) or _secrets_digest(definition, theirs) == claim["secrets"]
    has_same_file = not claim["envFile"] or _file_digest(claim["envFile"][0]) == claim["envFile"][1]
    has_same_entry = definition.identity == claim["entry"] and _sandbox_digest(definition) == claim.get("sandbox")
    return has_same_entry and has_same_secrets and has_same_file


def _sandbox_digest(definition: Definition) -> str | None:
    return definition.sandbox and digest(definition.sandbox.model_dump())


def _in_its_workspace(claim: Json, resolution: Resolution) -> Resolution:
    task_dir = Path(claim["taskDir"]) if claim["taskDir"] else None
    workspace = Workspace(list(map(Path, claim["folders"])), task_dir, claim["trustProject"])
    known = {each.saved.location: each for each in resolution.sources}
    locations = workspace.locations(resolution.global_source.saved.location.path)
    sources = [known.get(each) or read_source(each, None) for each in locations]
    return replace(resolution.afresh(), sources=sources, workspace=workspace)


def _secrets_digest(definition: Definition, resolution: Resolution) -> str:
    texts = (text for path, text in definition.entry.strings if path[0] in STDIO_FIELDS)
    names = (each.name for text in texts for each in references(text) if each.source != "env")
    return digest({name: resolution.vault.get(name) for name in names})


def _file_digest(path: str) -> str | None:
    with suppress(OSError):
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return None
