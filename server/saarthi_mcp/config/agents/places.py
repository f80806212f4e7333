"""Where each agent keeps the user's servers. Each function gives the candidates, the preferred one first."""

import os
import sys
from pathlib import Path

_VSCODE_PRODUCTS = ("Code", "Code - Insiders", "VSCodium")
_VSCODE_SERVERS = (".vscode-server", ".vscode-server-insiders", ".vscodium-server")


def _named_by(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _xdg_config() -> Path:
    return _named_by("XDG_CONFIG_HOME", Path.home() / ".config")


def application_config() -> Path:
    if sys.platform == "win32":
        return _named_by("APPDATA", Path.home() / "AppData/Roaming")
    return Path.home() / "Library/Application Support" if sys.platform == "darwin" else _xdg_config()


def _tool_config(name: str, on_windows: str) -> Path:
    """For programs that use ~/.config on macOS too."""
    if sys.platform == "darwin":
        return Path.home() / ".config" / name
    return application_config() / (on_windows if sys.platform == "win32" else name)


def claude_code() -> list[Path]:
    return [_named_by("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"]


def claude_code_settings() -> Path:
    return _named_by("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json"


def _system_folder(on_linux: str, elsewhere: str, windows_root: str) -> Path:
    roots = {"win32": windows_root, "darwin": "/Library/Application Support"}
    return Path(roots[sys.platform], elsewhere) if sys.platform in roots else Path("/etc", on_linux)


def claude_code_managed_settings() -> Path:
    return _system_folder("claude-code", "ClaudeCode", "C:/Program Files") / "managed-settings.json"


def gemini_system_settings() -> Path:
    folder = _system_folder("gemini-cli", "GeminiCli" if sys.platform == "darwin" else "gemini-cli", "C:/ProgramData")
    return _named_by("GEMINI_CLI_SYSTEM_SETTINGS_PATH", folder / "settings.json")


def claude_desktop() -> list[Path]:
    # The packaged Windows app has its own copy of the roaming folder.
    packages = _named_by("LOCALAPPDATA", Path.home() / "AppData/Local") / "Packages"
    roaming = sorted(packages.glob("Claude_*/LocalCache/Roaming")) if sys.platform == "win32" else []
    return [folder / "Claude/claude_desktop_config.json" for folder in (*roaming, application_config())]


def codex() -> list[Path]:
    return [_named_by("CODEX_HOME", Path.home() / ".codex") / "config.toml"]


def gemini() -> list[Path]:
    return [_named_by("GEMINI_CLI_HOME", Path.home()) / ".gemini/settings.json"]


def opencode() -> list[Path]:
    return [_xdg_config() / "opencode" / name for name in ("opencode.json", "opencode.jsonc")]


def cursor() -> list[Path]:
    return [Path.home() / ".cursor/mcp.json"]


def vscode_user_folders() -> list[Path]:
    desktop = (application_config() / product / "User" for product in _VSCODE_PRODUCTS)
    return [*desktop, *(Path.home() / server / "data/User" for server in _VSCODE_SERVERS)]


def vscode() -> list[Path]:
    folders = vscode_user_folders()
    profiles = (file for folder in folders for file in sorted(folder.glob("profiles/*/mcp.json")))
    return [*(folder / "mcp.json" for folder in folders), *profiles]


def windsurf() -> list[Path]:
    return [_tool_config("devin", "devin") / "mcp_config.json", Path.home() / ".codeium/windsurf/mcp_config.json"]


def zed() -> list[Path]:
    return [_tool_config("zed", "Zed") / "settings.json"]


def cline() -> list[Path]:
    name = "settings/cline_mcp_settings.json"
    in_editors = (folder / "globalStorage/saoudrizwan.claude-dev" / name for folder in vscode_user_folders())
    return [_named_by("CLINE_MCP_SETTINGS_PATH", Path.home() / ".cline/data" / name), *in_editors]


def copilot() -> list[Path]:
    return [_named_by("COPILOT_HOME", Path.home() / ".copilot") / "mcp-config.json"]


def goose() -> list[Path]:
    return [_tool_config("goose", "Block/goose/config") / "config.yaml"]


def kiro() -> list[Path]:
    return [Path.home() / ".kiro/settings/mcp.json"]
