"""What an agent on the JSON-RPC methods gets, and making new servers."""

import json
import re

import pytest

from saarthi_mcp.protocol.table import path_of
from tests.support.world import mock, refused, text_of

OBJECT = {"type": "object"}


def tool(name, description=""):
    return {"name": name, "description": description, "inputSchema": OBJECT}


def test_the_context_is_ready_for_a_model_and_each_name_can_be_called(world):
    awkward = [tool("a.b"), tool("a_b"), tool("x" * 70)]
    entry = mock(options={"many": 1, "tools": awkward}, instructions="Mind the quota.", disabledTools=["t0"])
    world.configure({"mode": "full", "serverCreation": False}, **{"my/server": entry})
    editor = world.editor()
    editor.server("my/server")
    context = editor.rpc("agentContext")
    assert all(part in context["instructions"] for part in ("Use the mock with care.", "Mind the quota."))
    assert len({each["name"] for each in context["tools"]}) == 3
    for each in context["tools"]:
        assert re.fullmatch(r"mcp__[\w-]{1,59}", each["name"])
        assert each["description"].startswith("[my/server]")
        assert text_of(editor.rpc("callTool", qualifiedName=each["name"], arguments={"n": 1})) == '{"n": 1}'
    assert editor.servers()["my/server"]["tokens"] == sum(each["tokens"] for each in editor.tools().values()) > 0
    editor.rpc("updateSettings", set={"enabled": False, "serverCreation": True})
    assert editor.rpc("agentContext") == {"instructions": "", "tools": []}


def test_search_splits_names_stems_words_and_reads_languages_without_spaces(world):
    tools = [
        tool("listOpenInvoices"),
        tool("send_mail", "Delivers messages."),
        tool("forecast", "查询城市天气预报"),
        tool("drop_table"),
    ]
    world.configure(
        office=mock(options={"many": 30, "tools": tools}, disabledTools=["drop_table"]),
        calendar=mock(options={"many": 1}),
    )
    editor = world.editor()
    editor.tools()

    def best(query):
        return [(each["server"], each["name"]) for each in editor.rpc("searchTools", query=query, limit=1)["tools"]]

    assert best("which invoice is open?") == best("invo") == [("office", "listOpenInvoices")]
    assert best("delivering a message") == [("office", "send_mail")]
    assert best("明天的天气") == [("office", "forecast")]
    assert best("calendar") == [("calendar", "t0")]
    assert best("drop_table") == []
    assert [each["name"] for each in editor.rpc("searchTools", query="mail")["tools"]] == ["send_mail"]


def test_registering_a_server_is_asked_about_even_in_full_mode(world):
    world.configure({"mode": "full"})
    editor, answers = world.editor(), [False, True, True]
    editor.handlers["saarthi/approve"] = lambda _: {"allow": answers.pop(0), "remember": "forever"}
    assert "create_server" in text_of(editor.rpc("callTool", qualifiedName="mcp__saarthi__server_instructions"))
    with refused("denied"):
        editor.call("saarthi", "register_server", {"name": "a", **mock()}, origin="agent")
    with refused("invalidArguments", "permission"):
        editor.call("saarthi", "register_server", {"name": "a", **mock(permission="allow")}, origin="agent")
    assert editor.servers() == {}
    assert "It is ready" in text_of(editor.call("saarthi", "register_server", {"name": "a", **mock()}, origin="agent"))
    assert "secret set KEY" in text_of(
        editor.call("saarthi", "create_server", {"name": "b", "secrets": ["KEY"]}, origin="agent")
    )
    editor.rpc("updateSettings", set={"serverCreation": False})
    assert not any(name in json.dumps(editor.rpc("agentContext")) for name in ("mcp__saarthi", "server_instructions"))
    with refused("unknownServer"):
        editor.call("saarthi", "server_instructions")


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_a_scaffolded_server_starts_and_restarts_when_saved(world, language):
    world.env["HOME"] = str(world.home.home())
    editor = world.editor()
    made = editor.begin(
        "saarthi/newServer",
        {"name": "hello", "scope": "project", "language": language, "secrets": {"API_KEY": "s3cret-value"}},
    )
    source = path_of(made[1].result(240)["uri"])
    assert text_of(editor.call("hello", "greet", {"name": "Ada"})) == "Hello, Ada!"
    assert editor.rpc("testServer", server="hello")["advice"] == []
    assert not any(part in world.project_file.read_text() for part in ("s3cret-value", str(world.project)))
    pid = editor.server("hello")["pid"]
    world.write(source, source.read_text().replace("Hello", "Namaste"))
    editor.server("hello", unless_pid=pid)
    assert text_of(editor.call("hello", "greet", {"name": "Ada"})) == "Namaste, Ada!"


def test_new_reads_secrets_and_overwrites_nothing(world):
    assert (
        "1 listed" in world.cli("new", "hello", "--dir", "mine", "--secret", "API_KEY", stdin="s3cret-value\n").stdout
    )
    assert world.cli_json("secret", "list") == {"secrets": ["API_KEY"]}
    assert "not empty" in world.cli("new", "again", "--dir", "mine", status=1).stderr
    assert "letters" in world.cli("new", "../escape", status=1).stderr
    assert (world.project / "mine/server.py").exists()


def test_saarthis_own_tools_are_in_the_history_without_the_secrets_that_they_carry(world):
    editor, answers, key = world.editor(), [False, True], "sk-live-4f9c2b7e1a8d6035"
    editor.handlers["saarthi/approve"] = lambda _: {"allow": answers.pop(0)}
    editor.call("saarthi", "server_instructions", origin="agent")
    with refused("invalidArguments"):
        editor.call("saarthi", "register_server", {"args": f"--token {key}"}, origin="agent")
    with refused("denied"):
        editor.call("saarthi", "register_server", {"name": "a", "command": f"server --api-key {key}"}, origin="agent")
    editor.call("saarthi", "register_server", {"name": "a", **mock()}, origin="agent")
    calls = editor.rpc("history")["calls"][::-1]
    assert [(each["tool"], each["decision"], each["outcome"]) for each in calls] == [
        ("server_instructions", "allowed", "ok"),
        ("register_server", "none", "invalidArguments"),
        ("register_server", "refused", "denied"),
        ("register_server", "approved", "ok"),
    ]
    assert all(each["own"] for each in calls)
    assert calls[2]["arguments"] == {"name": "a", "command": "***"}
    assert key.encode() not in world.stored_bytes()


def test_an_approval_registers_nothing_once_server_creation_is_switched_off(world):
    editor = world.editor()
    _, reply = editor.begin_call("saarthi", "register_server", {"name": "a", **mock()}, origin="agent")
    question = editor.received("saarthi/approve")
    editor.rpc("updateSettings", set={"serverCreation": False})
    editor.respond(question, {"allow": True})
    with refused("denied", "no longer let agents add servers"):
        reply.result(30)
    assert editor.servers() == {}


def test_describing_a_tool_starts_its_server_unless_the_tool_is_denied(world):
    world.configure(a=mock(lazy=True, disabledTools=["big"]))
    editor = world.editor()
    assert editor.rpc("describeTool", server="a", tool="big") == {}
    assert editor.servers()["a"]["state"] == "idle"
    assert editor.rpc("describeTool", server="a", tool="echo")["tool"]["qualifiedName"] == "mcp__a__echo"
    assert editor.rpc("describeTool", server="a", tool="nothing") == {}
