"""A user's machine in a temporary folder: a home, a project, and ways to run Saarthi on them."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest

from devtools.environment import program
from devtools.lsp_client import PATIENCE_SECONDS, LspClient, RpcError

SERVERS = Path(__file__).parent.parent / "servers"
SAARTHI = program(Path(sys.prefix), "saarthi-mcp")
MODERN = {"command": sys.executable, "args": [str(SERVERS / "sdk_server.py")]}
PARKED = {"command": "x", "disabled": True}
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, file modes or a shell")
_REQUEST_FAILED = -32803
# With these, Saarthi would take a test's terminal for an agent's.
_AGENT_MARKS = ("CLAUDECODE", "CODEX_", "GEMINI_CLI", "OPENCODE")
# With these, a test would edit the real agents' files.
_AGENT_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "CLINE_MCP_SETTINGS_PATH")
# The folders for config and for state, below the home folder.
_USUAL_FOLDERS = {
    "linux": (".config", ".local/state"),
    "darwin": ("Library/Application Support", "Library/Application Support"),
    "win32": ("AppData/Local", "AppData/Local"),
}


def mock(*args, options=None, **fields):
    """An entry for tests/servers/stdio_mock.py, which lists the options."""
    return {
        "command": sys.executable,
        "args": ["-S", str(SERVERS / "stdio_mock.py"), json.dumps(options or {}), *args],
        **fields,
    }


def text_of(result):
    return result["content"][0]["text"]


@contextmanager
def refused(kind, match=None):
    with pytest.raises(RpcError, match=match) as caught:
        yield caught
    assert caught.value.code == _REQUEST_FAILED, caught.value.message
    assert caught.value.kind == kind, caught.value.message


def assert_gone(processes):
    """A zombie is gone too: in a container nothing may ever collect it."""
    for process in processes:
        for _ in range(200):
            try:
                if process.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([process], 0.1)[1]:
                    break
            except psutil.NoSuchProcess:
                break
        else:
            pytest.fail(f"{process.cmdline()} is still running")


class Editor(LspClient):
    def rpc(self, name, /, **params):
        return self.request(f"saarthi/{name}", params)

    def call(self, server, tool, arguments=None, origin="user", **more):
        return self.rpc("callTool", server=server, tool=tool, arguments=arguments or {}, origin=origin, **more)

    def begin_call(self, server, tool, arguments=None, origin="user", **more):
        return self.begin(
            "saarthi/callTool", {"server": server, "tool": tool, "arguments": arguments or {}, "origin": origin, **more}
        )

    def value(self, *arguments, **more):
        """Calls a tool, and parses the JSON in its text."""
        return json.loads(text_of(self.call(*arguments, **more)))

    def servers(self):
        return {each["name"]: each for each in self.rpc("listServers")["servers"]}

    def tools(self, server=None):
        return {each["name"]: each for each in self.rpc("listTools", server=server, wait=True)["tools"]}

    def server(self, name, state="ready", unless_pid=None, **fields):
        """Waits until the server has this state and these fields, in another process than `unless_pid`."""

        def look():
            found = self.servers().get(name, {})
            fits = {"state": state, **fields}.items() <= found.items()
            is_old_process = unless_pid is not None and found.get("pid") == unless_pid
            return found if fits and not is_old_process else None

        return self.until(look)

    def received(self, method, count=1):
        """Waits for that many such messages, and gives the last of them."""

        def look():
            matching = [each for each in self.inbox if each["method"] == method]
            return matching[count - 1] if len(matching) >= count else None

        return self.until(look)

    def problem(self, path, code):
        return self.until(
            lambda: next((each for each in self.diagnostics.get(path.as_uri(), ()) if each["code"] == code), None)
        )

    def no_problem(self, path, code):
        """Waits until diagnostics have been published for the file, and none has this code."""

        def look():
            published = self.diagnostics.get(path.as_uri())
            return published is not None and all(each["code"] != code for each in published)

        self.until(look)

    def open(self, path, text=None):
        text = path.read_text() if text is None else text
        self.notify(
            "textDocument/didOpen",
            {"textDocument": {"uri": path.as_uri(), "languageId": "jsonc", "version": 1, "text": text}},
        )

    def type(self, path, text, version=2):
        self.notify(
            "textDocument/didChange",
            {"textDocument": {"uri": path.as_uri(), "version": version}, "contentChanges": [{"text": text}]},
        )


def _windows_folders(home):
    local, roaming = str(home / "AppData/Local"), str(home / "AppData/Roaming")
    # platformdirs asks Windows for the user's real folder, unless its own variable is set.
    return {"APPDATA": roaming, "LOCALAPPDATA": local, "WIN_PD_OVERRIDE_LOCAL_APPDATA": local}


class World(ExitStack):
    def __init__(self, root):
        super().__init__()
        self.root = root
        self.home = root / "home"
        self.project = root / "project"
        self.global_file = self.home / "saarthi/mcp_settings.json"
        self.project_file = self.project / ".saarthi/mcp.json"
        self.state = self.global_file.parent / "state"
        self.home.mkdir()
        self.project.mkdir()
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.lower().endswith("_proxy") and not name.startswith(("XDG_", *_AGENT_FOLDERS, *_AGENT_MARKS))
        }
        home = {"HOME": str(self.home), "USERPROFILE": str(self.home), "SAARTHI_HOME": str(self.global_file.parent)}
        self.env = inherited | home | _windows_folders(self.home)
        self.callback(self._stop_shared_servers)

    def _stop_shared_servers(self):
        """They would outlive the test."""
        if any(self.state.glob("broker/*.json")):
            self.cli("stop", cwd=self.root)

    def write(self, path, content):
        """Saves by rename, as many editors do."""
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        draft = path.with_name("draft.tmp")
        draft.write_bytes(text.encode() if isinstance(text, str) else text)
        draft.replace(path)

    def configure(self, settings=None, profiles=None, **servers):
        extra = {key: value for key, value in {"settings": settings, "profiles": profiles}.items() if value}
        self.write(self.global_file, {**extra, "mcpServers": servers})

    def configure_project(self, **servers):
        self.write(self.project_file, {"mcpServers": servers})

    def editor(self, folders=None, capabilities=None, **options):
        editor = self.enter_context(Editor([SAARTHI, "serve", "--stdio"], self.env, self.root))
        folders = [self.project] if folders is None else folders
        editor.capabilities = editor.initialize(folders, capabilities, **options)["capabilities"]
        return editor

    def cli(self, *words, status=0, stdin="", program=SAARTHI, cwd=None):
        done = subprocess.run(
            [program, *map(str, words)],
            input=stdin,
            env=self.env,
            cwd=cwd or self.project,
            capture_output=True,
            encoding="utf-8",
            timeout=2 * PATIENCE_SECONDS,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def cli_json(self, *words, **options):
        return json.loads(self.cli(*words, "--json", **options).stdout)

    def spawn(self, command, **options):
        process = self.enter_context(
            subprocess.Popen(command, **{"env": self.env, "cwd": self.project, "text": True, **options})
        )
        self.callback(process.kill)
        return process

    def use_own_folders(self):
        """Drops SAARTHI_HOME, so that Saarthi uses the system's usual folders, and looks for a keyring."""
        del self.env["SAARTHI_HOME"]
        config, state = _USUAL_FOLDERS[sys.platform]
        self.global_file = self.home / config / "saarthi/mcp_settings.json"
        self.state = self.home / state / "saarthi/state"

    def use_keyring(self):
        """Moves to the user's own folders, with a keyring in the file that it returns."""
        self.use_own_folders()
        ring = self.root / "ring"
        backend = {"PYTHON_KEYRING_BACKEND": "file_keyring.Keyring", "KEYRING_FILE": str(ring)}
        self.env |= backend | {"PYTHONPATH": os.pathsep.join(filter(None, [str(SERVERS), self.env.get("PYTHONPATH")]))}
        return ring

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.state.rglob("*") if path.is_file())
