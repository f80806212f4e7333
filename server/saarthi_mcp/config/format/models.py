"""The config format. These models validate it, and give its JSON Schema, hovers and completions."""

from functools import cached_property
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema
from pydantic.alias_generators import to_camel

from saarthi_mcp.config.format.requirements import DESCRIBED
from saarthi_mcp.config.format.tool_names import fits, is_pattern

Scope = Literal["global", "project"]
Permission = Literal["ask", "allow", "deny"]
Mode = Literal["ask", "auto", "read-only", "full"]
Transport = Literal["stdio", "streamable-http", "sse"]
Profile = dict[str, bool | dict[str, Permission]]

# A list, because the first release refuses a profile that has one. It would ignore a rule for "*", and expose all.
ONLY_TOOLS = "onlyTools"
_RULES_IN_PROFILE = {
    "type": "object",
    "properties": {
        ONLY_TOOLS: {
            "description": "The profile refuses every other tool, including those that the server adds later.",
            "type": "array",
            "items": {"type": "string"},
        }
    },
    "additionalProperties": {"enum": list(get_args(Permission)), "type": "string"},
}
InProfile = bool | Annotated[dict[str, Permission | list[str]], WithJsonSchema(_RULES_IN_PROFILE)]
WrittenProfile = dict[str, InProfile]

# Numbers and booleans have become their source text by the time a model sees them.
Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Roots = Annotated[
    list[str],
    BeforeValidator(lambda value: [] if value is False else value),
    WithJsonSchema({"anyOf": [{"type": "array", "items": {"type": "string"}}, {"const": False}]}),
]
# JSON has one kind of number, so 1.0 is as whole as 1.
_WHOLE = BeforeValidator(lambda value: int(value) if isinstance(value, float) and value.is_integer() else value)
Seconds = Annotated[float, Field(ge=1, le=3600)]
_NETWORK = {"anyOf": [{"type": "boolean"}, {"type": "array", "items": {"type": "string"}}]}
_YEAR_SECONDS = 365 * 24 * 3600


def _field(description: str, default: Any = None) -> Any:
    if isinstance(default, list | dict):
        # Pydantic inspects the factory's signature, which is slow for a built-in one.
        return Field(default_factory=lambda: type(default)(), description=description)
    return Field(default=default, description=description)


class Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, frozen=True, defer_build=True)


class IdentityProvider(Model):
    issuer: str = _field("The address of your company's OpenID Connect provider.", "")
    client_id: str = _field("The id of the client that your company registered there for Saarthi.", "")
    client_secret: str | None = _field("That client's secret, if it has one. Keep it in the vault: `${secret:NAME}`.")
    id_token: str | None = _field("An ID token from that provider, in place of a sign-in in the browser.")


class OAuth(Model):
    client_id: str | None = _field("The id of a client that you registered with the authorization server.")
    client_secret: str | None = _field("That client's secret. Keep it in the vault: `${secret:NAME}`.")
    issuer: str | None = _field("The authorization server that the client belongs to. Found by itself if absent.")
    scopes: list[str] | None = _field("The scopes to request, in place of those that the server suggests.")
    callback_port: Annotated[int, Field(ge=1, le=65535), _WHOLE] | None = _field(
        "A fixed port for the sign-in callback."
    )
    redirect_uri: str | None = _field(
        "The exact address on this machine that the sign-in returns to, such as `http://localhost:8080/callback`."
    )
    client_metadata_url: str | None = _field("The HTTPS address of a client metadata document that you publish.")
    grant: Literal["authorization_code", "client_credentials", "jwt_bearer"] = _field(
        "`client_credentials` signs in without a person, for CI. `jwt_bearer` does so with a workload's own token.",
        "authorization_code",
    )
    private_key: str | None = _field("A PEM key that signs client assertions, in place of `clientSecret`.")
    signing_algorithm: str = _field("The JWT algorithm for `privateKey`.", "RS256")
    connection: str | None = _field("Entries for one server share a sign-in by this name, or keep two accounts apart.")
    identity_provider: IdentityProvider | None = _field(
        "Your company's provider, where one sign-in serves every server that names it. Needs `issuer`."
    )
    assertion: str | None = _field("The workload's JWT for the grant `jwt_bearer`, as `${env:NAME}`.")
    assertion_file: str | None = _field(
        "A file with that JWT. It is read anew for each access token, so it may rotate."
    )
    dpop: bool | None = _field(
        "Whether new tokens are bound to a key (DPoP). If absent: when the server takes no other."
    )

    @property
    def is_unattended(self) -> bool:
        """The entry has all that it takes to get a token, so nobody signs in."""
        return self.grant != "authorization_code" or bool(
            self.identity_provider and self.identity_provider.id_token is not None
        )

    @property
    def has_fixed_redirect(self) -> bool:
        return bool(self.client_id or self.client_metadata_url or self.redirect_uri)


