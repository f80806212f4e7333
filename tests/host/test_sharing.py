"""One process for all front ends, through the broker."""

import json

import psutil
import pytest

from tests.support.line_client import FULL_ACCESS, LineClient
from tests.support.world import MODERN, assert_gone, mock, posix_only, refused, text_of

_LISTENS_ONCE = """
import runpy, socket, sys
held = socket.create_server(("127.0.0.1", int(sys.argv[2])))
sys.path.insert(0, sys.argv[1])
del sys.argv[1:]
runpy.run_module("stdio_mock")
"""


def where(world, *flags, **options):
    return json.loads(world.cli("call", "a", "where", *flags, **options).stdout)


def process(world, *flags, **options):
    return psutil.Process(where(world, *flags, **options)["pid"])


def running(world):
    return world.cli_json("ps")["processes"]


def broker(world):
    return psutil.Process(next(each["pid"] for each in running(world) if each["role"] == "broker"))


def other_project(world):
    (folder := world.root / "other").mkdir()
    return folder


def test_an_editor_a_gateway_and_commands_use_one_process_with_one_handshake(world):
    world.configure(FULL_ACCESS, a=mock(shared=True))
    pid = where(world)["pid"]
    editor, client = world.editor(), LineClient(world, "--agent", "codex")
    assert client.value("a_where")["pid"] == pid
    assert editor.server("a", sharedWith=["Codex in project"])["pid"] == pid
    assert len(editor.value("a", "wait_for", {"method": "initialize"})) == 1
    editor.call("a", "define", {"name": "later"})
    client.names()
    editor.call("a", "define", {"name": "latest"})
    client.wait_until_announced("a_latest")
    client.close()
    editor.server("a", sharedWith=[])


def test_each_front_end_keeps_its_own_rules(world):
    world.configure(FULL_ACCESS, {"reading": {"a": {"echo": "deny"}}}, a=mock(shared=True))
    free, bound = LineClient(world), LineClient(world, "--profile", "reading")
    assert free.value("a_where") == bound.value("a_where")
    assert free.value("a_echo", n=1) == {"n": 1}
    assert "denied" in bound.said("a_echo", n=1)


def test_it_outlives_its_last_user_by_its_idle_timeout_and_the_broker_leaves_with_it(world):
    world.configure(a=mock(shared=True, idleTimeout=1))
    with world.editor() as editor:
        processes = [psutil.Process(editor.server("a")["pid"]), broker(world)]
    assert_gone(processes)
    assert running(world) == []


def test_one_that_a_gateway_only_listed_does_not_stay(world):
    world.configure(a=mock(options={"marker": str(marker := world.root / "starts")}, shared=True))
    client = LineClient(world)
    assert "a_echo" in client.names()
    client.close()
    assert_gone(psutil.Process(pid) for pid in map(int, marker.read_text().split()) if psutil.pid_exists(pid))


@pytest.mark.parametrize("command", ["tools", "tools a", "test a", "check --connect"])
def test_a_command_that_makes_no_call_leaves_it_as_it_was(world, command):
    world.configure(a=mock(options={"marker": str(marker := world.root / "starts")}, shared=True))
    assert "already running" not in world.cli(*command.split()).stdout
    assert_gone(psutil.Process(pid) for pid in [int(marker.read_text())] if psutil.pid_exists(pid))
    pid = where(world)["pid"]
    said = world.cli(*command.split()).stdout
    assert (f"shared process {pid} that was already running" in said) == (command == "test a")
    assert where(world)["pid"] == pid


def test_front_ends_that_start_together_get_one_process(world):
    world.configure(a=mock(options={"marker": str(marker := world.root / "starts"), "delay": 1}, shared=True))
    editors = [world.editor() for _ in range(3)]
    assert {each.server("a")["pid"] for each in editors} == {int(marker.read_text())}


def test_it_gets_the_base_environment_and_its_entrys(world):
    world.configure(a=mock(shared=True, env={"OWN": "1"}))
    world.env |= {"TERMINAL_TOKEN": "private", "LC_TIME": "C"}
    found = where(world, "--args", json.dumps({"env": ["OWN", "TERMINAL_TOKEN", "LC_TIME"]}))["env"]
    assert found == {"OWN": "1", "TERMINAL_TOKEN": None, "LC_TIME": "C"}
    assert "TERMINAL_TOKEN" not in broker(world).environ()


def test_projects_share_only_what_names_no_project(world):
    other = other_project(world)
    world.configure(a=mock(shared=True))
    assert where(world, cwd=other)["cwd"] != where(world)["cwd"]
    world.configure(a=mock(shared=True, cwd="~", roots=False))
    assert where(world, cwd=other) == where(world)


