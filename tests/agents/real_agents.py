"""How each real agent is run headless. Nothing here is about MCP: only model, sign-in, telemetry and updates."""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import psutil

FOLDER = Path(__file__).parent
PROGRAMS = FOLDER / "node_modules/.bin"
_RUN_SECONDS = 180
_WITH_LOOPBACK = ("sh", "-c", 'ip link set lo up && exec "$@"', "sh")
_NAMESPACE = ("unshare", "--net", "--map-current-user", "--keep-caps", *_WITH_LOOPBACK)
# Where there is no namespace, this is what keeps an agent on loopback.
_PROXY = {"HTTP_PROXY": "@MODEL@", "HTTPS_PROXY": "@MODEL@", "NO_PROXY": "127.0.0.1"}


@dataclass(frozen=True)
class Agent:
    program: str
    headless: tuple[str, ...]
    env: dict[str, str]
    # By their path from the home folder.
    files: dict[str, object] = field(default_factory=dict)


_CODEX_SETTINGS = """\
model = "stand-in"
model_provider = "stand-in"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.stand-in]
name = "Stand-in"
env_key = "STAND_IN_KEY"
wire_api = "responses"
"""
_OPENCODE_SETTINGS = {
    "model": "stand-in/model",
    "provider": {
        "stand-in": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "@MODEL@/v1"}, "models": {"model": {}}}
    },
}

AGENTS = {
    "claude-code": Agent(
        "claude",
        ("-p", "go"),
        {
            "ANTHROPIC_BASE_URL": "@MODEL@",
            "ANTHROPIC_AUTH_TOKEN": "stand-in",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
        {".claude.json": {"hasCompletedOnboarding": True}},
    ),
    "codex": Agent(
        "codex",
        ("exec", "--skip-git-repo-check", "-c", 'model_providers.stand-in.base_url="@MODEL@/v1"', "go"),
        {"STAND_IN_KEY": "stand-in"},
        {".codex/config.toml": _CODEX_SETTINGS},
    ),
    "gemini": Agent(
        "gemini",
        ("--model", "gemini-2.5-flash", "-p", "go"),
        # Headless, it does not run at all in a folder that it was not told to trust.
        {"GOOGLE_GEMINI_BASE_URL": "@MODEL@", "GEMINI_API_KEY": "stand-in", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {
            ".gemini/settings.json": {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False},
            }
        },
    ),
    "opencode": Agent(
        "opencode",
        ("run", "go"),
        {
            "OPENCODE_CONFIG_CONTENT": json.dumps(_OPENCODE_SETTINGS),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        },
    ),
}


@dataclass(frozen=True)
class Run:
    output: str
    turns: list[dict]

    @property
    def results(self):
        return self.turns[-1]["results"]


@cache
def _isolation():
    """The words that put a command where only loopback exists. Empty, if the system does not allow that."""
    with suppress(FileNotFoundError):
        if subprocess.run([*_NAMESPACE, "true"], capture_output=True).returncode == 0:
            return _NAMESPACE
    return ()


def _kill_tree(process):
    if process.poll() is None:
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()


def connect_agent(world, agent_id, *flags):
    agent = AGENTS[agent_id]
    for name, content in agent.files.items():
        world.write(world.home / name, content)
    world.cli("connect", agent_id, "--yes", *flags)
    return agent


def run_agent(world, agent, words, calls=()):
    script, turns, log = (world.root / name for name in ("script.json", "turns.json", "agent.log"))
    world.write(script, list(calls))
    model = (sys.executable, FOLDER / "stand_in_model.py", script, turns)
    command = [*_isolation(), *model, PROGRAMS / agent.program, *words]
    env = world.env | _PROXY | agent.env
    # A file, as a pipe would stay open for as long as any of the agent's children lives.
    with log.open("w") as output:
        process = world.spawn(command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    world.callback(_kill_tree, process)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_RUN_SECONDS)
    assert process.returncode == 0, log.read_text()
    return Run(log.read_text(), json.loads(turns.read_text()))
