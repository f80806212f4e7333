"""The sandbox, with servers installed and failing as real ones do."""

import json
import shutil
import socket
import sys
import threading
import venv

import pytest

from tests.support.world import mock

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bwrap"), reason="needs bubblewrap")


_SERVER = """
import json, sys
for message in map(json.loads, sys.stdin):
    reply = {"error": {"code": -32601, "message": "no such method"}}
    if message["method"] == "initialize":
        info = {"name": "s", "version": "1"}
        reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}}
    elif message["method"] == "tools/list":
        reply = {"result": {"tools": [{"name": "run", "inputSchema": {"type": "object"}}]}}
    elif message["method"] == "tools/call":
        try:
            exec(message["params"]["arguments"]["code"])
        except BaseException as error:
            reply = {"result": {"content": [{"type": "text", "text": str(error)}], "isError": True}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
"""


def sandboxed(world, sandbox=True, *args, command=sys.executable):
    """Gives a function that runs code in a server. It returns what the code raises, and what Saarthi adds."""
    world.configure(s={"command": str(command), "args": ["-c", _SERVER, *map(str, args)], "sandbox": sandbox})
    editor = world.editor()

    def run(code, **more):
        return "\n".join(each["text"] for each in editor.call("s", "run", {"code": code, **more})["content"])

    return run


@pytest.fixture
def proxy(world):
    """The user's own proxy. It takes one tunnel, and answers with what it was asked for."""

    def serve():
        client = listener.accept()[0]
        with client, client.makefile("rb") as lines:
            target = lines.readline().split()[1]
            while lines.readline().strip():
                pass
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            lines.readline()
            client.sendall(b"reached " + target)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        world.env["HTTPS_PROXY"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=serve, daemon=True).start()
        yield


@pytest.mark.parametrize("host", ["db.example.test", "192.0.2.7"])
def test_a_program_that_uses_no_proxy_reaches_a_listed_host(world, proxy, host):
    script = f"""
import socket
connection = socket.create_connection(("{host}", 5432))
connection.send(b"hello\\n")
raise SystemExit(connection.recv(99))"""
    assert f"reached {host}:5432" in sandboxed(world, {"network": [f"{host}:5432"]})(script)


def test_a_listed_name_looks_public_and_the_machine_has_its_name(world):
    """The official fetch server refuses any other address."""
    script = """
import ipaddress, socket
socket.gethostbyname(socket.gethostname())
raise SystemExit(f"public: {ipaddress.ip_address(socket.gethostbyname('api.example.test')).is_global}")"""
    assert "public: True" in sandboxed(world, {"network": ["api.example.test"]})(script)


def test_a_closed_port_is_named_by_its_host(world):
    script = "import socket; raise SystemExit(f'connect ECONNREFUSED {socket.gethostbyname(\"db.example.test\")}:5432')"
    assert "reach db.example.test:5432." in sandboxed(world, {"network": ["db.example.test"]})(script)


def test_a_path_with_spaces_is_named_whole(world):
    note = world.home / "my notes/to do.txt"
    world.write(note, "x")
    run = sandboxed(world)
    assert f"hides {note}." in run("raise SystemExit('Access denied')", path=str(note))
    assert f"hides {note}." in run(f"raise SystemExit('cat: {note}: No such file')", path=str(note))


@pytest.mark.parametrize(
    "error",
    [
        "/bin/sh: 1: cannot create out.txt: Read-only file system",
        '  File "/usr/lib/python3/pathlib.py", line 1117, in mkdir',
        "Failed to create issue 'Crash'",
    ],
)
def test_no_write_is_advised_for_what_the_server_did_not_write(world, error):
    assert sandboxed(world)(f"raise SystemExit({error!r})") == error


def test_a_database_is_found_among_the_arguments(world):
    database = world.project / "data/app.db"
    world.write(database, "")
    said = sandboxed(world, True, "--db-path", database)("raise SystemExit('attempt to write a readonly database')")
    assert f'add {database.parent} to "sandbox.write"' in said


def test_the_folder_of_all_programs_settings_is_not_advised(world):
    (world.home / ".config").mkdir()
    said = sandboxed(world)("import os; os.makedirs(os.path.expanduser('~/.config/app'))")
    assert "Add only its own folder" in said


def test_a_hidden_program_is_named_and_the_advice_works(world):
    program = world.home / ".local/bin/helper"
    world.write(program, "#!/bin/sh\necho helped")
    program.chmod(0o755)
    world.env["PATH"] += f":{program.parent}"
    code = "import subprocess; raise SystemExit(subprocess.getoutput('helper'))"
    assert f'add {program} to "sandbox.read"' in sandboxed(world)(code)
    assert sandboxed(world, {"read": [str(program)]})(code) == "helped"


@pytest.mark.parametrize("place", ["home", "project"])
def test_an_editable_package_is_opened_unless_the_project_names_it(world, place):
    environment, package = getattr(world, place) / ".venv", world.home / "my code/tool"
    venv.create(environment, symlinks=True)
    world.write(package / "pyproject.toml", "")
    installed = next(environment.glob("lib/*/site-packages"))
    record = {"url": package.as_uri(), "dir_info": {"editable": True}}
    world.write(installed / "tool-1.dist-info/direct_url.json", record)
    run = sandboxed(world, command=environment / "bin/python")
    assert run(f"import os; raise SystemExit(os.path.exists('{package}'))") == str(place == "home")


def test_a_shared_server_is_shown_in_its_own_folder(world):
    world.configure(s=mock(shared=True, sandbox=True))
    # After a mere list it would stop by itself.
    world.cli("call", "s", "where")
    assert f"Stopped s in {world.project}." in world.cli("stop").stdout


def test_check_warns_of_a_hidden_cwd_and_of_a_folder_that_is_mostly_hidden(world):
    notes, code = world.home / "notes", world.home / "code"
    notes.mkdir()
    (code / "site").mkdir(parents=True)
    world.configure(s=mock(str(code), cwd=str(notes), sandbox={"read": [str(code / "site")]}))
    said = world.cli("check").stdout
    assert f"hides {notes}." in said
    assert f"hides most of {code}." in said


def test_import_refuses_a_withheld_pattern_that_reaches_into_the_project(world):
    def pasted(denied, status):
        sandbox = {"filesystem": {"denyRead": [denied]}}
        text = json.dumps({"servers": {"s": mock(sandboxEnabled=True)}, "sandbox": sandbox})
        return world.cli("add", "--paste", text, status=status)

    assert "withholds" in pasted("~/**/.env", 1).stderr
    pasted("~/.ssh/**", 0)


@pytest.mark.parametrize("host", ["[1]", "example.test:0", "example.test:65536"])
def test_a_host_that_the_gate_cannot_read_is_an_error(world, host):
    world.configure(s=mock(sandbox={"network": [host]}))
    assert "Write a host" in world.cli("check", status=1).stdout


def test_the_trust_prompt_tells_of_the_sandbox_that_the_flag_chooses(world):
    world.configure_project(s=mock())
    assert "Sandbox: it reads the project" in world.cli("trust", "s", "--sandbox", "--yes").stdout
    assert "Sandbox: none" in world.cli("trust", "s", "--no-sandbox", "--yes").stdout
