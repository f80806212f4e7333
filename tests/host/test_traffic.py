"""Each request with its answer, for the traffic page."""

import json

import pytest

from saarthi_mcp.limits import TRAFFIC_ROWS
from tests.servers.http_mock import HttpMock
from tests.support.world import mock, refused

SECRET = 'pa"ss\\wörd-9f8e7dAbc'
PASTED_TOKEN = "ghp_" + "a1B2" * 9


def rows(editor):
    sent = (each["params"]["rows"] for each in list(editor.inbox) if each["method"] == "saarthi/didSeeTraffic")
    return {row["number"]: row for burst in sent for row in burst}.values()


def row(editor, **fields):
    return editor.until(lambda: next((each for each in rows(editor) if fields.items() <= each.items()), None))


def following(world, **servers):
    world.configure(**servers)
    editor = world.editor()
    editor.begin("saarthi/followTraffic")
    editor.received("saarthi/didSeeTraffic")
    return editor


@pytest.mark.parametrize("way", ["own", "shared", "http"])
def test_requests_are_paired_with_answers_in_both_directions(world, way):
    entry = {"url": world.enter_context(HttpMock()).url} if way == "http" else mock(shared=way == "shared")
    editor = following(world, a=entry)
    editor.handlers["saarthi/elicit"] = lambda _: {"action": "decline"}
    editor.call("a", "elicit", {"message": "Well?", "requestedSchema": {"type": "object"}})
    call = row(editor, subject="elicit", outcome="ok", direction="sent", server="a")
    assert json.loads(call["message"])["id"] == json.loads(call["answer"])["id"]
    question = row(editor, method="elicitation/create", outcome="ok", direction="received")
    assert json.loads(question["answer"])["result"] == {"action": "decline"}
    assert call["seconds"] > question["seconds"] > 0


def test_each_way_to_end_is_told_apart(world):
    editor = following(world, a=mock())
    editor.call("a", "raw", {"json": '{"content": [], "isError": true}'})
    with refused("serverError"):
        editor.call("a", "fail", {"message": "No."})
    number, _ = editor.begin_call("a", "hang")
    assert "answer" not in row(editor, subject="hang", outcome="waiting")
    editor.notify("$/cancelRequest", {"id": number})
    row(editor, subject="hang", outcome="cancelled")
    with refused("unavailable"):
        editor.call("a", "crash")
    assert "asked to crash" in row(editor, subject="crash", outcome="unanswered")["fault"]
    assert {each["subject"]: each["outcome"] for each in rows(editor) if each["method"] == "tools/call"} == {
        "raw": "toolError",
        "fail": "error",
        "hang": "cancelled",
        "crash": "unanswered",
    }


def test_an_http_fault_is_its_requests_outcome(world):
    remote = world.enter_context(HttpMock())
    remote.intercept = lambda request: request.tool == "echo" and request.reply(500, "The database is down.")
    editor = following(world, a={"url": remote.url})
    with refused("serverError"):
        editor.call("a", "echo")
    assert "The database is down" in row(editor, subject="echo", outcome="unanswered")["fault"]


def test_secrets_are_masked_and_long_messages_are_cut(world):
    editor = following(world, a=mock(env={"API_TOKEN": SECRET}))
    editor.call("a", "where", {"env": ["API_TOKEN"]})
    editor.call("a", "echo", {"token": f"Keys:\n{PASTED_TOKEN}", "text": SECRET * 20_000})
    assert "The whole message has" in row(editor, subject="echo", outcome="ok")["message"]
    assert "***" in row(editor, subject="where", outcome="ok")["answer"]
    shown = json.dumps(list(rows(editor)))
    assert SECRET[-8:] not in shown
    assert PASTED_TOKEN not in shown


def test_the_extension_sees_what_went_before_up_to_the_limit(world):
    world.configure(a=mock())
    editor = world.editor(editor={"uriScheme": "vscode", "storage": str(world.root)})
    editor.call("a", "work", {"steps": TRAFFIC_ROWS + 50, "pause": 0})
    number, _ = editor.begin("saarthi/followTraffic")
    first = editor.received("saarthi/didSeeTraffic")["params"]["rows"]
    assert len(first) == TRAFFIC_ROWS
    assert [each["outcome"] for each in first if each["subject"] == "work"] == ["ok"]
    editor.notify("$/cancelRequest", {"id": number})
    editor.rpc("clearTraffic")
    editor.inbox.clear()
    editor.begin("saarthi/followTraffic")
    assert all(each["subject"] != "work" for each in editor.received("saarthi/didSeeTraffic")["params"]["rows"])