class ToolRule(Model):
    permission: Permission | None = _field("Whether an agent's call of this tool is asked about, allowed or refused.")
    arguments: dict[str, Any] = _field("Default arguments. The caller's own win.", {})
    scopes: list[str] = _field("Extra OAuth scopes that this tool needs.", [])
    require: dict[str, Annotated[Any, WithJsonSchema(DESCRIBED)]] = _field(
        "A JSON Schema for each argument that is limited. A call that does not fit, or leaves it out, is denied.", {}
    )


class SandboxConfig(Model):
    read: list[str] = _field("Files and folders that it may read, besides the system, itself and the project.", [])
    write: list[str] = _field("Files and folders that it may change, besides its private cache and temp folder.", [])
    network: Annotated[Any, WithJsonSchema(_NETWORK)] = _field(
        "`false` for none, or the hosts that it may reach, such as `*.example.com` or `localhost:5432`.",
        True,
    )
    env: list[str] = _field("The names of variables that it inherits, besides the few that any program needs.", [])


Sandboxed = Annotated[
    SandboxConfig | None,
    BeforeValidator(
        lambda value: {} if value is True else None if value is False else value,
        json_schema_input_type=bool | SandboxConfig,
    ),
]


class FromRegistry(Model):
    name: str = _field("The server's name in the registry.", "")
    version: str = _field("The version of its record that the entry was made from.", "")
    registry: str | None = _field("The registry's address, if it is not the official one.")


