"""The plain data that front ends get. It is also the JSON-RPC results, and what `--json` prints."""

from typing import Any, Literal, NotRequired, TypeVar, cast

from typing_extensions import TypedDict

from saarthi_mcp.config.format.models import Mode, Permission, Profile, Scope, Transport
from saarthi_mcp.connections.failure import Step
from saarthi_mcp.policy.grants import Kept, Remember
from saarthi_mcp.policy.rules import Rule
from saarthi_mcp.policy.trust import TrustState
from saarthi_mcp.wire import Json

View = TypeVar("View")
State = Literal[
    "disabled", "invalid", "needsSecret", "untrusted", "idle", "starting", "ready", "needsSignIn", "retrying", "failed"
]
Origin = Literal["agent", "user"]
Approver = Literal["user", "rule", "editor", "terminal", "agentsForm", "leftToAgent"]
Language = Literal["python", "typescript"]
ExtraName = Literal["staySignedIn"]


class Position(TypedDict):
    line: int
    character: int


class Range(TypedDict):
    start: Position
    end: Position


class Cause(TypedDict):
    """`headline` is one line that starts with what tells this cause from others."""

    code: str
    message: str
    headline: NotRequired[str]


class EntryPlace(TypedDict):
    scope: Scope
    uri: str
    range: Range


class SignInStatus(TypedDict):
    """`expiresAt` is given, in seconds since 1970, only for a sign-in that cannot be refreshed."""

    signedIn: bool
    needed: bool
    expiresAt: NotRequired[float]


class SandboxView(TypedDict):
    """As the entry has it. `summary` says it in words."""

    read: list[str]
    write: list[str]
    network: bool | list[str]
    env: list[str]
    summary: str


class RegistryNews(TypedDict):
    """`newer` is a later version. `caution` says that the one in use was deprecated or deleted."""

    name: str
    version: str
    newer: NotRequired[str]
    caution: NotRequired[str]


class Server(TypedDict):
    """`disabled`, `timeout` and `permission` are the entry's own fields. `tokens` estimates its tools' cost.
    `hides` is the entry of the same name that would be used without this one. A shared server has `sharedWith`:
    its other users, while this front end is one too.
    """

    name: str
    scope: Scope
    uri: str
    range: Range
    transport: Transport
    state: State
    toolCount: int
    resourceCount: int
    promptCount: int
    tokens: int
    disabled: bool
    trust: TrustState
    needsAttention: bool
    missingSecrets: list[str]
    timeout: NotRequired[float]
    permission: NotRequired[Permission]
    description: NotRequired[str]
    signIn: NotRequired[SignInStatus]
    error: NotRequired[Cause]
    pid: NotRequired[int]
    protocolVersion: NotRequired[str]
    hides: NotRequired[EntryPlace]
    sharedWith: NotRequired[list[str]]
    sandbox: NotRequired[SandboxView]
    fromRegistry: NotRequired[RegistryNews]


class SettingsView(TypedDict):
    """The settings in force. `project` has those that a project states, which can only make the user's stricter."""

    enabled: bool
    mode: Mode
    serverCreation: bool
    allowStdio: bool
    profile: NotRequired[str]
    caFile: NotRequired[str]
    auditFile: NotRequired[str]
    registries: NotRequired[list[str]]
    searchByMeaning: NotRequired[bool]
    searchModel: NotRequired[str]
    project: NotRequired[Json]


class FileFault(TypedDict):
    uri: str
    range: Range
    message: str
    headline: NotRequired[str]


MeaningState = Literal["off", "idle", "loading", "indexing", "on", "failed"]


class MeaningStatus(TypedDict):
    """How search by meaning is doing in this process."""

    state: MeaningState
    message: str


class ServerList(TypedDict):
    """`faults` are what keeps a whole file from being used. `meaning` is absent while search by meaning is off."""

    settings: SettingsView
    servers: list[Server]
    faults: list[FileFault]
    meaning: NotRequired[MeaningStatus]


class ToolRuleView(TypedDict, total=False):
    permission: Permission
    arguments: Json
    scopes: list[str]
    require: Json


class Tool(TypedDict):
    """`rule` and `reason` say what decided `permission`. `alwaysAllow` is true if it runs unasked in mode `auto`.
    `limits` has a sentence for each rule on its arguments, and `defaulted` names those that have a default. `page` is
    the address of its MCP Apps page.
    """

    server: str
    name: str
    qualifiedName: str
    permission: Permission
    rule: Rule
    reason: str
    alwaysAllow: bool
    tokens: int
    definition: Json
    config: NotRequired[ToolRuleView]
    limits: NotRequired[list[str]]
    defaulted: NotRequired[list[str]]
    change: NotRequired[str]
    page: NotRequired[str]


class ToolList(TypedDict):
    tools: list[Tool]


class ResourceList(TypedDict):
    resources: list[Json]
    resourceTemplates: list[Json]


class PromptList(TypedDict):
    prompts: list[Json]


class FunctionDefinition(TypedDict):
    name: str
    description: str
    inputSchema: Json


class AgentContext(TypedDict):
    instructions: str
    tools: list[FunctionDefinition]


class ApprovalRequest(TypedDict):
    """`change` is a diff of a changed tool, and `argumentsText` the arguments laid out for reading. With `offerAuto`, a
    remembered answer has no effect without `enableAuto`, and `autoNotice` says what that would do. `agent` is a name to
    show. `id` is given if the question is in the inbox. `caution` is a warning to show with it. With `folder`, the
    answer may be remembered as `"folder"`: for the calls whose paths are all inside it. With `fromLock`, `change`
    leads from the project's lock file. With `fromPage`, a tool's page makes the call.
    """

    server: str
    tool: str
    arguments: Json
    remember: list[Remember]
    reason: str
    offerAuto: bool
    change: NotRequired[str]
    argumentsText: NotRequired[str]
    autoNotice: NotRequired[str]
    agent: NotRequired[str]
    project: NotRequired[str]
    id: NotRequired[str]
    caution: NotRequired[str]
    folder: NotRequired[str]
    fromLock: NotRequired[bool]
    fromPage: NotRequired[bool]


