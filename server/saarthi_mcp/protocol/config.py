"""Methods that change the config files."""

from contextlib import suppress
from pathlib import Path
from typing import NotRequired, Self

from pydantic import model_validator
from typing_extensions import TypedDict

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.format.models import Permission, Profile, Scope
from saarthi_mcp.config.pasting.command_lines import read_typed_line
from saarthi_mcp.config.pasting.draft import Draft, DraftServer, read_headers
from saarthi_mcp.config.pasting.reading import complete, read_pasted
from saarthi_mcp.config.pasting.shell import read_variables
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.inspection import profile_checklist, rule_outcomes, setting_outcomes
from saarthi_mcp.host.inspection.outcome import Outcome
from saarthi_mcp.host.manage import (
    adding,
    answers,
    drafting,
    editing,
    importing,
    profile_editing,
    rule_editing,
    scaffolding,
)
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
    values: dict[str, str] = {}
    permission: Permission | None = None

    @model_validator(mode="after")
    def _describes_a_server(self) -> Self:
        has_entry = any(each is not None for each in (self.config, self.command_line, self.url))
        if self.text is None and (self.name is None or not has_entry):
            raise ValueError("give text, or name with config, commandLine or url")
        return self


def _addition(request: Request, params: AddParams) -> drafting.Addition:
    if params.text is not None:
        draft = read_pasted(params.text)
    elif params.config is not None:
        draft = Draft([DraftServer("", dict(params.config))])
    elif bool(params.command_line) == bool(params.url):
        raise SaarthiError("invalidArguments", "Give either a command or a URL.")
    elif params.url:
        draft = Draft([DraftServer("", {"url": params.url.strip()})])
    else:
        draft = read_typed_line(params.command_line or "")
    if params.text is None and not params.name:
        raise SaarthiError("invalidConfig", "A server needs a name. Give it one.")
    headers = read_headers([line for line in params.headers if line.strip()])
    complete(draft, params.name, read_variables("\n".join(params.env)), headers)
    for server in draft.servers if params.permission else ():
        server.config["permission"] = params.permission
    is_exact = params.text is None
    return drafting.Addition(draft, _location(request, params), params.values, params.use_vault, is_exact)


class Added(TypedDict):
    """`missingSecrets` has, by server, the secrets that the given entry refers to and the vault lacks."""

    added: list[str]
    missingSecrets: NotRequired[dict[str, list[str]]]


@method
async def add_server(request: Request, params: AddParams) -> Added:
    """Adds and trusts servers: from `config`, `commandLine`, `url`, or `text`, which is pasted JSON, a command line, a
    URL or another agent's `mcp add` line. `env` has the lines of a dotenv file, and `headers` lines of `Name: value`.
    `values` fills the blanks of `previewServer`; only `text` is refused for a sample.
    `useVault` moves the secrets to the vault.
    """
    added, missing = drafting.add(request.host, _addition(request, params))
    return {"added": added, "missingSecrets": missing} if missing else {"added": added}


@method
async def preview_server(request: Request, params: AddParams) -> drafting.AddPreview:
    """What `addServer` would write, and the samples and inputs that need a value. It writes and starts nothing."""
    try:
        return drafting.preview(request.host, _addition(request, params))
    except SaarthiError as error:
        shown: drafting.AddPreview = {"servers": [], "text": "", "blanks": [], "leftOut": [], "warnings": []}
        # While a variable or a header is half typed, the rest still shows.
        with suppress(SaarthiError):
            plain = params.model_copy(update={"env": [], "headers": []})
            shown = drafting.preview(request.host, _addition(request, plain))
        return {**shown, "fault": error.message}


class Changed(TypedDict):
    outcome: NotRequired[Outcome]


class UpdateParams(ServerParams):
    set: Json


@method
async def update_server(request: Request, params: UpdateParams) -> Changed:
    """Sets fields in the file that defines the entry, and trusts those fields. Null removes one, but turns
    `disabled` to false. There is an outcome for `permission`, and for a server that was enabled and still may not run.
    """
    host, fields = request.host, params.set
    editing.update_server(host, params.server, fields)
    if fields.get("permission") == "ask":
        answers.end_session_answers(host, params.server)
    if "permission" in fields:
        return {"outcome": rule_outcomes.of_server(host, params.server, fields["permission"])}
    block = rule_outcomes.of_block(host, params.server) if "disabled" in fields and not fields["disabled"] else None
    return {"outcome": block} if block else {}


@method
async def ask_for_all_tools(request: Request, params: ServerParams) -> Changed:
    """Sets the server to `ask`, and ends the allows that outrank that: its entry's, its remembered answers and the
    active profile's.
    """
    rule_editing.ask_for_all_tools(request.host, params.server)
    return {"outcome": rule_outcomes.of_server(request.host, params.server, "ask")}


class UpdateToolParams(ServerParams):
    tool: str
    always_allow: bool | None = None
    set: Json = {}


@method
async def update_tool(request: Request, params: UpdateToolParams) -> Changed:
    """Ticks or clears "Always allow" for one tool, or sets its `permission`, `arguments` or `scopes`. Allowing accepts
    a changed tool.
    """
    rule_editing.update_tool(request.host, params.server, params.tool, params.set, params.always_allow)
    if params.always_allow is None and "permission" not in params.set:
        return {}
    wanted = params.set.get("permission") if params.always_allow is None else "allow" if params.always_allow else "ask"
    return {"outcome": rule_outcomes.of_tool(request.host, params.server, params.tool, wanted)}


