"""Which servers the gateway starts and where, how long it waits for them, and how it ends."""

import json
import subprocess
import sys

import mcp_types as types
import psutil
import pytest

from devtools.lsp_client import PATIENCE_SECONDS
from tests.e2e.test_gateway import gateway, names, said
from tests.support.line_client import FULL_ACCESS, LineClient, hello, line
from tests.support.world import SAARTHI, assert_gone, mock, posix_only, text_of

ROOTS = {"roots": {"listChanged": True}}
_START_ONCE_IT_EXISTS = """
import os, subprocess, sys, time
while not os.path.exists(sys.argv[1]):
    time.sleep(0.05)
subprocess.run([sys.executable, *sys.argv[2:]])
"""


def roots_of(client, server="a"):
    return [each["uri"] for each in client.value(f"{server}_roots")["roots"]]


def give_roots(client, *folders):
    roots = [{"uri": each.as_uri()} for each in folders]
    client.send(id=client.take(method="roots/list")["id"], result={"roots": roots})


@pytest.fixture
def project(world):
    world.configure(FULL_ACCESS, a=mock())
    world.configure_project(own=mock(options={"many": 1}))
    world.cli("trust", "--yes")
    return world.project


def test_outside_a_project_it_takes_the_clients_roots_and_follows_them(world, project):
    client = LineClient(world, capabilities=ROOTS, cwd=world.home)
    first_list = client.begin("tools/list")
    (project / "src").mkdir()
    give_roots(client, world.root / "gone", project / "src")
    assert "own_t0" in client.names(first_list)
    assert roots_of(client) == [project.as_uri()]
    assert client.value("a_where")["cwd"] == str(project)

    (other := world.root / "another one").mkdir()
    world.write(other / ".saarthi/mcp.json", {"mcpServers": {"stranger": mock()}})
    client.send(method="notifications/roots/list_changed")
    next_list = client.begin("tools/list")
    give_roots(client, other)
    assert {name.partition("_")[0] for name in client.names(next_list)} == {"a"}
    assert roots_of(client) == [other.as_uri()]
    assert "'stranger' is untrusted" in client.close()


def test_a_client_that_is_slow_with_its_roots_is_served_meanwhile_and_home_is_no_root(world, project):
    client = LineClient(world, capabilities=ROOTS, cwd=world.home)
    assert "own_t0" not in client.names()
    assert roots_of(client) == []
    give_roots(client, project)
    client.wait_until_announced("own_t0")


def test_the_working_folder_stands_in_for_roots_that_are_refused(world, project):
    (plain := world.root / "plain").mkdir()
    client = LineClient(world, capabilities=ROOTS, cwd=plain)
    client.send(id=client.take(method="roots/list")["id"], error={"code": -32601, "message": "No"})
    assert roots_of(client) == [plain.as_uri()]
    assert "--project" in client.close()


def test_a_project_outranks_the_clients_roots_and_the_task_folder_comes_first(world, project):
    (task := world.root / "task").mkdir()
    client = LineClient(world, "--task-dir", "../task", capabilities=ROOTS)
    assert roots_of(client) == [task.as_uri(), project.as_uri()]
    assert client.value("a_where")["cwd"] == str(task)
    client.send(method="notifications/roots/list_changed")
    assert "own_t0" in client.names()


def test_a_task_folder_must_exist(world):
    assert "--task-dir nowhere is not a folder" in world.cli("gateway", "--task-dir", "nowhere", status=2).stderr


@pytest.mark.anyio
@pytest.mark.filterwarnings("ignore:.*roots capability is deprecated")
async def test_since_2026_the_roots_come_with_the_first_call(world, project):
    asked = []

    async def list_roots(_context):
        asked.append(True)
        return types.ListRootsResult(roots=[types.Root(uri=project.as_uri())])

    world.project = world.home
    async with gateway(world, mode="auto", list_roots_callback=list_roots) as client:
        assert json.loads(await said(client, "a_where"))["cwd"] == str(project)
        assert "own_t0" in await names(client)
        assert await said(client, "own_t0") == "{}"
    assert len(asked) == 1


def test_a_profile_starts_only_its_servers_and_follows_its_changes(world):
    marker = world.root / "starts"
    servers = {"a": mock(), "b": mock(options={"marker": str(marker)}), "c": mock(env={"T": "${env:UNSET_HERE}"})}
    world.configure(FULL_ACCESS, {"p": {"a": True}}, **servers)
    client = LineClient(world, "--profile", "p")
    assert "b_echo" not in client.names()
    assert client.request("tools/call", name="b_echo")["isError"]
    assert client.request("prompts/list")["prompts"]
    assert not marker.exists()
    assert "not available" not in client.instructions
    leaving = psutil.Process(client.value("a_where")["pid"])
    world.configure(FULL_ACCESS, {"p": {"b": True}}, **servers)
    assert_gone([leaving])
    assert client.said("b_echo") == "{}"
    assert "UNSET_HERE" not in client.close()


