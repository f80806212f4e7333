"""Changes to the user's config files: lock, read again, splice, rename."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from saarthi_mcp.config.documents.files import ConfigFile, Location, read_config
from saarthi_mcp.config.documents.writing import rewritten, with_fields
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import GLOBAL_ONLY_SETTINGS, Scope, Settings, keys_of
from saarthi_mcp.config.format.spellings import FIELDS
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.config.problems import Problem
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage.trusting import accept_fields, project_folder
from saarthi_mcp.host.reloading import reads_afresh, writes
from saarthi_mcp.host.state.definitions import Definition, folder_key
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.policy.accepted import forget_fields
from saarthi_mcp.storage.files import locked, replace_file
from saarthi_mcp.storage.paths import project_file
from saarthi_mcp.wire import Json

NewValues = Mapping[JsonPath, Any]
_NEW_FILE = '{\n  "mcpServers": {\n  }\n}\n'


def location_for(host: Host, scope: Scope, folder: Path | None = None) -> Location:
    if scope == "global":
        return Location(host.paths.global_file)
    folder = project_folder(host, folder)
    return Location(project_file(folder), folder)


def ensure_file(host: Host, location: Location) -> Path:
    with locked(host.paths, location.path):
        if not location.path.exists():
            replace_file(location.path, _NEW_FILE.encode(), new_file_mode(location))
    return location.path


def edit_file(host: Host, location: Location, change: Callable[[ConfigFile], NewValues]) -> ConfigFile:
    """Applies a change to the file as it is now. The operation that calls this declares that it `writes`."""
    path = location.path
    require_saved(host, location)
    with locked(host.paths, path):
        stored = read_text_file(path)
        new = _changed(host, read_config(location, stored.text), change)
        if new.document.text != stored.text:
            replace_file(path, stored.encode(new.document.text), new_file_mode(location))
    return new


def require_saved(host: Host, location: Location) -> None:
    if (path := location.path) in host.workspace.unsaved:
        raise SaarthiError("conflict", f"{path} has unsaved changes in the editor. Save or revert them, and try again.")


def _changed(host: Host, old: ConfigFile, change: Callable[[ConfigFile], NewValues]) -> ConfigFile:
    if old.fault:
        raise _mend_first(old, old.fault)
    changes = change(old)
    new = read_config(old.location, rewritten(old, changes))
    before = {(each.code, each.message) for each in _errors(old)}
    if added := [each.message for each in _errors(new) if (each.code, each.message) not in before]:
        raise SaarthiError("invalidConfig", host.masker.text(f"Nothing was written. {' '.join(added[:3])}"))
    servers = {each[-1]: value for each, value in changes.items() if each[:-1] == old.servers_path}
    if any(name not in new.entries for name, value in (old.entries | servers).items() if value is not None):
        message = 'Nothing was written: here that would not read as a server. Use another name, or "mcpServers".'
        raise SaarthiError("invalidConfig", message)
    return new


def with_servers(host: Host, location: Location, servers: Json) -> ConfigFile:
    """The file as `add_servers` would leave it, or its refusal. Nothing is written."""
    require_saved(host, location)
    return _changed(host, read_config(location, read_text_file(location.path).text), partial(_additions, servers))


def with_update(host: Host, definition: Definition, fields: Json) -> ConfigFile:
    """The file as `update_server` would leave it, or its refusal. Nothing is written."""
    require_saved(host, definition.location)
    path = (*definition.file.servers_path, definition.name)
    return _changed(host, definition.file, lambda _: {path: with_fields(definition.entry, fields)})


def _additions(servers: Json, file: ConfigFile) -> NewValues:
    if not all(name.strip() and not name.startswith("//") for name in servers):
        raise SaarthiError("invalidConfig", "A server needs a name. Give it one.")
    holder = file.document.root and file.document.root.find(*file.servers_path)
    if holder and not isinstance(holder.value, dict):
        raise SaarthiError("invalidConfig", f'The file was left alone. Make "{holder.name}" an object first.')
    for name in servers:
        if holder and name in holder.value:
            message = f'{file.location.path} already has "{name}". Remove it, or use another name.'
            raise SaarthiError("conflict", message)
    return {(*file.servers_path, name): config for name, config in servers.items()}


@writes
def add_servers(host: Host, location: Location, servers: Json, *, trust: bool = True) -> list[str]:
    written = edit_file(host, location, partial(_additions, servers))
    if trust:
        # One that drops the restrictions of the entry that it replaces waits for the prompt that names them.
        harmless = [name for name in servers if not host.resolution.define(written, written.entries[name]).lapses]
        accept_fields(host, written, {name: lambda _, entry: entry.fields for name in harmless})
    return list(servers)


def update_server(host: Host, name: str, fields: Json) -> None:
    update_server_with(host, name, lambda _: fields)


@writes
def update_server_with(host: Host, name: str, change: Callable[[Json], Json]) -> None:
    """`change` maps an entry's fields to those to set.

    It is applied to the trusted version too, so an edit trusts what it writes and nothing that was waiting.
    """

    def edit(file: ConfigFile) -> NewValues:
        entry = _entry(file, name)
        return {(*file.servers_path, name): with_fields(entry, change(entry.fields))}

    def accepted(old: Json, entry: Entry) -> Json:
        updated, in_file = dict(old), change(entry.fields)
        for key, value in change(old).items():
            field = FIELDS.get(key, key)
            as_written = key in in_file and in_file[key] == value
            updated[field] = entry.fields.get(field) if as_written else value
        return {key: value for key, value in updated.items() if value is not None}

    written = edit_file(host, _defining_location(host, name), edit)
    accept_fields(host, written, {name: accepted})


@writes
def remove_server(host: Host, name: str, scope: Scope | None = None) -> Path:
    location = location_for(host, scope) if scope else _defining_location(host, name)
    edit_file(host, location, lambda file: {(*file.servers_path, _entry(file, name).name): None})
    key = location.folder and folder_key(location.folder)
    if key in host.resolution.grants.folders:
        with host.permissions.grants.change() as grants:
            if key in grants.folders:
                forget_fields(grants.folders[key], name)
    return location.path


@writes
def update_settings(host: Host, fields: Json, location: Location | None = None) -> None:
    location = location or location_for(host, "global")
    known = [key for key in keys_of(Settings) if not (location.folder and key in GLOBAL_ONLY_SETTINGS)]
    kind = "project setting" if location.folder else "setting"
    for key, value in fields.items():
        if key not in known and value is not None:
            message = f'There is no {kind} "{key}".{did_you_mean(key, known)} Nothing was written.'
            raise SaarthiError("invalidConfig", message)
    edit_file(host, location, lambda _: {("settings", key): fields[key] for key in fields})


@reads_afresh
def _defining_location(host: Host, name: str) -> Location:
    winner = host.definitions.get(name)
    for source in host.resolution.sources:
        if winner and source.saved.location == winner.location:
            break
        # The entry that is meant may well be in the file that cannot be read.
        if source.saved.fault:
            raise _mend_first(source.saved, source.saved.fault)
    return host.definition(name).location


def _mend_first(file: ConfigFile, fault: Problem) -> SaarthiError:
    return SaarthiError("invalidConfig", f"The file was left alone. Mend it first: {file.describe(fault)}")


def _entry(file: ConfigFile, name: str) -> Entry:
    if name not in file.entries:
        raise SaarthiError("unknownServer", f'{file.location.path} has no server "{name}". See: saarthi-mcp list')
    return file.entries[name]


def _errors(file: ConfigFile) -> list[Problem]:
    everything = (*file.problems, *(each for entry in file.entries.values() for each in entry.problems))
    return [each for each in everything if each.severity == "error"]


def new_file_mode(location: Location) -> int:
    return 0o644 if location.folder else 0o600


# The released name.
Changes = NewValues
