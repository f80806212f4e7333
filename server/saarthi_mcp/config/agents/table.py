"""One row for each agent. It drives connect, import and the snippet."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from saarthi_mcp.config.agents import dialects, entries, places
from saarthi_mcp.config.agents.dialects import Dialect
from saarthi_mcp.config.agents.entries import Gateway, Placed
from saarthi_mcp.config.agents.steps import Step
from saarthi_mcp.limits import ASK_SECONDS
from saarthi_mcp.wire import Json

AgentId = Literal[
    "claude-code",
    "codex",
    "gemini",
    "opencode",
    "cursor",
    "vscode",
    "claude-desktop",
    "windsurf",
    "zed",
    "cline",
    "copilot",
    "goose",
    "kiro",
]


class OffField(NamedTuple):
    """The field of an entry that switches it off, and its value then."""

    key: str
    value: bool


class OffList(NamedTuple):
    """Where the file lists the names of the servers that are off."""

    path: tuple[str, ...]


WAY_TO_INBOX = "Esc passes this to your editor or saarthi-mcp approve, which show all."


class FormRoom(NamedTuple):
    """How many lines of a form's message it shows well, and how its user gets to see a longer call."""

    lines: int
    way_to_whole: str = WAY_TO_INBOX


_NOT_ENABLED, _DISABLED = OffField("enabled", False), OffField("disabled", True)
_LONG_WAIT_SECONDS = 240


@dataclass(frozen=True, kw_only=True)
class Agent:
    id: AgentId
    name: str
    programs: tuple[str, ...] = ()
    user_files: Callable[[], list[Path]]
    # Relative to the project, the preferred one first.
    project_files: tuple[str, ...] = ()
    servers_key: str = "mcpServers"
    # The key under which the user's file keeps more servers, by the path of their project.
    projects_key: str | None = None
    dialect: Dialect
    entry: Callable[[Gateway], Json] = entries.plain
    # What it needs besides the entry.
    settings: Callable[[Placed], list[Step]] = lambda _: []
    # The entry's fields that lift its own prompt, if any are needed. None if its files cannot lift it.
    lifting: Json | None = None
    # The entry's fields that make it confirm every call, read-only ones too. None if it is not known to do that.
    confirming: Json | None = None
    # Whether it shows a server's questions to the user.
    asks: bool = True
    # With some settings it declines a form, or accepts one that has no fields, without showing it.
    answers_unseen: bool = False
    # When its user stops a call, it does not tell the server.
    cancels_silently: bool = False
    # None if it is not known to cut a form's message.
    form_room: FormRoom | None = None
    # How long a call may wait for the user, which is less than its default time-out.
    ask_seconds: int = ASK_SECONDS
    # None if it has no switch for one server.
    off: OffField | OffList | None = None
    # It hands a server few variables, and no way to name more is known.
    withholds_variables: bool = False
    # Its variable for the project's folder, if it may start a project's server somewhere else.
    project_variable: str | None = None
    # Where in the home folder its extensions are, if Saarthi's can be one of them.
    extension_folders: tuple[str, ...] = ()
    # What the user must still know or do, by scope.
    advice: dict[str, str] = field(default_factory=dict)


