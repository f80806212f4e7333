"""One row for each agent. It drives connect, import and the snippet."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from saarthi_mcp.config.agents import dialects, places
from saarthi_mcp.config.agents.dialects import Dialect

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


@dataclass(frozen=True)
class Agent:
    id: AgentId
    name: str
    programs: tuple[str, ...]
    user_files: Callable[[], list[Path]]
    # Relative to the project, the preferred one first.
    project_files: tuple[str, ...]
    servers_key: str
    dialect: Dialect


AGENTS: dict[AgentId, Agent] = {
    agent.id: agent
    for agent in (
        Agent(
            "claude-code",
            "Claude Code",
            ("claude",),
            places.claude_code,
            (".mcp.json",),
            "mcpServers",
            dialects.CLAUDE_CODE,
        ),
        Agent("codex", "Codex", ("codex",), places.codex, (".codex/config.toml",), "mcp_servers", dialects.CODEX),
        Agent(
            "gemini",
            "Gemini CLI",
            ("gemini",),
            places.gemini,
            (".gemini/settings.json",),
            "mcpServers",
            dialects.GEMINI,
        ),
        Agent(
            "opencode",
            "opencode",
            ("opencode",),
            places.opencode,
            ("opencode.json", "opencode.jsonc"),
            "mcp",
            dialects.OPENCODE,
        ),
        Agent(
            "cursor",
            "Cursor",
            ("cursor", "cursor-agent"),
            places.cursor,
            (".cursor/mcp.json",),
            "mcpServers",
            dialects.CURSOR,
        ),
        Agent(
            "vscode",
            "VS Code",
            ("code", "code-insiders", "codium"),
            places.vscode,
            (".vscode/mcp.json",),
            "servers",
            dialects.VSCODE,
        ),
        Agent("claude-desktop", "Claude Desktop", (), places.claude_desktop, (), "mcpServers", dialects.CLAUDE_DESKTOP),
        Agent(
            "windsurf",
            "Windsurf",
            ("windsurf", "devin"),
            places.windsurf,
            (".devin/mcp_config.json",),
            "mcpServers",
            dialects.WINDSURF,
        ),
        Agent("zed", "Zed", ("zed", "zeditor"), places.zed, (".zed/settings.json",), "context_servers", dialects.ZED),
        Agent("cline", "Cline", ("cline",), places.cline, (), "mcpServers", dialects.CLINE),
        Agent(
            "copilot",
            "Copilot CLI",
            ("copilot",),
            places.copilot,
            (".github/mcp.json",),
            "mcpServers",
            dialects.COPILOT,
        ),
        Agent("goose", "Goose", ("goose",), places.goose, (), "extensions", dialects.GOOSE),
        Agent(
            "kiro", "Kiro", ("kiro", "kiro-cli"), places.kiro, (".kiro/settings/mcp.json",), "mcpServers", dialects.KIRO
        ),
    )
}