class EnableToolParams(ServerParams):
    """`wanted` changes nothing. It is what the outcome's steps lead to."""

    tool: str
    wanted: Permission | None = None


@method
async def enable_tool(request: Request, params: EnableToolParams) -> Changed:
    """Takes a tool off `disabledTools`, and adds it to an `enabledTools` that leaves it out."""
    rule_editing.enable_tool(request.host, params.server, params.tool)
    return {"outcome": rule_outcomes.of_tool(request.host, params.server, params.tool, params.wanted)}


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
    scope: Scope = "global"
    folder: str | None = None


@method
async def update_settings(request: Request, params: SettingsParams) -> Changed:
    """Sets keys under `settings` in the global file, or in a project's, where they can only restrict. Null removes
    one. Setting `profile` switches profiles.
    """
    host, before = request.host, request.host.resolution.own_settings.mode
    editing.update_settings(host, params.set, editing.location_for(host, params.scope, _optional_path(params.folder)))
    if params.scope == "project":
        return {"outcome": setting_outcomes.of_project_settings(host)}
    switches = params.set.keys() & {"enabled", "serverCreation", "allowStdio"}
    if limit := next(filter(None, (setting_outcomes.of_project_limit(host, key) for key in switches)), None):
        return {"outcome": limit}
    if params.set.keys() == {"auditFile"}:
        return {"outcome": setting_outcomes.of_audit_file(host)}
    if "profile" in params.set:
        return {"outcome": setting_outcomes.of_switch(host)}
    return {"outcome": setting_outcomes.of_mode(host, before)} if "mode" in params.set else {}


class AutoApprovalParams(Params):
    on: bool


@method
async def set_auto_approval(request: Request, params: AutoApprovalParams) -> Changed:
    """On moves from the mode `ask` to `auto`, and off from `auto` or `full` to `ask`. Neither ends `read-only`."""
    rule_editing.set_auto_approval(request.host, on=params.on)
    return {"outcome": setting_outcomes.of_auto_approval(request.host, on=params.on)}


class Profiles(ProfileList):
    """`onlyTools` has those lists, by profile and server. In `profiles`, such a server has the rule `"*": "deny"`."""

    onlyTools: NotRequired[dict[str, dict[str, list[str]]]]


@method
async def list_profiles(request: Request, params: NoParams) -> Profiles:
    """The valid profiles, and the active one."""
    resolution = request.host.resolution
    profiles = {name: profile_editing.without_lists(each) for name, each in resolution.profiles.items()}
    lists = {name: found for name, each in resolution.profiles.items() if (found := profile_editing.lists_in(each))}
    return with_optional({"profiles": profiles}, active=resolution.settings.profile, onlyTools=lists or None)


class NameParams(Params):
    name: str


class SaveProfileParams(NameParams):
    servers: Profile
    only_tools: dict[str, list[str] | None] = {}


@method
async def save_profile(request: Request, params: SaveProfileParams) -> Changed:
    """Creates or replaces a profile. A server keeps its `onlyTools` unless that param gives another list, or null."""
    profile_editing.save_profile(request.host, params.name, params.servers, params.only_tools)
    return {"outcome": setting_outcomes.of_saved_profile(request.host, params.name)}


class Checklist(TypedDict):
    servers: list[profile_checklist.ChecklistServer]


@method
async def describe_profile(request: Request, params: NameParams) -> Checklist:
    """Every server and known tool, and whether the profile has it."""
    if (profile := request.host.resolution.profiles.get(params.name)) is None:
        raise profile_editing.no_such_profile(params.name)
    return {"servers": profile_checklist.checklist(request.host, params.name, profile)}


class ProfileToolsParams(NameParams):
    servers: dict[str, profile_editing.ToolTicks]


@method
async def set_profile_tools(request: Request, params: ProfileToolsParams) -> Changed:
    """Saves that checklist. Without `laterTools` the ticked tools become `onlyTools`; with it the others are denied."""
    unasked_before = setting_outcomes.unasked(request.host, params.name)
    profile_editing.set_profile_tools(request.host, params.name, params.servers)
    return {"outcome": setting_outcomes.of_saved_profile(request.host, params.name, unasked_before)}


class AddToProfileParams(NameParams, ServerParams):
    """`wanted` is as for `enableTool`."""

    tool: str | None = None
    wanted: Permission | None = None


@method
async def add_to_profile(request: Request, params: AddToProfileParams) -> Changed:
    """Lets a server into a profile or, with `tool`, that tool and no other."""
    host, name = request.host, params.name
    profile_editing.add_to_profile(host, name, params.server, params.tool)
    if params.tool is None:
        return {"outcome": setting_outcomes.of_saved_profile(host, name)}
    return {"outcome": rule_outcomes.of_tool(host, params.server, params.tool, params.wanted, name)}


class ProfileRuleParams(NameParams, ServerParams):
    tool: str
    permission: Permission | None = None


@method
async def set_profile_rule(request: Request, params: ProfileRuleParams) -> Changed:
    """Sets one tool's rule in a profile, or without `permission` removes it."""
    host, name = request.host, params.name
    profile_editing.set_profile_rule(host, name, params.server, params.tool, params.permission)
    return {"outcome": rule_outcomes.of_tool(host, params.server, params.tool, params.permission, name)}


@method
async def remove_profile(request: Request, params: NameParams) -> Done:
    """Removes a profile that is not the active one."""
    profile_editing.save_profile(request.host, params.name, None)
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
