"""Timeouts, cancellation, discovery, results and limits, on each transport where it matters."""

import json

import pytest

from devtools.lsp_client import RpcError
from tests.servers.http_mock import HttpMock
from tests.support.world import mock, refused, text_of

OBJECT = {"type": "object"}


@pytest.fixture(params=["stdio", "streamable-http", "sse"])
def editor(request, world):
    """With the server "a" on each transport, and "quick" with a timeout of one second."""
    if request.param == "stdio":
        entry = mock()
    else:
        remote = world.enter_context(HttpMock())
        entry = {"type": request.param, "url": remote.sse_url if request.param == "sse" else remote.url}
    world.configure(a=entry, quick={**entry, "timeout": 1, "connectTimeout": 60})
    return world.editor()


def test_timing_out_and_cancelling_reach_the_server_and_harm_no_other_call(editor):
    _, bystander = editor.begin_call("a", "wait_for", {"method": "notifications/cancelled"})
    request_id, hanging = editor.begin_call("a", "hang", workDoneToken=1)
    editor.received("$/progress", 2)
    editor.notify("$/cancelRequest", {"id": request_id})
    with pytest.raises(RpcError) as caught:
        hanging.result(30)
    assert caught.value.code == -32800
    told = json.loads(text_of(bystander.result(30)))
    with refused("timeout", "no answer or progress for 1 s"):
        editor.call("quick", "hang")
    shared = editor.servers()["a"]["transport"] != "stdio"
    assert (
        len(editor.value("quick", "wait_for", {"method": "notifications/cancelled", "count": 1 + shared}))
        == len(told) + shared
    )
    assert editor.strays == []


def test_unreadable_and_oversized_replies_fail_only_their_call(editor):
    pid = editor.server("a").get("pid")
    assert len(text_of(editor.call("a", "big", {"size": 2_000_000}))) == 2_000_000
    assert "structuredContent" in editor.call("a", "deep", {"depth": 120})
    for depth in (130, 5000):
        with refused("tooLarge", "128 levels"):
            editor.call("a", "deep", {"depth": depth})
    with refused("serverError", "not a valid JSON-RPC result"):
        editor.call("a", "raw", {"json": "null"})
    with refused("serverError", "error -32000: out of paper"):
        editor.call("a", "fail", {"message": "out of paper"})
    with refused("invalidArguments", "surrogate"):
        editor.call("a", "echo", {"text": "\ud800"})
    with refused("tooLarge", "64 MB"):
        editor.call("a", "big", {"size": 64 * 1024 * 1024 + 1})
    assert editor.value("a", "echo", {"n": 1}) == {"n": 1}
    assert editor.server("a").get("pid") == pid


def test_elicitation_fills_in_defaults_and_stops_the_clock(editor):
    fields = {"name": {"type": "string"}, "age": {"type": "integer", "default": 30}}
    form = {"message": "Who?", "requestedSchema": {"type": "object", "properties": fields}, "x-extra": 1}
    _, asking = editor.begin_call("quick", "elicit", form)
    question = editor.received("saarthi/elicit")
    assert question["params"] == {"server": "quick", "request": form}
    editor.call("a", "work", {"steps": 3, "pause": 0.5})
    editor.respond(question, {"action": "accept", "content": {"name": "Ada"}})
    assert json.loads(text_of(asking.result(30))) == {"action": "accept", "content": {"name": "Ada", "age": 30}}

    link = {"mode": "url", "message": "Pay here", "url": "https://pay.example/1", "elicitationId": "1"}
    request_id, _ = editor.begin_call("a", "elicit", link)
    question = editor.received("saarthi/elicit", 2)
    assert question["params"]["request"] == link
    editor.notify("$/cancelRequest", {"id": request_id})
    assert editor.received("$/cancelRequest")["params"] == {"id": question["id"]}


def test_progress_extends_a_call_up_to_ten_timeouts(world):
    world.configure(a=mock(timeout=1))
    editor = world.editor()
    _, endless = editor.begin_call("a", "work", {"steps": 1000, "pause": 0.1})
    assert text_of(editor.call("a", "work", {"steps": 25, "pause": 0.1})) == "done"
    with refused("timeout", "10 times its timeout"):
        endless.result(60)


