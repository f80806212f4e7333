"""Shared servers, whose broker listens on loopback here, is detached by flags, and holds its servers in jobs."""

import json

import psutil

from tests.support.line_client import FULL_ACCESS, LineClient
from tests.support.windows import write_launcher
from tests.support.world import assert_gone, mock, text_of


def where(world, server="a"):
    return json.loads(text_of(world.cli_json("call", server, "where")))


def listed_broker(world):
    (broker,) = (each for each in world.cli_json("ps")["processes"] if each["role"] == "broker")
    return broker


def test_commands_share_a_server_that_ps_lists_and_stop_ends(world):
    world.configure(a=mock(shared=True))
    server = psutil.Process(where(world)["pid"])
    assert where(world)["pid"] == server.pid

    listed = listed_broker(world)
    broker, (entry,) = psutil.Process(listed["pid"]), listed["servers"]
    # A virtual environment's python.exe only starts the process that does the work.
    assert entry["pid"] in (server.pid, server.ppid())
    assert (entry["name"], entry["shared"], entry["users"]) == ("a", True, [])
    assert str(entry["pid"]) in world.cli("ps").stdout

    world.cli("stop", "a")
    assert not server.is_running()
    assert_gone([broker])
    assert world.cli_json("ps")["processes"] == []


def test_a_command_shares_with_a_gateway_and_the_server_outlives_that_gateway(world):
    world.configure(FULL_ACCESS, a=mock(shared=True))
    agent = LineClient(world)
    pid = agent.value("a_where")["pid"]
    assert where(world)["pid"] == pid
    agent.close()
    assert where(world)["pid"] == pid


def test_the_server_outlives_a_killed_front_end_that_started_its_broker(world):
    world.configure(a=mock(shared=True))
    editor = world.editor()
    pid = editor.value("a", "where")["pid"]
    (listed,) = (each for each in editor.rpc("listProcesses")["processes"] if each["role"] == "editor")
    backend = psutil.Process(listed["pid"])
    editor.process.kill()
    assert_gone([backend])
    assert where(world)["pid"] == pid


def test_a_launcher_is_shared_and_a_killed_broker_leaves_none_of_its_tree(world):
    launcher = write_launcher(world.root / "R&D tools/launch.cmd", {"child": "group", "stubborn": True})
    words = ["two words", "a&b", 'say "hi"']
    world.configure(a={"command": str(launcher), "args": words, "shared": True})
    editor = world.editor()
    first = editor.value("a", "where")
    assert first["args"] == words
    assert where(world)["pid"] == first["pid"]

    cmd = psutil.Process(editor.server("a")["pid"])
    tree = [cmd, *cmd.children(recursive=True)]
    assert first["pid"] in [each.pid for each in tree]
    psutil.Process(listed_broker(world)["pid"]).kill()
    assert_gone(tree)
    editor.server("a", unless_pid=cmd.pid)
    assert editor.value("a", "where")["args"] == words


def test_revoked_trust_ends_a_server_that_has_no_user(world):
    world.configure_project(a=mock(shared=True))
    world.cli("trust", "a")
    server = psutil.Process(where(world)["pid"])
    world.editor().rpc("revokeTrust", server="a")
    assert_gone([server])


def test_the_gateway_starts_a_server_on_demand(world):
    marker = world.root / "starts"
    world.configure(FULL_ACCESS, a=mock(options={"marker": str(marker)}))
    world.cli("tools", "a")
    marker.unlink()
    agent = LineClient(world)
    assert "a_where" in agent.names()
    assert not marker.exists()
    assert [str(agent.value("a_where")["pid"])] == marker.read_text().split()