class ServerConfig(Model):
    type: Transport | None = _field("The transport. If absent: streamable HTTP, then SSE for a `url`; else stdio.")
    command: str | None = _field("The program to run, without arguments. No shell is involved.")
    args: list[Text] = _field("The program's arguments, one per item.", [])
    env: dict[str, Text] = _field("Variables added to Saarthi's own environment.", {})
    env_file: str | None = _field("A dotenv file with more variables. `env` wins over it.")
    cwd: str | None = _field("The working directory. Relative to `${taskDir}`, which is also the default.")
    url: str | None = _field("The address of a remote server.")
    headers: dict[str, Text] = _field("HTTP headers, sent to this server's origin only.", {})
    oauth: OAuth | None = _field("Sign-in details. Most servers need none.")
    roots: Roots | None = _field(
        "The folders that the server is told to work in, or false for none. "
        "If absent: the workspace folders, or none if `args` name a folder."
    )
    sandbox: Sandboxed = _field(
        "Runs a local server where it reads only the system, itself and the project, and changes none of your files. "
        "An object gives it more, or limits its network. Linux only."
    )
    disabled: bool = _field("Keeps the entry without running it.", False)
    lazy: bool = _field(
        "Starts on first use. Its tools are listed from the cache meanwhile. A gateway does that unless this is false.",
        False,
    )
    shared: bool = _field("Windows, gateways and CLI calls that would run it alike use one process.", False)
    idle_timeout: Annotated[float, Field(ge=0, le=_YEAR_SECONDS)] | None = _field(
        "Seconds without a call after which it stops. A shared server outlives its last user by this: 600 if absent."
    )
    concurrency: Annotated[int, Field(ge=1), _WHOLE] | None = _field(
        "The most calls that run at once. The others wait."
    )
    timeout: Seconds = _field("Seconds without an answer or progress. A call ends at ten times this.", 60)
    connect_timeout: Seconds | None = _field("Seconds per attempt to connect: 10 for remote, 60 for stdio.")
    permission: Permission | None = _field("The rule for all tools that have none of their own.")
    always_allow: list[str] = _field(
        "Tools that run unasked while auto-approval is on: names, or patterns such as `git_re*`.", []
    )
    disabled_tools: list[str] = _field("Tools that are always refused: names, or patterns such as `delete_*`.", [])
    enabled_tools: list[str] = _field("Names or patterns. If not empty, every other tool is refused.", [])
    tools: dict[str, ToolRule] = _field("Rules, default arguments and scopes, by a tool's name or a pattern.", {})
    watch_paths: list[str] = _field("A change to one of these files or folders restarts the server.", [])
    description: str | None = _field("A note for people.")
    instructions: str | None = _field("Guidance that agents get with this server's tools.")
    from_registry: FromRegistry | None = _field("Where the entry came from, so that Saarthi can tell of new versions.")

    @property
    def transport(self) -> Transport:
        return self.type or ("streamable-http" if self.url else "stdio")

    @property
    def allowed_by_name(self) -> list[str]:
        return [*self.always_allow, *(name for name, rule in self.tools.items() if rule.permission == "allow")]

    @cached_property
    def _tool_patterns(self) -> list[str]:
        return list(filter(is_pattern, self.tools))

    def rules_for(self, tool: str) -> dict[str, ToolRule]:
        """Those under a pattern that covers the tool, and last the one under its own name."""
        names = [*(each for each in self._tool_patterns if fits(tool, each)), tool]
        return {name: self.tools[name] for name in names if name in self.tools}

    @property
    def connect_seconds(self) -> float:
        return self.connect_timeout or (60 if self.transport == "stdio" else 10)


DEFAULT_SEARCH_MODEL = "Xenova/all-MiniLM-L6-v2"


class Settings(Model):
    enabled: bool = _field("If false, no server runs and agents get no MCP tools.", True)
    mode: Mode = _field(
        "`ask` asks about every call, `auto` honours allow rules, `read-only` also refuses tools that do not declare "
        "`readOnlyHint`, and `full` allows whatever has no rule.",
        "ask",
    )
    server_creation: bool = _field("If false, agents get no instructions or tools for writing servers.", True)
    allow_stdio: bool = _field("If false, only remote servers run.", True)
    profile: str | None = _field("The active profile. An unknown one exposes nothing.")
    ca_file: str | None = _field("A PEM file of certificates to trust beside the system's.")
    audit_file: str | None = _field(
        "A file to which each call is appended as a line of JSON. While it cannot be written, no call is sent."
    )
    registries: list[str] | None = _field(
        "The base URLs of the registries to browse, in place of the official one. For a name in two, the first wins."
    )
    search_by_meaning: bool = _field(
        "If true, a local model helps to find tools. It is downloaded once, and needs `saarthi-mcp[semantic]`.", False
    )
    search_model: str | None = _field(
        f"The model for `searchByMeaning`: a Hugging Face id, or a folder. The default is `{DEFAULT_SEARCH_MODEL}`."
    )


GLOBAL_ONLY_SETTINGS = ("profile", "caFile", "auditFile", "registries", "searchByMeaning", "searchModel")


class ConfigFileModel(Model):
    """Saarthi's mcp_settings.json and .saarthi/mcp.json."""

    mcp_servers: dict[str, ServerConfig] = _field("The servers, by name.", {})
    settings: Settings | None = _field("Settings for all servers. A project's can only make the user's stricter.")
    profiles: dict[str, WrittenProfile] = _field("Named sets of servers and tool rules. Global file only.", {})


def keys_of(model: type[Model]) -> list[str]:
    return [to_camel(name) for name in model.model_fields]
