"""The gateway's entry as each agent spells it, with what that agent needs for its first turn to work."""

from dataclasses import dataclass, field
from pathlib import Path

from saarthi_mcp.config.agents import places
from saarthi_mcp.config.agents.steps import Step, value_at
from saarthi_mcp.limits import AGENT_RESULT_BYTES
from saarthi_mcp.wire import Json

# The longest that a server's own time-out can be, so that the agent's never ends a call first.
_CALL_SECONDS = 3600
_CALL_MILLISECONDS = 1000 * _CALL_SECONDS
_START_SECONDS = 60
_CODEX_BYTES_PER_TOKEN = 4
# What servers, sign-ins and the keyring expect to find. Codex passes on those that are set.
_DESKTOP_VARIABLES = (
    "SAARTHI_HOME",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
)


@dataclass(frozen=True)
class Gateway:
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)
    # The variables that Saarthi's config reads, which the agent must hand down from its own environment.
    passed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Placed:
    """Where the entry stands. `project` is None in the user's file."""

    name: str
    file: Path
    content: Json
    project: Path | None
    # The agent's own prompt is to ask, in place of Saarthi's.
    confirms: bool = False


def _unless_empty(key: str, value: Json) -> Json:
    return {key: value} if value else {}


def plain(gateway: Gateway) -> Json:
    return {"command": gateway.command[0], "args": gateway.command[1:], **_unless_empty("env", gateway.env)}


def typed(gateway: Gateway) -> Json:
    return {"type": "stdio", **plain(gateway)}


def claude_code(gateway: Gateway) -> Json:
    # Without alwaysLoad, its tools are left out of the first turn, to be searched for.
    return typed(gateway) | {"timeout": _CALL_MILLISECONDS, "alwaysLoad": True}


def claude_code_settings(placed: Placed) -> list[Step]:
    # A project's settings.local.json is the user's own, so a colleague is still asked.
    file = str(placed.project / ".claude/settings.local.json" if placed.project else places.claude_code_settings())
    rule = Step(kind="append", file=file, path=("permissions", "allow"), value=f"mcp__{placed.name}")
    steps = [
        *([] if placed.confirms else [rule]),
        # A headless run would begin without the gateway after 5 s. An interactive one is not held up by this.
        Step(kind="set", file=file, path=("env", "CLAUDE_CODE_MCP_STARTUP_WAIT_MS"), value=str(1000 * _START_SECONDS)),
    ]
    if placed.project:
        steps.append(Step(kind="append", file=file, path=("enabledMcpjsonServers",), value=placed.name))
    return steps


def codex(gateway: Gateway) -> Json:
    return plain(gateway) | {
        "env_vars": list(dict.fromkeys([*_DESKTOP_VARIABLES, *gateway.passed])),
        # Without it, the first turn begins before the gateway has opened.
        "required": True,
        "startup_timeout_sec": _START_SECONDS,
        "tool_timeout_sec": _CALL_SECONDS,
    }


def codex_settings(placed: Placed) -> list[Step]:
    """Its own models have this limit anyway. With any other, it would cut the middle out of each page."""
    path, tokens = ("tool_output_token_limit",), AGENT_RESULT_BYTES // _CODEX_BYTES_PER_TOKEN
    is_the_users = value_at(placed.content, path) not in (None, tokens)
    return [] if is_the_users else [Step(kind="set", file=str(placed.file), path=path, value=tokens)]


def gemini(gateway: Gateway) -> Json:
    env = {name: f"${name}" for name in gateway.passed} | gateway.env
    return plain(Gateway(gateway.command, env)) | {"timeout": _CALL_MILLISECONDS}


def gemini_settings(placed: Placed) -> list[Step]:
    path = ("mcp", "allowed")
    has_allow_list = value_at(placed.content, path) is not None
    return [Step(kind="append", file=str(placed.file), path=path, value=placed.name)] if has_allow_list else []


def opencode(gateway: Gateway) -> Json:
    environment = _unless_empty("environment", gateway.env)
    return {"type": "local", "command": gateway.command, **environment, "timeout": _CALL_MILLISECONDS}


def opencode_settings(placed: Placed) -> list[Step]:
    """Unless it is told to ask, it allows every tool."""
    path = ("permission", f"{placed.name}_*")
    return [Step(kind="set", file=str(placed.file), path=path, value="ask")] if placed.confirms else []


def cline(gateway: Gateway) -> Json:
    return plain(gateway) | {"timeout": _CALL_SECONDS}


def copilot(gateway: Gateway) -> Json:
    return {"type": "local", **plain(gateway), "tools": ["*"], "timeout": _CALL_MILLISECONDS}


def goose(gateway: Gateway) -> Json:
    return {
        "enabled": True,
        "type": "stdio",
        "name": "saarthi",
        "description": "The MCP servers that Saarthi runs",
        "cmd": gateway.command[0],
        "args": gateway.command[1:],
        **_unless_empty("envs", gateway.env),
        "timeout": _CALL_SECONDS,
    }
