"""Methods that change the config files."""

from pathlib import Path
from typing import Self

from pydantic import model_validator
from typing_extensions import TypedDict

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.documents.writing import pasted_servers
from saarthi_mcp.config.format.models import Permission, Profile, Scope
from saarthi_mcp.config.values.commands import split_words
from saarthi_mcp.host.manage import adding, editing, importing, rule_editing, scaffolding
from saarthi_mcp.host.views import ImportResult, Language, ProfileList, with_optional
from saarthi_mcp.protocol.servers import NoParams, ServerParams, Text
from saarthi_mcp.protocol.table import Done, Params, Request, method, path_of
from saarthi_mcp.wire import Json


class FileParams(Params):
    """`folder` chooses among several workspace folders. The default is the first."""

    scope: Scope
    folder: str | None = None


class File(TypedDict):
    uri: str


def _location(request: Request, params: FileParams) -> Location:
    return editing.location_for(request.host, params.scope, _optional_path(params.folder))


def _optional_path(text: str | None) -> Path | None:
    return path_of(text) if text else None


@method
async def config_file(request: Request, params: FileParams) -> File:
    """The global or the project's config file, which is created if it is missing."""
    return {"uri": editing.ensure_file(request.host, _location(request, params)).as_uri()}


@method
async def server_config(request: Request, params: ServerParams) -> Text:
    """A server's entry as written, in a wrapper and ready to share: plaintext secrets are masked."""
    return {"text": adding.shareable_entry(request.host.definition(params.server))}


class AddParams(FileParams):
    name: str | None = None
    config: Json | None = None
    text: str | None = None
    command_line: str | None = None
    env: list[str] = []
    url: str | None = None
    headers: list[str] = []
    use_vault: bool = False

    @model_validator(mode="after")
    def _describes_a_server(self) -> Self:
        has_entry = any(each is not None for each in (self.config, self.command_line, self.url))
        if self.text is None and (self.name is None or not has_entry):
            raise ValueError("give text, or name with config, commandLine or url")
        return self


class Added(TypedDict):
    added: list[str]


@method
async def add_server(request: Request, params: AddParams) -> Added:
    """Adds and trusts servers: from `config`, from pasted JSON in `text`, from `commandLine` with `env` lines
    (`NAME=value`), or from `url` with `headers` lines (`Name: value`). `useVault` moves their secrets to the vault.
    """
    if params.text is not None:
        servers = pasted_servers(params.text, params.name)
    elif params.config is not None:
        servers = {params.name or "": params.config}
    else:
        words = split_words(params.command_line or "")
        servers = {params.name or "": adding.typed_entry(words, params.url, params.env, params.headers)}
    location = _location(request, params)
    if params.use_vault:
        servers = adding.with_secrets_in_vault(request.host, location, servers)
    return {"added": editing.add_servers(request.host, location, servers)}


class UpdateParams(ServerParams):
    set: Json


@method
async def update_server(request: Request, params: UpdateParams) -> Done:
    """Sets fields in the file that defines the entry, and trusts those fields. Null removes one."""
    editing.update_server(request.host, params.server, params.set)
    return {}


class UpdateToolParams(ServerParams):
    tool: str
    always_allow: bool | None = None
    set: Json = {}


@method
async def update_tool(request: Request, params: UpdateToolParams) -> Done:
    """Ticks or clears "Always allow" for one tool, or sets its `permission`, `arguments` or `scopes`. Allowing accepts
    a changed tool.
    """
    rule_editing.update_tool(request.host, params.server, params.tool, params.set, params.always_allow)
    return {}


class RemoveParams(ServerParams):
    scope: Scope | None = None


@method
async def remove_server(request: Request, params: RemoveParams) -> Done:
    """Removes the entry from the file that defines it, or from the file of `scope`."""
    # Released callers pass ServerParams, which has no scope.
    editing.remove_server(request.host, params.server, getattr(params, "scope", None))
    return {}


class SettingsParams(Params):
    set: Json


@method
async def update_settings(request: Request, params: SettingsParams) -> Done:
    """Sets keys under `settings` in the global file. Null removes one. Setting `profile` switches profiles."""
    editing.update_settings(request.host, params.set)
    return {}


@method
async def list_profiles(request: Request, params: NoParams) -> ProfileList:
    """The valid profiles, and the active one."""
    resolution = request.host.resolution
    return with_optional({"profiles": resolution.profiles}, active=resolution.settings.profile)


class NameParams(Params):
    name: str


class SaveProfileParams(NameParams):
    servers: Profile


@method
async def save_profile(request: Request, params: SaveProfileParams) -> Done:
    """Creates or replaces a profile."""
    rule_editing.save_profile(request.host, params.name, params.servers)
    return {}


class ProfileRuleParams(NameParams, ServerParams):
    tool: str
    permission: Permission | None = None


@method
async def set_profile_rule(request: Request, params: ProfileRuleParams) -> Done:
    """Sets one tool's rule in a profile, or without `permission` removes it."""
    rule_editing.set_profile_rule(request.host, params.name, params.server, params.tool, params.permission)
    return {}


@method
async def remove_profile(request: Request, params: NameParams) -> Done:
    """Removes a profile that is not the active one."""
    rule_editing.save_profile(request.host, params.name, None)
    return {}


class ImportParams(Params):
    file: str | None = None
    scope: Scope | None = None
    write: bool = False
    only: list[str] | None = None


@method
async def import_servers(request: Request, params: ImportParams) -> ImportResult:
    """Previews what other products, or one `file`, have configured. With `write` it adds them, or those whose ids are
    in `only`.
    """
    file = _optional_path(params.file)
    return importing.import_servers(request.host, file, params.scope, write=params.write, only=params.only)


class NewServerParams(FileParams, NameParams):
    language: Language = "python"
    directory: str | None = None
    secrets: dict[str, str | None] = {}


@method
async def new_server(request: Request, params: NewServerParams) -> File:
    """Scaffolds a server in a new `directory`, puts its `secrets` in the vault and adds its entry. Gives its source
    file.
    """
    location, directory = _location(request, params), _optional_path(params.directory)
    source = await scaffolding.create_server(
        request.host, params.name, params.language, location, directory, params.secrets
    )
    return {"uri": source.as_uri()}
