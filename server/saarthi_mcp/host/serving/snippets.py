"""The config with which other clients start the gateway."""

import json
import os
import sys

from saarthi_mcp.host.host import Host
from saarthi_mcp.wire import Json

# By client: its config file, the key that holds its servers, and whether that file belongs to one project.
CLIENTS = {
    "claude-code": (".mcp.json in the project", "mcpServers", True),
    "cursor": (".cursor/mcp.json in the project", "mcpServers", True),
    "claude-desktop": ("claude_desktop_config.json", "mcpServers", False),
    "windsurf": ("~/.codeium/windsurf/mcp_config.json", "mcpServers", False),
    "vscode": (".vscode/mcp.json in the project", "servers", True),
    "zed": (".zed/settings.json in the project", "context_servers", True),
    "codex": ("~/.codex/config.toml", "mcp_servers", False),
    "other": ("the client's MCP config", "mcpServers", True),
}


def gateway_snippet(host: Host, client: str, profile: str | None, *, search: bool) -> tuple[str, str]:
    """The text, and the file that it goes in. It names this Python, as other programs seldom share the shell's PATH."""
    file, key, for_project = CLIENTS[client]
    arguments = ["-P", "-m", "saarthi_mcp", "gateway"]
    if for_project and host.workspace.folders:
        arguments += ["--project", str(host.workspace.folders[0])]
    if profile:
        arguments += ["--profile", profile]
    if search:
        arguments.append("--search")
    env = {"SAARTHI_HOME": str(host.paths.global_file.parent)} if os.environ.get("SAARTHI_HOME") else {}
    entry: Json = {"command": sys.executable, "args": arguments}
    if client == "codex":
        return _toml_table(f"{key}.saarthi", entry | {f"env.{name}": value for name, value in env.items()}), file
    if env:
        entry["env"] = env
    return json.dumps({key: {"saarthi": entry}}, indent=2), file


def _toml_table(name: str, values: Json) -> str:
    """JSON's strings and lists of strings are TOML's too."""
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
    return "\n".join([f"[{name}]", *lines])