def test_a_mute_server_is_not_waited_for_long_again_and_announced_when_it_answers(world):
    gate, late = world.root / "gate", mock(options={"many": 1})
    late = {"command": sys.executable, "args": ["-c", _START_ONCE_IT_EXISTS, str(gate), *late["args"]], "lazy": True}
    world.configure(FULL_ACCESS, a=mock(), late=late)
    first = LineClient(world)
    assert "late_t0" not in first.names()
    first.close()
    [mark] = world.state.glob("catalogs-1/*.mute")

    (worktree := world.root / "worktree").mkdir()
    second = LineClient(world, cwd=worktree)
    assert "late_t0" not in second.names()
    gate.touch()
    second.wait_until_announced("late_t0")
    assert not mark.exists()


def test_a_server_that_would_get_the_home_folder_as_its_project_is_warned_of(world):
    world.configure(FULL_ACCESS, a=mock(env={"DIR": "${projectDir}"}))
    client = LineClient(world, cwd=world.home)
    client.names()
    assert f'"a" gets {world.home} as its project' in client.close()


def test_a_read_is_not_left_to_the_others_while_a_server_is_blocked(world):
    world.configure(FULL_ACCESS, a=mock(), v=mock(env={"T": "${env:UNSET_HERE}"}))
    client = LineClient(world)
    assert "not available" in client.take(id=client.begin("resources/read", uri="v://one"))["error"]["message"]
    assert "UNSET_HERE" in client.take(id=client.begin("prompts/get", name="v_greet"))["error"]["message"]


def test_requests_that_are_piped_in_are_answered(world):
    world.configure({"mode": "auto"}, a=mock(alwaysAllow=["where", "hang", "elicit"]))
    form = {"message": "Which?", "requestedSchema": {"type": "object", "properties": {}}}
    lines = [
        line(id=0, method="initialize", params=hello(elicitation={}, **ROOTS)),
        line(method="notifications/initialized"),
        line(id="list", method="tools/list"),
        *(line(id=tool, method="tools/call", params={"name": f"a_{tool}"}) for tool in ("where", "echo", "hang")),
        line(id="elicit", method="tools/call", params={"name": "a_elicit", "arguments": form}),
        line(method="notifications/cancelled", params={"requestId": "hang"}),
    ]
    output = world.cli("gateway", stdin="".join(lines).rstrip()).stdout
    results = {each["id"]: each["result"] for each in map(json.loads, output.splitlines()) if "result" in each}
    assert results.keys() == {0, "list", "where", "echo", "elicit"}
    assert "a_echo" in [each["name"] for each in results["list"]["tools"]]
    assert results["echo"]["isError"]
    assert json.loads(text_of(results["elicit"]))["action"] != "accept"
    assert not psutil.pid_exists(json.loads(text_of(results["where"]))["pid"])


def test_a_question_that_is_open_when_the_input_ends_counts_as_unanswered(world):
    world.configure(a=mock())
    client = LineClient(world, capabilities={"elicitation": {}})
    call = client.begin("tools/call", name="a_echo")
    client.take(method="elicitation/create")
    client.close()
    assert client.result(call)["isError"]


@pytest.mark.parametrize("leaves_by", ["closing its end", pytest.param("a signal", marks=posix_only)])
def test_a_client_that_leaves_during_a_call_leaves_no_orphans(world, leaves_by):
    world.configure(FULL_ACCESS, a=mock(timeout=3600 if sys.platform != "win32" else 1))
    process = world.spawn([SAARTHI, "gateway"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdin.write(line(id=0, method="initialize", params=hello()))
    process.stdin.write(line(id=1, method="tools/call", params={"name": "a_hang", "_meta": {"progressToken": 1}}))
    process.stdin.close()
    assert any("hanging" in each for each in process.stdout)
    children = psutil.Process(process.pid).children(recursive=True)
    (process.terminate if leaves_by == "a signal" else process.stdout.close)()
    process.wait(PATIENCE_SECONDS)
    assert_gone(children)


def test_names_are_offered_short_and_can_be_called_at_their_released_length(world):
    server = "s" * 55
    world.configure(FULL_ACCESS, **{server: mock()})
    client = LineClient(world)
    prompts = [each["name"] for each in client.request("prompts/list")["prompts"]]
    assert max(map(len, [*client.names(), *prompts])) == 50
    assert client.said(f"{server}_echo") == "{}"
    for name in (*prompts, f"{server}_greet"):
        assert client.request("prompts/get", name=name, arguments={"who": "A"})["messages"]
    editor = world.editor()
    offered = editor.tools()["big"]["qualifiedName"]
    assert len(offered) == 50
    world.configure(FULL_ACCESS, **{server[:50]: mock()})
    editor.server(server[:50])
    assert text_of(editor.rpc("callTool", qualifiedName=f"mcp__{server[:50]}__echo", origin="user")) == "{}"