def test_the_broker_gives_the_roots(world):
    world.configure(a=mock(shared=True))
    assert world.editor().value("a", "roots")["roots"] == [{"uri": world.project.as_uri(), "name": "project"}]


def test_a_newer_servers_calls_run_side_by_side_and_its_changes_reach_all(world):
    world.configure(a=MODERN | {"shared": True})
    first, second = world.editor(), world.editor()
    number, _ = first.begin_call("a", "count", workDoneToken="t")
    first.received("$/progress", 2)
    second.handlers["saarthi/elicit"] = lambda _: {"action": "accept", "content": {"colour": "red"}}
    assert second.value("a", "ask")["content"] == {"colour": "red", "size": 3}
    second.call("a", "grow")
    first.until(lambda: "grown" in first.tools("a"))
    first.notify("$/cancelRequest", {"id": number})
    assert text_of(second.call("a", "was_cancelled")) == "yes"


def test_ps_shows_users_and_memory_and_stop_ends_what_is_shared(world):
    world.configure(a=mock(shared=True), own=mock("own"))
    editor = world.editor()
    shared, own = psutil.Process(editor.server("a")["pid"]), editor.server("own")["pid"]
    servers = {server["name"]: server for each in running(world) for server in each["servers"]}
    assert servers["a"]["users"] == [{"pid": editor.process.pid, "label": "an editor in project"}]
    assert servers["own"]["pid"] == own
    assert servers["a"]["memory"] > 1_000_000
    assert "an editor in project" in world.cli("ps").stdout
    assert "is not shared" in world.cli("stop", "own", status=1).stderr
    assert "There is no server" in world.cli("stop", "b", status=1).stderr
    assert world.cli("stop", "a").stdout.startswith("Stopped a in")
    assert not shared.is_running()
    editor.server("a", "idle")
    assert world.cli("stop", "a").stdout == "a is not running.\n"
    assert editor.value("a", "where")["pid"] != shared.pid


def test_a_restart_is_announced_and_reaches_all_users(world):
    world.configure(a=mock(shared=True))
    first = world.editor()
    pid = first.server("a")["pid"]
    assert first.rpc("describeRestart", server="a") == {}
    second = world.editor()
    _, reply = second.begin_call("a", "hang", workDoneToken="t")
    second.received("$/progress", 2)
    assert '"a" is shared with an editor in project' in first.rpc("describeRestart")["warning"]
    first.rpc("restartServer", server="a")
    with refused("unavailable", "restarted by an editor in project. The request may have run"):
        reply.result(60)
    assert first.server("a", unless_pid=pid)["pid"] == second.server("a", unless_pid=pid)["pid"]


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.cli("trust", "--revoke", "a"),
        lambda world: world.cli("secret", "set", "KEY", stdin="another-value", cwd=world.root),
        lambda world: world.cli("secret", "remove", "KEY"),
        lambda world: world.cli("remove", "a"),
        lambda world: ((world.project / ".env").write_text("A=2"), world.cli("list")),
        lambda world: (world.configure({"enabled": False}), world.cli("list", cwd=world.root)),
    ],
    ids=["trust", "secret", "no-secret", "entry", "env-file", "settings"],
)
def test_one_without_users_ends_with_what_it_rested_on(world, change):
    (world.project / ".env").write_text("A=1")
    world.configure_project(a=mock(shared=True, env={"API_TOKEN": "${secret:KEY}"}, envFile=".env"))
    world.cli("secret", "set", "KEY", stdin="first-value")
    world.cli("trust", "a")
    server = process(world)
    change(world)
    assert not server.is_running()


@posix_only
def test_a_watched_file_restarts_it_once_however_late_a_user_notices(world):
    (source := world.project / "source.txt").write_text("1")
    world.configure(a=mock(shared=True, watchPaths=["source.txt"]))
    quick, slow = world.editor(), psutil.Process((late := world.editor()).process.pid)
    old = quick.server("a", sharedWith=["an editor in project"])["pid"]
    slow.suspend()
    source.write_text("2")
    new = quick.server("a", unless_pid=old)["pid"]
    slow.resume()
    world.configure(a=mock(shared=True, watchPaths=["source.txt"], timeout=7))
    assert late.server("a", unless_pid=old, timeout=7)["pid"] == new


def test_what_does_not_concern_it_leaves_it_running(world):
    entry = mock(shared=True, env={"A": "${env:ONLY_HERE}"})
    world.configure_project(a=entry)
    world.env["ONLY_HERE"] = "1"
    server = process(world, "--trust")
    del world.env["ONLY_HERE"]
    world.cli("secret", "set", "OTHER", stdin="unrelated-value")
    world.configure_project(a=entry | {"timeout": 5, "disabledTools": ["echo"]})
    world.cli("list")
    world.write(world.project_file, "{ broken")
    world.cli("list", status=1)
    assert server.is_running()


