"""What a server in a sandbox can reach, and what Saarthi says when it cannot."""

import json
import os
import secrets
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from tests.support.programs import require_program
from tests.support.third_party import git_server, node_script
from tests.support.world import SERVERS, assert_gone, refused, text_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox exists only on Linux")


@pytest.fixture(autouse=True)
def _bubblewrap():
    require_program("bwrap")


def reaching(sandbox=True, **fields):
    entry = {"command": sys.executable, "args": ["-S", str(SERVERS / "reaching_server.py")], **fields}
    return entry if sandbox is None else entry | {"sandbox": sandbox}


def reach(editor, server="s", **action):
    return editor.call(server, "reach", json.loads(json.dumps(action, default=str)))


def can(editor, server="s", **action):
    return not reach(editor, server, **action).get("isError")


@pytest.fixture
def web(world):
    class Hello(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(self.path.encode())

    def start():
        server = world.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Hello))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        world.callback(server.shutdown)
        return server.server_port

    return start


def test_it_reads_the_project_and_the_system_and_writes_only_its_own(world):
    world.write(note := world.project / "note.txt", "project")
    world.write(key := world.home / ".ssh/key", "key")
    world.write(beside := world.root / "beside/file", "beside")
    (world.project / "link").symlink_to(key)
    world.configure(s=reaching())
    editor = world.editor()
    assert text_of(reach(editor, read=note)) == "project"
    assert can(editor, read="/etc/passwd")
    hidden = [key, beside, world.project / "link", world.global_file, f"/proc/{os.getpid()}/environ"]
    assert [each for each in hidden if can(editor, read=each)] == []
    unwritable = [note, world.project / "new", world.home / "new", "/usr/new", "/new"]
    assert [each for each in unwritable if can(editor, write=each)] == []
    assert can(editor, write=(temporary := f"/tmp/{secrets.token_hex(8)}"))
    assert not os.path.exists(temporary)
    assert can(editor, write="$XDG_CACHE_HOME/kept")
    assert "sandbox" in editor.server("s")
    editor.rpc("restartServer", server="s")
    assert text_of(reach(editor, read=world.home / ".cache/kept")) == "written"
    assert not can(editor, read=temporary)


def test_it_gets_few_variables_and_no_secret_is_on_a_command_line(world):
    world.env |= {"CLOUD_KEY": "inherited-secret", "LOG_LEVEL": "debug", "SSH_AUTH_SOCK": "/x", "DISPLAY": ":0"}
    world.configure(s=reaching({"env": ["LOG_LEVEL", "NOT_SET"]}, env={"API_TOKEN": "its-own-secret"}))
    editor = world.editor()
    seen = json.loads(text_of(reach(editor, environment=True)))
    assert {"LOG_LEVEL": "debug", "API_TOKEN": "its-own-secret", "HOME": str(world.home)}.items() <= seen.items()
    assert not seen.keys() & {"CLOUD_KEY", "SSH_AUTH_SOCK", "DISPLAY", "NOT_SET", "SAARTHI_HOME"}
    assert "inherited-secret" not in text_of(reach(editor, read="/proc/1/environ"))
    assert "its-own-secret" not in " ".join(psutil.Process(editor.server("s")["pid"]).cmdline())


@pytest.mark.parametrize("has_config", [True, False])
def test_no_write_reaches_the_rules_or_the_state(world, has_config):
    if has_config:
        world.configure_project()
    world.write(world.home / "notes.txt", "notes")
    world.configure(s=reaching({"write": [str(world.root), "~"], "read": [str(world.state)]}))
    editor = world.editor()
    editor.rpc("setSecret", name="KEY", value="in-the-vault")
    assert can(editor, write=world.project / "new")
    assert can(editor, write=world.home / "notes.txt")
    rules = [world.project_file, world.project_file.with_name("mcp.lock.json"), world.global_file]
    rules += [] if has_config else [world.project / ".Saarthi/mcp.json"]
    assert [each for each in (*rules, world.state / "grants.json") if can(editor, write=each)] == []
    for folder in (world.project_file.parent, world.project, world.global_file.parent, world.home):
        assert not can(editor, rename=[folder, f"{folder}-old"])
    # Saarthi's own saves replace the file.
    editor.rpc("updateServer", server="s", set={"timeout": 30})
    assert [each for each in (world.global_file, world.state / "key.json") if can(editor, read=each)] == []


def test_the_home_folder_is_no_project(world):
    world.write(key := world.home / "key", "key")
    world.configure(s=reaching())
    assert not can(world.editor([world.home]), read=key)


def test_a_link_out_of_the_project_opens_nothing(world):
    (world.project / "out").symlink_to(world.home)
    world.configure(s=reaching({"write": ["out"]}))
    with refused("unavailable", "is a link out of the project"):
        reach(world.editor(), write="x")


def test_the_desktops_sockets_are_hidden(world):
    addresses = [f"\0saarthi-test-{secrets.token_hex(8)}", str(world.root / "bus")]
    for address in addresses:
        world.enter_context(socket.create_server(address, family=socket.AF_UNIX))
    world.configure(s=reaching(), free=reaching(None))
    editor = world.editor()
    assert [can(editor, "free", connect=each) for each in addresses] == [True, True]
    assert [can(editor, connect=each) for each in addresses] == [False, False]


