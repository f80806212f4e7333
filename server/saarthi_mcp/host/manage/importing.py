"""Finds other products' config files and copies their servers. It never changes them, and overwrites nothing."""

import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from saarthi_mcp.config.documents.dialects import Converted, convert
from saarthi_mcp.config.documents.files import read_config
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.config.problems import first_error
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.config.values.secret_spotting import masker_for
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.host.views import ImportEntry, ImportResult, ImportSource
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.limits import CONFIG_BYTES
from saarthi_mcp.wire import Json, digest

_IN_PROJECT = {
    ".roo/mcp.json": "Roo Code",
    ".kilocode/mcp.json": "Kilo Code",
    ".vscode/mcp.json": "VS Code",
    ".mcp.json": "Claude Code",
    ".cursor/mcp.json": "Cursor",
    ".zed/settings.json": "Zed",
    ".bharatcode.json": "BharatCode",
    ".aider-desk/mcp-servers.json": "AiderDesk",
}
_IN_HOME = {
    ".cline/data/settings/cline_mcp_settings.json": "Cline",
    ".claude.json": "Claude Code",
    ".cursor/mcp.json": "Cursor",
    ".codeium/windsurf/mcp_config.json": "Windsurf",
    ".config/zed/settings.json": "Zed",
    ".config/bharatcode/config.json": "BharatCode",
    ".config/raggie/mcp_servers.json": "Raggie",
}
_IN_APPLICATION_CONFIG = {
    "Code/User/mcp.json": "VS Code",
    "Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json": "Roo Code",
    "Code/User/globalStorage/kilocode.kilo-code/settings/mcp_settings.json": "Kilo Code",
    "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json": "Cline",
    "Claude/claude_desktop_config.json": "Claude Desktop",
}
# Claude Code keeps its history in the same file as its servers.
_LARGEST_SOURCE = 8 * CONFIG_BYTES


class _Found(NamedTuple):
    product: str
    path: Path
    folder: Path | None


def import_servers(
    host: Host, file: Path | None, scope: Scope | None, *, write: bool, only: Collection[str] | None = None
) -> ImportResult:
    """Without `write` this is the preview. `only` picks entries by the ids that the preview gave."""
    sources: list[ImportSource] = []
    chosen: dict[Path | None, Json] = {}
    for found in [_named_file(host, file)] if file else _known_files(host):
        source: ImportSource = {"product": found.product, "file": str(found.path), "entries": []}
        try:
            text = read_text_file(found.path, _LARGEST_SOURCE).text
            converted = convert(found.path, text, host.workspace.first_folder)
        except SaarthiError as error:
            converted, source["error"] = [], error.message
        for each in converted:
            in_project = scope == "project" or (scope is None and (found.folder or each.for_project))
            folder = (found.folder or host.workspace.first_folder) if in_project else None
            entry = _describe(host, found.path, each, folder, chosen.setdefault(folder, {}))
            if "skipped" not in entry and (only is None or entry["id"] in only):
                chosen[folder][each.name] = each.config
            source["entries"].append(entry)
        if file or converted or "error" in source:
            sources.append(source)
    added: list[str] = []
    for folder, servers in chosen.items() if write else ():
        if servers:
            location = editing.location_for(host, "project" if folder else "global", folder)
            added += editing.add_servers(host, location, servers, trust=False)
    return {"sources": sources, "added": added}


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
    checked = read_config(location, quote({"mcpServers": {name: converted.config}})).entries.get(name)
    problems = checked.problems if checked else []
    entry["config"] = masker_for(converted.config).value(converted.config)
    saved = next((each.saved for each in host.resolution.sources if each.saved.location == location), None)
    if name in (saved or read_saved(location)).entries:
        entry["skipped"] = f"The {location.scope} file already has a server of this name."
    elif name in chosen:
        entry["skipped"] = "Another file above has a server of this name."
    elif fault := first_error(problems):
        entry["skipped"] = fault.message
    elif not checked or not name.strip():
        entry["skipped"] = "Its name or nesting cannot be used."
    return entry


def _named_file(host: Host, file: Path) -> _Found:
    if not file.is_file():
        raise SaarthiError("invalidArguments", f"{file} is not a file. Check the path.")
    real = file.resolve()
    if known := next((each for each in _known_files(host) if each.path.resolve() == real), None):
        return known
    # What came with a repository must not become a trusted global entry by default.
    projects = (folder for folder in host.workspace.folders if not Path.home().is_relative_to(folder))
    inside = (folder for folder in projects if real.is_relative_to(folder.resolve()))
    from_a_project = any(file.as_posix().endswith(f"/{name}") for name in _IN_PROJECT)
    folder = next(inside, host.workspace.first_folder if from_a_project and host.workspace.folders else None)
    return _Found("File", file, folder)


def _known_files(host: Host) -> Iterator[_Found]:
    home = Path.home()
    applications = {"win32": os.environ.get("APPDATA"), "darwin": home / "Library/Application Support"}
    application_config = Path(applications.get(sys.platform, os.environ.get("XDG_CONFIG_HOME")) or home / ".config")
    aider_desk = Path(os.environ.get("AIDER_DESK_HOME_DIR") or home / ".aider-desk")
    candidates = [
        *(
            _Found(product, folder / name, folder)
            for folder in host.workspace.folders
            for name, product in _IN_PROJECT.items()
        ),
        *(_Found(product, home / name, None) for name, product in _IN_HOME.items()),
        *(_Found(product, application_config / name, None) for name, product in _IN_APPLICATION_CONFIG.items()),
        _Found("AiderDesk", aider_desk / "mcp-servers.json", None),
    ]
    return (each for each in {each.path: each for each in candidates}.values() if os.path.isfile(each.path))