def test_an_untrusted_entry_gets_no_running_server(world):
    world.configure_project(a=mock(shared=True))
    where(world, "--trust")
    assert "untrusted" in world.cli("call", "a", "where", status=1).stderr


@posix_only
def test_a_killed_broker_leaves_no_server_and_no_call_is_sent_again(world):
    world.configure(a=mock(shared=True))
    editor = world.editor()
    server = psutil.Process(editor.server("a")["pid"])
    _, reply = editor.begin_call("a", "hang", workDoneToken="t")
    editor.received("$/progress", 2)
    broker(world).kill()
    with refused("unavailable", "may have run"):
        reply.result(60)
    assert_gone([server])
    calls = editor.value("a", "wait_for", {"method": "tools/call"})
    assert [each["params"]["name"] for each in calls] == ["wait_for"]


def test_a_crash_is_explained_to_every_user_without_its_secret(world):
    world.cli("secret", "set", "KEY", stdin="s3cret-value")
    options = {"stderr": "Error: bad key @TOKEN@", "exit_code": 3}
    world.configure(a=mock(options=options, shared=True, env={"API_TOKEN": "${secret:KEY}"}))
    for editor in [world.editor(), world.editor()]:
        assert editor.server("a", "failed")["error"]["message"].startswith("Error: bad key ***\nThe server exited")
    assert b"s3cret-value" not in world.stored_bytes()


def test_a_second_copy_that_fails_is_explained_and_the_fix_shares_it(world, free_tcp_port):
    folder = mock()["args"][1].removesuffix("stdio_mock.py")
    world.configure(a=mock() | {"args": ["-c", _LISTENS_ONCE, folder, str(free_tcp_port)]})
    first = world.editor()
    first.server("a")
    second = world.editor()
    second.open(world.global_file)
    assert f"(process {first.process.pid}) runs the same server" in second.server("a", "failed")["error"]["message"]
    assert '"shared": true' in world.cli("call", "a", "where", status=1).stderr
    found = second.problem(world.global_file, "start-failed")
    place = {"textDocument": {"uri": world.global_file.as_uri()}, "range": found["range"]}
    fix = second.request("textDocument/codeAction", {**place, "context": {"diagnostics": [found]}})[0]
    assert fix["title"] == "Share one process"
    assert '\\"shared\\": true' in json.dumps(fix["edit"])
    second.rpc("updateServer", server="a", set={"shared": True})
    assert first.server("a", sharedWith=["an editor in project"])["pid"] == second.server("a")["pid"]


@pytest.mark.parametrize("shared", [False, True], ids=["own", "shared"])
def test_the_advice_covers_the_roots_where_two_projects_use_one_folder(world, free_tcp_port, shared):
    folder = mock()["args"][1].removesuffix("stdio_mock.py")
    entry = mock(cwd="~", shared=shared) | {"args": ["-c", _LISTENS_ONCE, folder, str(free_tcp_port)]}
    world.configure(a=entry)
    first = world.editor([other_project(world)])
    first.server("a")
    second = world.editor()
    second.open(world.global_file)
    assert 'set "shared": true and "roots": false in' in second.server("a", "failed")["error"]["message"]
    found = second.problem(world.global_file, "start-failed")
    place = {"textDocument": {"uri": world.global_file.as_uri()}, "range": found["range"]}
    fix = second.request("textDocument/codeAction", {**place, "context": {"diagnostics": [found]}})[0]
    assert '\\"roots\\": false' in json.dumps(fix["edit"])
    world.configure(a=entry | {"shared": True, "roots": False})
    assert first.server("a", sharedWith=["an editor in project"])["pid"] == second.server("a")["pid"]


def test_a_tool_that_finds_its_browser_in_use_is_explained(world):
    world.configure(a=mock())
    result = {"content": [{"type": "text", "text": "Browser is already in use"}], "isError": True}
    editor = world.editor([other_project(world)])
    assert editor.call("a", "raw", {"json": json.dumps(result)}) == result
    editor.open(world.global_file)
    assert (
        '"cwd": "~"'
        in world.cli("call", "a", "raw", "--args", json.dumps({"json": json.dumps(result)}), status=1).stdout
    )
    world.editor().server("a")
    while len(editor.call("a", "raw", {"json": json.dumps(result)})["content"]) == 1:
        pass
    assert "runs the same server" in editor.problem(world.global_file, "runs-twice")["message"]
    editor.call("a", "echo")
    editor.no_problem(world.global_file, "runs-twice")


def test_shared_on_a_remote_server_is_pointed_out(world):
    world.configure(a={"url": "https://mcp.example/mcp", "shared": True})
    assert '"shared" has no effect on a remote server' in world.cli("check").stdout
