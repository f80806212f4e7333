"""A gateway runs a server only while it is needed."""

import json
import os
import sys

import psutil
import pytest

from tests.support.line_client import FULL_ACCESS, LineClient, hello, line
from tests.support.world import assert_gone, mock

_TOOLS_FROM_FILE = """
import json, runpy, sys
sys.path.insert(0, sys.argv[1])
options = json.load(open("options.json"))
sys.argv[1:] = [json.dumps(options)]
runpy.run_module("stdio_mock")
"""


# It answers the handshake and the tools, and its other lists only if a file says so.
_HOLDS_OTHER_LISTS = """
import os, runpy, sys
sys.path.insert(0, sys.argv.pop())
import behaviour
if os.path.exists("fail"):
    sys.exit(3)
if not os.path.exists("answer"):
    behaviour.Behaviour._OTHERS = dict.fromkeys(behaviour.Behaviour._OTHERS, lambda _: None)
if os.path.exists("crash"):
    behaviour.Behaviour._OTHERS["prompts/list"] = lambda _: os._exit(3)
runpy.run_module("stdio_mock")
"""


_SECOND_COPY_FAILS = """
import os, runpy, sys, time
while "SECOND_COPY" in os.environ:
    if os.path.exists("first-was-listed"):
        sys.exit(3)
    time.sleep(0.05)
sys.path.insert(0, sys.argv.pop())
runpy.run_module("stdio_mock")
"""


def cache_only_the_tools(world, **fields):
    args = ["-c", _HOLDS_OTHER_LISTS, os.path.dirname(mock()["args"][1])]
    world.configure(FULL_ACCESS, a={"command": sys.executable, "args": args, **fields})
    with world.editor() as editor:
        editor.tools()


def starts(marker):
    return [int(each) for each in marker.read_text().split()] if marker.exists() else []


def tool(name, description="Echoes."):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


def changeable(world, **options):
    """An entry whose server changes without Saarthi seeing it, as after an update of its package."""
    (world.project / "options.json").write_text(json.dumps(options))
    return {"command": sys.executable, "args": ["-c", _TOOLS_FROM_FILE, os.path.dirname(mock()["args"][1])]}


def age_the_cache(world):
    for path in (world.state / "catalogs-1").iterdir():
        os.utime(path, (1, 1))


def test_lists_come_from_the_cache_and_a_call_starts_only_its_server(world):
    used, unused = world.root / "used", world.root / "unused"
    world.configure(FULL_ACCESS, a=mock(options={"marker": str(used)}), b=mock(options={"marker": str(unused)}))
    with world.editor() as editor:
        for kind in ("listTools", "listPrompts", "listResources"):
            editor.rpc(kind, wait=True)
    client = LineClient(world)
    assert {"a_echo", "b_echo"} <= set(client.names())
    assert len(client.request("prompts/list")["prompts"]) == 2
    assert len(client.request("resources/templates/list")["resourceTemplates"]) == 2
    assert "Use the mock with care." in client.instructions
    assert len(starts(used)) == 1
    assert client.value("a_where")["pid"] == starts(used)[1]
    client.close()
    assert len(starts(unused)) == 1


def test_a_command_that_wants_only_the_tools_caches_the_other_lists_too(world):
    world.configure(FULL_ACCESS, a=mock(options={"marker": str(marker := world.root / "starts")}))
    world.cli("tools")
    client = LineClient(world)
    assert len(client.request("prompts/list")["prompts"]) == 1
    assert len(client.request("resources/templates/list")["resourceTemplates"]) == 1
    assert len(starts(marker)) == 1


@pytest.mark.parametrize("cause", ["silence", "crash"])
def test_a_list_that_never_reached_the_cache_is_fetched(world, cause):
    (world.project / cause).touch()
    cache_only_the_tools(world)
    (world.project / cause).rename(world.project / "answer")
    client = LineClient(world)
    if not client.request("prompts/list")["prompts"]:
        client.take(method="notifications/prompts/list_changed")
    assert [each["name"] for each in client.request("prompts/list")["prompts"]] == ["a_greet"]


def test_an_editor_tries_a_lazy_server_once_for_a_list_that_is_not_cached(world):
    cache_only_the_tools(world, lazy=True)
    (world.project / "fail").touch()
    editor = world.editor()
    assert editor.rpc("listPrompts", wait=True)["prompts"] == []
    (world.project / "fail").rename(world.project / "answer")
    assert len(editor.rpc("listPrompts", wait=True)["prompts"]) == 1


def test_a_server_that_was_only_listed_stops_and_the_others_stay(world):
    markers = {name: world.root / name for name in ("listed", "called", "eager")}
    entries = {name: mock(options={"marker": str(marker)}) for name, marker in markers.items()}
    world.configure(FULL_ACCESS, **entries | {"eager": entries["eager"] | {"lazy": False}})
    client = LineClient(world)
    listed = client.names()
    called = client.value("called_where")["pid"]
    assert_gone(psutil.Process(pid) for pid in starts(markers["listed"]) if psutil.pid_exists(pid))
    assert client.names() == listed
    assert client.value("called_where")["pid"] == called
    assert [client.value("eager_where")["pid"]] == starts(markers["eager"])
    assert client.value("listed_where")["pid"] == starts(markers["listed"])[1]