_ROWS = (
    Agent(
        id="claude-code",
        name="Claude Code",
        programs=("claude",),
        user_files=places.claude_code,
        project_files=(".mcp.json",),
        projects_key="projects",
        dialect=dialects.CLAUDE_CODE,
        entry=entries.claude_code,
        settings=entries.claude_code_settings,
        form_room=FormRoom(3, "Ctrl+O shows the whole call."),
        lifting={},
        confirming={},
        ask_seconds=_LONG_WAIT_SECONDS,
    ),
    Agent(
        id="codex",
        name="Codex",
        programs=("codex",),
        user_files=places.codex,
        project_files=(".codex/config.toml",),
        servers_key="mcp_servers",
        dialect=dialects.CODEX,
        entry=entries.codex,
        settings=entries.codex_settings,
        lifting={"default_tools_approval_mode": "approve"},
        confirming={"default_tools_approval_mode": "prompt"},
        answers_unseen=True,
        form_room=FormRoom(12),
        ask_seconds=_LONG_WAIT_SECONDS,
        off=_NOT_ENABLED,
        advice={
            "project": "Codex reads this file only in a project that you trust there, and then does not start without "
            'Saarthi. If a colleague has none, remove "required": Codex may then begin without the tools.'
        },
    ),
    Agent(
        id="gemini",
        name="Gemini CLI",
        programs=("gemini",),
        user_files=places.gemini,
        project_files=(".gemini/settings.json",),
        dialect=dialects.GEMINI,
        asks=False,
        entry=entries.gemini,
        settings=entries.gemini_settings,
        lifting={"trust": True},
        confirming={"trust": False},
        cancels_silently=True,
        ask_seconds=_LONG_WAIT_SECONDS,
        off=OffList(("mcp", "excluded")),
    ),
    Agent(
        id="opencode",
        name="opencode",
        programs=("opencode",),
        user_files=places.opencode,
        project_files=("opencode.json", "opencode.jsonc"),
        servers_key="mcp",
        dialect=dialects.OPENCODE,
        asks=False,
        entry=entries.opencode,
        settings=entries.opencode_settings,
        lifting={},
        confirming={},
        ask_seconds=_LONG_WAIT_SECONDS,
        off=_NOT_ENABLED,
    ),
    Agent(
        id="cursor",
        name="Cursor",
        programs=("cursor", "cursor-agent"),
        user_files=places.cursor,
        project_files=(".cursor/mcp.json",),
        dialect=dialects.CURSOR,
        project_variable="${workspaceFolder}",
        extension_folders=(".cursor/extensions", ".cursor-server/extensions"),
    ),
    Agent(
        id="vscode",
        name="VS Code",
        programs=("code", "code-insiders", "codium"),
        user_files=places.vscode,
        project_files=(".vscode/mcp.json",),
        servers_key="servers",
        dialect=dialects.VSCODE,
        entry=entries.typed,
        extension_folders=(".vscode*/extensions",),
    ),
    Agent(
        id="claude-desktop",
        name="Claude Desktop",
        user_files=places.claude_desktop,
        dialect=dialects.CLAUDE_DESKTOP,
        asks=False,
        withholds_variables=True,
    ),
    Agent(
        id="windsurf",
        name="Windsurf",
        programs=("windsurf", "devin"),
        user_files=places.windsurf,
        project_files=(".devin/mcp_config.json",),
        dialect=dialects.WINDSURF,
        off=_DISABLED,
    ),
    Agent(
        id="zed",
        name="Zed",
        programs=("zed", "zeditor"),
        user_files=places.zed,
        project_files=(".zed/settings.json",),
        servers_key="context_servers",
        dialect=dialects.ZED,
        asks=False,
        off=_NOT_ENABLED,
    ),
    Agent(
        id="cline",
        name="Cline",
        programs=("cline",),
        user_files=places.cline,
        dialect=dialects.CLINE,
        asks=False,
        entry=entries.cline,
        off=_DISABLED,
        withholds_variables=True,
    ),
    Agent(
        id="copilot",
        name="Copilot CLI",
        programs=("copilot",),
        user_files=places.copilot,
        project_files=(".github/mcp.json",),
        dialect=dialects.COPILOT,
        entry=entries.copilot,
    ),
    Agent(
        id="goose",
        name="Goose",
        programs=("goose",),
        user_files=places.goose,
        servers_key="extensions",
        dialect=dialects.GOOSE,
        entry=entries.goose,
        off=_NOT_ENABLED,
    ),
    Agent(
        id="kiro",
        name="Kiro",
        programs=("kiro", "kiro-cli"),
        user_files=places.kiro,
        project_files=(".kiro/settings/mcp.json",),
        dialect=dialects.KIRO,
        lifting={"autoApprove": ["*"]},
        off=_DISABLED,
    ),
)
AGENTS: dict[AgentId, Agent] = {agent.id: agent for agent in _ROWS}


def agent_with_id(agent_id: str | None) -> Agent | None:
    """For an id as a user gave it, which may be any text."""
    return next((each for each in _ROWS if each.id == agent_id), None)