def test_pages_are_followed_until_they_end_or_stop_advancing(world):
    world.configure(
        a=mock(options={"many": 3, "page": 1}), b=mock(options={"many": 3, "page": 1, "repeat_cursor": True})
    )
    editor = world.editor()
    assert list(editor.tools("a")) == ["t0", "t1", "t2"]
    assert list(editor.tools("b")) == ["t0", "t1"]


def test_a_tool_added_later_can_be_called_at_once(editor):
    editor.call("a", "define", {"name": "later"})
    assert editor.value("a", "later", {"n": 1}) == {"n": 1}


def test_a_malformed_tool_is_set_aside_and_named(world):
    malformed = [{"name": "listy", "inputSchema": {"type": "array"}}, {"inputSchema": OBJECT}, 7]
    world.configure(a=mock(options={"many": 1, "tools": malformed, "no_resources": True}))
    editor = world.editor()
    assert list(editor.tools()) == ["t0"]
    assert '"listy" is set aside' in editor.problem(world.global_file, "invalid-tool")["message"]
    with refused("unknownTool", "does not describe an object"):
        editor.call("a", "listy")
    assert editor.rpc("listResources", wait=True) == {"resources": [], "resourceTemplates": []}
    assert editor.value("a", "t0") == {}


def test_more_tools_than_the_limit_are_refused_by_name(world):
    world.configure(a=mock(options={"many": 20_001}))
    assert "20,000 tools" in world.editor().server("a", "failed")["error"]["message"]


def test_arguments_are_checked_with_the_path_of_each_error_and_sent_unchanged(world):
    world.configure(a=mock())
    editor = world.editor()
    with refused("invalidArguments") as caught:
        editor.call("a", "typed", {"tags": ["x", 2]})
    assert "$.tags[1]: 2 is not of type 'string'" in caught.value.message
    assert "$: 'count' is a required property" in caught.value.message
    for arguments in ({"count": 1}, {"count": 1, "note": None}):
        assert editor.value("a", "typed", arguments) == arguments


def test_a_schema_that_cannot_be_used_never_blocks_the_call(world):
    remote = world.enter_context(HttpMock())
    parameters = {
        "fetching": {"$ref": f"{remote.origin}/schema.json"},
        "endless": {"$ref": "#/properties/x"},
        "nonsense": {"type": "text"},
        "lookahead": {"pattern": "^(?=b)"},
        "backtracking": {"pattern": "^(a+)+$"},
    }
    tools = [{"name": name, "inputSchema": {**OBJECT, "properties": {"x": each}}} for name, each in parameters.items()]
    world.configure(a=mock(options={"tools": tools}))
    editor, arguments = world.editor(), {"x": "a" * 60 + "!"}
    for name in list(parameters)[:-1]:
        assert editor.value("a", name, arguments) == arguments
    with refused("invalidArguments", "does not match"):
        editor.call("a", "backtracking", arguments)
    assert remote.requests == []


def test_resources_templates_prompts_and_completion(world):
    world.configure(a=mock())
    editor = world.editor()
    assert editor.rpc("listResources", wait=True) == {
        "resources": [{"uri": "mock://note", "name": "note", "x-extra": 1, "server": "a"}],
        "resourceTemplates": [{"uriTemplate": "mock://items/{id}", "name": "item", "server": "a", "variables": ["id"]}],
    }
    read = editor.rpc("readResource", server="a", uri="mock://items/{id}", variables={"id": "x/y"})
    assert read["contents"][0]["uri"] == "mock://items/x%2Fy"
    assert [each["name"] for each in editor.rpc("listPrompts", wait=True)["prompts"]] == ["greet"]
    assert (
        editor.rpc("getPrompt", server="a", prompt="greet", arguments={"who": "Ada"})["messages"][0]["content"]["text"]
        == "Hi Ada"
    )
    asked = {"ref": {"type": "ref/prompt", "name": "greet"}, "argument": {"name": "who", "value": "A"}}
    assert editor.rpc("complete", server="a", **asked)["completion"]["values"] == ["Ada"]
