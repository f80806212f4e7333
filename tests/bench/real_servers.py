"""Ten servers that nobody here wrote. None needs an account, or the network to start and list its tools."""

import shutil
import subprocess
from pathlib import Path

from devtools.environment import prepare_node, prepare_side_environment, program

FOLDER = Path(__file__).with_name("servers")
# All ten start at once, and a small machine takes its time.
CONNECT_SECONDS = 300


def real_servers(world):
    """Installs them if need be, and gives their entries."""
    prepare_node(FOLDER)
    environment = prepare_side_environment("bench-servers")
    subprocess.run(["git", "init", "--quiet", world.project], env=world.env, check=True)

    def node(name, *args, **env):
        script = FOLDER / "node_modules/.bin" / name
        return {"command": shutil.which("node"), "args": [str(script.resolve()), *args], "env": env}

    def python(name, *args):
        return {"command": str(program(environment, name)), "args": list(args)}

    servers = {
        "everything": node("mcp-server-everything"),
        "filesystem": node("mcp-server-filesystem", str(world.project)),
        "memory": node("mcp-server-memory", MEMORY_FILE_PATH=str(world.root / "memory.jsonl")),
        "thinking": node("mcp-server-sequential-thinking"),
        "playwright": node("playwright-mcp", "--headless"),
        "chrome": node(
            "chrome-devtools-mcp",
            "--no-usage-statistics",
            "--no-performance-crux",
            CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS="1",
            CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS="1",
        ),
        # With all experimental tools on, it never asks its service which of them to list.
        "context7": node("context7-mcp", CONTEXT7_EXPERIMENTAL="1", OTEL_SDK_DISABLED="true"),
        "git": python("mcp-server-git", "--repository", str(world.project)),
        "time": python("mcp-server-time", "--local-timezone", "UTC"),
        "fetch": python("mcp-server-fetch"),
    }
    return {name: {**entry, "connectTimeout": CONNECT_SECONDS} for name, entry in servers.items()}