def test_the_filter_for_older_kernels_refuses_only_unix_sockets():
    program = (
        "import ctypes, socket; from saarthi_mcp.connections.sandbox.inside import refuse_unix_sockets;"
        "ctypes.CDLL(None).prctl(38, 1, 0, 0, 0); assert refuse_unix_sockets();"
        "socket.socket(); socket.socketpair(); print('others work'); socket.socket(socket.AF_UNIX)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "others work\n"
    assert "PermissionError" in done.stderr


def test_the_network_is_on_off_or_limited_to_hosts(world, web):
    listed, other = web(), web()
    world.configure(on=reaching(), off=reaching({"network": False}), s=reaching({"network": [f"localhost:{listed}"]}))
    editor = world.editor()
    assert can(editor, "on", connect=["127.0.0.1", other])
    assert not can(editor, "off", connect=["127.0.0.1", other])
    assert text_of(reach(editor, fetch=f"http://localhost:{listed}/a?b=c")) == "/a?b=c"
    assert can(editor, connect=["localhost", listed])
    assert not can(editor, connect=["localhost", other])
    assert (
        f"does not let it reach localhost:{other}"
        in reach(editor, fetch=f"http://localhost:{other}/")["content"][-1]["text"]
    )
    processes = psutil.Process(editor.server("s")["pid"]).children(recursive=True)
    editor.process.kill()
    assert_gone(processes)


def test_a_refusal_names_the_path_and_its_fix_works(world):
    world.write(notes := world.home / "notes/a.txt", "notes")
    (docs := world.project / "docs").mkdir()
    world.configure(s=reaching())
    editor = world.editor()
    editor.open(world.global_file)
    for action, named in (({"write": docs / "a.md"}, docs), ({"read": notes}, notes)):
        assert f'add {named} to "sandbox.{next(iter(action))}"' in reach(editor, **action)["content"][-1]["text"]
    mark = editor.until(
        lambda: next(
            (each for each in editor.diagnostics.get(world.global_file.as_uri(), ()) if str(notes) in each["message"]),
            None,
        )
    )
    asked = {
        "textDocument": {"uri": world.global_file.as_uri()},
        "range": mark["range"],
        "context": {"diagnostics": [mark]},
    }
    [fix] = editor.request("textDocument/codeAction", asked)
    assert '"~/notes/a.txt"' in json.dumps(fix["edit"]).replace('\\"', '"')
    assert "WRITES docs" in editor.rpc("setSandbox", server="s", add={"write": "docs"})["outcome"]["text"]
    assert can(editor, write=docs / "a.md")
    assert len(reach(editor, read=world.project / "absent")["content"]) == 1


def test_without_bubblewrap_the_server_does_not_start(world):
    world.env["PATH"] = str(world.root)
    world.configure(s=reaching())
    assert "apt install bubblewrap" in world.cli("call", "s", "echo", status=1).stderr
    assert "error[no-sandbox]" in world.cli("check", status=1).stdout


def test_a_wider_sandbox_needs_trust_and_a_tighter_one_does_not(world):
    def state_with(sandbox):
        world.configure_project(s=reaching(sandbox))
        return world.cli_json("list")["servers"][0]["trust"]

    state_with({"write": ["."], "network": ["a.example"]})
    assert "it reads the project; WRITES .; reaches only a.example" in world.cli("trust", "s").stdout
    assert state_with({"read": ["."], "network": False}) == "trusted"
    for wider in (
        None,
        True,
        {"write": ["~"], "network": False},
        {"network": ["b.example"]},
        {"network": [], "env": ["A"]},
    ):
        assert state_with(wider) == "changed"


def test_trust_in_a_sandbox_is_personal_and_lasts(world):
    def can_write():
        return not json.loads(world.cli("call", "s", "reach", "write=x", "--json", status=None).stdout).get("isError")

    world.configure_project(s=reaching(None))
    before = world.project_file.read_bytes()
    world.cli("trust", "s", "--sandbox")
    assert not can_write()
    assert world.project_file.read_bytes() == before
    world.cli("trust", "--folder")
    assert "in a sandbox: s" in world.cli("trust", "--list").stdout
    world.configure_project(s=reaching({"write": ["."]}))
    assert "widened" in world.cli("call", "s", "echo", status=1).stderr
    world.configure_project(s=reaching(None, env={"A": "b"}))
    world.cli("trust", "s")
    assert not can_write()
    world.cli("trust", "s", "--no-sandbox")
    assert can_write()


def test_a_shared_server_is_replaced_when_it_gets_a_sandbox(world):
    world.configure(s=reaching(None, shared=True))
    editor = world.editor()
    assert can(editor, write=world.project / "x")
    free = psutil.Process(editor.server("s")["pid"])
    editor.rpc("setSandbox", server="s")
    assert not can(editor, write=world.project / "x")
    assert_gone([free])
    assert can(editor, write="/tmp/shared")
    assert world.cli("call", "s", "reach", "read=/tmp/shared").stdout == "written\n"


def test_the_official_servers(world):
    subprocess.run(["git", "init", "-q", "-b", "trunk", world.project], check=True)
    world.write(note := world.project / "note.txt", "inside")
    files = {"command": "node", "args": [node_script("server-filesystem"), "${projectDir}"], "sandbox": True}
    world.configure(files=files, git={"command": git_server(), "sandbox": True})
    editor = world.editor()
    assert text_of(editor.call("files", "read_text_file", {"path": str(note)})) == "inside"
    assert (
        "sandbox.write"
        in editor.call("files", "write_file", {"path": str(note), "content": "x"})["content"][-1]["text"]
    )
    assert "trunk" in text_of(editor.call("git", "git_status", {"repo_path": str(world.project)}))
