"""Copies other products' servers. It never changes their files, and overwrites nothing."""

import json
from collections.abc import Collection
from pathlib import Path

from saarthi_mcp.config.agents.formats import LARGEST_FILE
from saarthi_mcp.config.documents.dialects import Converted, convert
from saarthi_mcp.config.documents.files import Location, read_config
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.config.pasting.secret_moving import reference_to, samples_of, with_references
from saarthi_mcp.config.problems import first_error
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.config.values.secret_spotting import secrets_to_mask
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.manage.import_files import known_files, named_file
from saarthi_mcp.host.manage.keeping import storing_secrets
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.host.views import ImportEntry, ImportResult, ImportSource
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.masking import MASK, Masker
from saarthi_mcp.wire import Json, digest

# Warnings that something in an entry does not do here what it says.
_WORTH_A_NOTE = ("no-wildcards", "ignored-field", "command-and-url", "placeholder-value")
_TO_THE_VAULT = f"What is shown as {MASK} goes to the vault, and the file only refers to it."
_LEAVES_HOME = "It goes from a file of your own to the project's. Read it before you commit it."


def import_servers(
    host: Host, file: Path | None, scope: Scope | None, *, write: bool, only: Collection[str] | None = None
) -> ImportResult:
    """Without `write` this is the preview. `only` picks entries by the ids that the preview gave."""
    sources: list[ImportSource] = []
    chosen: dict[Path | None, Json] = {}
    for found in [named_file(host.workspace, file)] if file else known_files(host.workspace):
        source: ImportSource = {"product": found.product, "file": str(found.path), "entries": []}
        try:
            text = read_text_file(found.path, LARGEST_FILE).text
            converted = convert(found.path, text, found.folder or host.workspace.first_folder, found.agent)
        except SaarthiError as error:
            converted, source["error"] = [], error.message
        for each in converted:
            in_project = scope == "project" or (scope is None and (found.folder or each.for_project))
            folder = (found.folder or host.workspace.first_folder) if in_project else None
            entry = _describe(host, found.path, each, folder, chosen.setdefault(folder, {}))
            leaves_home = folder is not None and not found.path.is_relative_to(folder)
            if "skipped" not in entry and leaves_home:
                entry["notes"].append(_LEAVES_HOME)
            if "skipped" not in entry and (only is None or entry["id"] in only):
                chosen[folder][each.name] = each.config
            source["entries"].append(entry)
        if file or converted or "error" in source:
            sources.append(source)
    added: list[str] = []
    for folder, servers in chosen.items() if write else ():
        if servers:
            location = editing.location_for(host, "project" if folder else "global", folder)
            with storing_secrets(host, location, list(servers.values())) as names:
                entries = {name: with_references(name, config, names) for name, config in servers.items()}
                added += editing.add_servers(host, location, entries, trust=False)
    return {"sources": sources, "added": added}


def _has_secrets(name: str, config: Json) -> bool:
    return with_references(name, config, lambda secret: secret.name) != config


def _masker(name: str, config: Json) -> Masker:
    """A sample is written as it is, so it is shown as it is."""
    samples, masker = samples_of(with_references(name, config, lambda secret: secret.name)), Masker()
    masker.learn(each for each in secrets_to_mask(config) if not any(each in sample for sample in samples))
    return masker


def _describe(host: Host, path: Path, converted: Converted, folder: Path | None, chosen: Json) -> ImportEntry:
    name, location = converted.name, editing.location_for(host, "project" if folder else "global", folder)
    entry: ImportEntry = {
        "id": digest([str(path), name, converted.config, converted.for_project])[:16],
        "name": name,
        "scope": location.scope,
        "notes": converted.notes,
    }
    if converted.config is None:
        return {**entry, "notes": [], "skipped": converted.notes[0]}
    checked = _checked(location, name, converted.config)
    problems = checked.problems if checked else []
    masker = _masker(name, converted.config)
    entry["config"] = masker.value(converted.config)
    entry["notes"] = masker.value(
        [*converted.notes, *dict.fromkeys(each.message for each in problems if each.code in _WORTH_A_NOTE)]
    )
    saved = next((each.saved for each in host.resolution.sources if each.saved.location == location), None)
    existing = (saved or read_saved(location)).entries.get(name)
    if rival := existing or (_checked(location, name, chosen[name]) if name in chosen else None):
        holder = f"The {location.scope} file already has" if existing else "Another file above has"
        meaning, rivals_meaning = (_meaning(_opened(host, location, each)) for each in (checked, rival))
        if meaning and meaning == rivals_meaning:
            entry["skipped"], entry["present"] = f"{holder} this server.", True
        else:
            entry["skipped"] = f"{holder} a server of this name{_difference(rival, checked)}."
    elif fault := first_error(problems):
        entry["skipped"] = masker.value(fault.message)
    elif not checked or not name.strip():
        entry["skipped"] = "Its name or nesting cannot be used."
    elif _has_secrets(name, converted.config):
        entry["notes"].append(_TO_THE_VAULT)
    return entry


def _checked(location: Location, name: str, config: Json) -> Entry | None:
    return read_config(location, quote({"mcpServers": {name: config}})).entries.get(name)


def _opened(host: Host, location: Location, entry: Entry | None) -> Entry | None:
    """With the vault's values put in, as an entry is still the same once its secret has moved there."""
    if entry is None:
        return None
    text = json.dumps(entry.node.value)
    for name, value in host.resolution.vault.items():
        text = text.replace(reference_to(name), json.dumps(value.replace("${", "$${"))[1:-1])
    return _checked(location, entry.name, json.loads(text))


def _meaning(entry: Entry | None) -> Json:
    """Without what is only a matter of spelling. Empty for an entry that cannot run."""
    if not entry or not entry.config or first_error(entry.problems):
        return {}
    fields = entry.config.model_dump(by_alias=True, exclude={"description"})
    unordered = {key: set(fields[key]) for key in ("alwaysAllow", "disabledTools", "enabledTools")}
    return fields | unordered | {"type": entry.config.transport}


def _difference(one: Entry, other: Entry | None) -> str:
    ours, theirs = _meaning(one), _meaning(other)
    keys = ", ".join(f'"{key}"' for key in ours if key in theirs and ours[key] != theirs[key])
    return f", which differs in {keys}" if keys else ""