class ApprovalAnswer(TypedDict):
    allow: bool
    remember: NotRequired[Kept | Literal["once"] | None]
    reason: NotRequired[str | None]
    enableAuto: NotRequired[bool]


class RememberedAnswer(TypedDict):
    """With `inside`, it holds only for calls whose paths are in that folder."""

    id: str
    server: str
    tool: str
    scope: Remember
    project: NotRequired[str]
    inside: NotRequired[str]


class TrustPrompt(TypedDict):
    """`text` is all that the user should see. Send `digest` back with the answer, to trust only what was shown.
    `sandbox` is "offered" where the user may trust it in one, and "chosen" where they have.
    """

    server: str
    folder: str
    state: TrustState
    text: str
    digest: str
    sandbox: NotRequired[Literal["offered", "chosen"]]


class TrustedFolder(TypedDict):
    """`sandboxed` names the servers that are trusted only in a sandbox."""

    folder: str
    whole: bool
    servers: list[str]
    sandboxed: NotRequired[list[str]]


class PastCall(TypedDict):
    """`time` is in ISO 8601 and `duration` in seconds. `defaulted` names the arguments that came from the config.
    `own` marks a call to one of Saarthi's own tools, which no server lists. `agent` is the id of the agent that called.
    `inexact` has the path of each value in `arguments` that was masked, shortened or left out. With a `kind`, `tool` is
    a resource's URI or a prompt's name. `client` is what the caller is known as. `approvedBy` is `user` for the user's
    own call, `rule` if `rule` allowed it, `leftToAgent` if asking was left to the agent, or else where the user said
    yes. The `outcome` is `sent` until an answer is recorded.
    """

    time: str
    origin: Origin
    server: str
    tool: str
    arguments: Json
    defaulted: list[str]
    argumentsCut: bool
    inexact: NotRequired[list[list[str | int]]]
    decision: Literal["allowed", "approved", "refused", "unanswered", "denied", "none"]
    outcome: str
    duration: float
    own: NotRequired[bool]
    agent: NotRequired[str]
    id: NotRequired[str]
    kind: NotRequired[Literal["resource", "prompt"]]
    client: NotRequired[str]
    project: NotRequired[str]
    rule: NotRequired[str]
    approvedBy: NotRequired[Approver]


class TestStep(TypedDict):
    step: Step
    status: Literal["ok", "failed", "skipped"]
    message: str


class TestReport(TypedDict):
    """`advice` is what makes the server's tools hard for a model to use. `hidden` is the entry that was asked for,
    if another hides it, so that nothing was tested.
    """

    server: str
    ok: bool
    state: State
    steps: list[TestStep]
    toolCount: int
    advice: list[str]
    hidden: NotRequired[EntryPlace]
    missingSecrets: NotRequired[list[str]]


class ScopeChoice(TypedDict):
    """Dropping a scope with `askedByServer` may make tools fail."""

    scope: str
    source: str
    askedByServer: bool


class Identity(TypedDict):
    """`step` is what Saarthi does by itself for this way. It is among `automatic` if the way is recommended."""

    way: Literal["clientMetadata", "registration", "ownClient"]
    available: bool
    recommended: bool
    detail: str
    step: NotRequired[str]


class Extra(TypedDict):
    """A part of a sign-in that is on unless `login` names it in `without`. Its `scopes` then go too."""

    name: ExtraName
    label: str
    detail: str
    scopes: list[str]


class WebSearch(TypedDict):
    query: str
    url: str


class SignInCheck(TypedDict):
    """`clientSearch` looks for the provider's instructions for getting a client id."""

    needed: bool
    signedIn: bool
    summary: str
    identities: list[Identity]
    scopes: list[ScopeChoice]
    automatic: list[str]
    issuer: NotRequired[str]
    redirectUri: NotRequired[str]
    extras: NotRequired[list[Extra]]
    clientSearch: NotRequired[WebSearch]


class SavedSignIn(TypedDict):
    url: str
    scopes: list[str]
    servers: list[str]
    connection: NotRequired[str]
    expiresAt: NotRequired[float]


class SignInResult(TypedDict):
    scopes: list[str]
    warnings: list[str]
    expiresAt: NotRequired[float]


class SignOutResult(TypedDict):
    """`warnings` say why tokens may still be valid at the provider. Saarthi has deleted its own copy in any case."""

    wasSignedIn: bool
    message: str
    warnings: list[str]


class LinkResult(TypedDict):
    signedIn: bool
    message: str


class ImportEntry(TypedDict):
    """`config` has secrets masked. An entry with `skipped` is not written, for that reason. `present` marks one that
    Saarthi has already, with the same meaning.
    """

    id: str
    name: str
    scope: Scope
    notes: list[str]
    config: NotRequired[Json]
    skipped: NotRequired[str]
    present: NotRequired[bool]


class ImportSource(TypedDict):
    product: str
    file: str
    entries: list[ImportEntry]
    error: NotRequired[str]


class ImportResult(TypedDict):
    sources: list[ImportSource]
    added: list[str]


class ProfileList(TypedDict):
    profiles: dict[str, Profile]
    active: NotRequired[str]


class ProblemView(TypedDict):
    file: str
    code: str
    severity: str
    message: str
    range: Range


def present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def with_optional(view: View, **fields: Any) -> View:
    """Adds those of a view's optional keys that have a value."""
    cast(Json, view).update(present(**fields))
    return view