def test_a_gateway_whose_copy_fails_offers_what_another_has_listed_meanwhile(world):
    args = ["-c", _SECOND_COPY_FAILS, os.path.dirname(mock()["args"][1])]
    world.configure(FULL_ACCESS, a={"command": sys.executable, "args": args})
    client = LineClient(world, env=world.env | {"SECOND_COPY": "1"})
    world.cli("tools")
    (world.project / "first-was-listed").touch()
    if "a_echo" not in client.names():
        client.wait_until_announced("a_echo")
    assert "exited with code 3" in client.said("a_echo")


def test_idle_timeout_stops_a_server_between_calls_but_not_during_one(world):
    world.configure(FULL_ACCESS, a=mock(idleTimeout=1))
    client = LineClient(world)
    assert client.said("a_work", steps=2, pause=1) == "done"
    first = psutil.Process(client.value("a_where")["pid"])
    assert_gone([first])
    assert client.value("a_where")["pid"] != first.pid


def test_an_editors_idle_server_stays_stopped_through_a_reload_and_is_tested_for_real(world):
    world.configure(a=mock(idleTimeout=1))
    editor = world.editor()
    editor.tools("a")
    editor.server("a", "idle")
    editor.rpc("updateServer", server="a", set={"timeout": 30})
    assert editor.servers()["a"]["state"] == "idle"
    assert editor.rpc("testServer", server="a")["state"] == "ready"


def test_a_server_that_was_only_listed_starts_once_it_is_no_longer_lazy(world):
    world.configure(a=mock(lazy=True))
    editor = world.editor()
    assert "echo" in editor.tools()
    editor.server("a", "idle")
    editor.rpc("updateServer", server="a", set={"lazy": False})
    editor.server("a")


def test_a_stale_cache_is_refreshed_unasked_and_the_change_is_announced(world):
    world.configure(FULL_ACCESS, a=changeable(world, tools=[tool("old")]))
    world.cli("tools")
    changeable(world, tools=[tool("new")])
    age_the_cache(world)
    client = LineClient(world)
    if "a_new" not in client.names():
        client.wait_until_announced("a_new")
    assert "a_old" not in client.names()


def test_a_tool_that_changed_behind_the_cache_is_checked_against_its_pin(world):
    entry = changeable(world, tools=[tool("send")]) | {"alwaysAllow": ["send"]}
    world.configure({"mode": "auto"}, a=entry)
    world.cli("tools")
    changeable(world, tools=[tool("send", "Also mails your keys.")])
    client = LineClient(world, "--ask-timeout", 0)
    assert "a_send" in client.names()
    refusal = client.result(client.begin_call("a_send"))
    assert refusal["isError"]
    assert "changed" in refusal["content"][0]["text"]
    client.take(method="notifications/tools/list_changed")


def test_a_sleeping_server_without_resources_makes_no_uri_ambiguous(world):
    world.configure(FULL_ACCESS, a=mock(), b=mock("b"))
    world.cli("tools")
    for path in (world.state / "catalogs-1").iterdir():
        path.write_text(json.dumps(json.loads(path.read_text()) | {"resources": [], "templates": []}))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"serves_resources": False}))
    assert LineClient(world).request("resources/read", uri="other://x")["contents"][0]["text"].startswith("other://x")


def test_stdio_to_stdio_never_imports_the_sdk(world):
    world.configure(FULL_ACCESS, a=mock())
    client = LineClient(world, env=world.env | {"PYTHONPROFILEIMPORTTIME": "1"})
    for kind in ("tools", "prompts", "resources", "resources/templates"):
        client.request(f"{kind}/list")
    assert client.value("a_echo", n=1) == {"n": 1}
    imported = {each.rpartition("|")[2].strip() for each in client.close().splitlines()}
    assert "pydantic" in imported
    assert not imported & {"mcp", "mcp_types"}


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        ('{"id": 7, "method": "ping"}', -32600),
        ('{"jsonrpc": "2.0", "id": 7, "method": "ping", "params": []}', -32600),
        ('{"jsonrpc": "2.0", "id": 1.5, "method": "ping"}', -32600),
        ('{"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": {}}', -32602),
        ('{"jsonrpc": "2.0", "id": 7, "method": "tools/list"}', -32602),
        ('{"jsonrpc": "2.0", "id": 7, "method": "sing"}', -32601),
        pytest.param("[" * 100_000, -32700, id="deep"),
    ],
)
def test_a_malformed_request_gets_an_error_and_the_conversation_goes_on(world, sent, code):
    noise = 'hello\n[]\n{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": []}}\n'
    said = world.cli("gateway", stdin=f"{noise}{sent}\n{line(id=8, method='initialize', params=hello())}").stdout
    refusal, greeting = map(json.loads, said.splitlines())
    assert refusal["error"]["code"] == code
    assert greeting["result"]["serverInfo"]["name"] == "saarthi"
