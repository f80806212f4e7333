"""The backend's part in sending what the user entered."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.world import mock, refused, text_of

SECRET = "k-0d5e81c7a94b36f2"
FIELDS = {"note": {"type": ["string", "null"]}, "count": {"type": "integer"}}
TOOLS = {"tools": [{"name": "save", "inputSchema": {"type": "object", "properties": FIELDS}}]}


def last_call(editor):
    return editor.rpc("history", limit=1)["calls"][0]


def test_the_history_says_which_values_it_does_not_have(world):
    world.configure(a=mock(env={"API_TOKEN": SECRET}))
    editor = world.editor()
    editor.call(
        "a", "echo", {"path": "p", "bold": "***", "edits": [{"old": "a", "new": f"b {SECRET}"}], "map": {SECRET: 1}}
    )
    assert last_call(editor)["inexact"] == [["edits", 0, "new"], ["map"]]

    editor.call("a", "echo", {"text": "x" * 17_000, "path": "p", "rows": list(range(5000))})
    call = last_call(editor)
    assert (call["arguments"]["path"], call["argumentsCut"], call["inexact"]) == ("p", True, [["text"], ["rows"]])

    editor.call("a", "echo", {"text": "x" * 15_000, "path": "p"})
    assert "inexact" not in last_call(editor)

    editor.call("a", "echo", {str(number): SECRET for number in range(20_000)})
    assert len(json.dumps(last_call(editor))) < 50_000

    editor.call("a", "echo", {"text": "known-only-later"})
    editor.rpc("setSecret", name="LATE", value="known-only-later")
    assert last_call(editor)["inexact"] == [["text"]]


def test_calls_that_an_earlier_release_recorded_are_not_taken_for_exact(world):
    world.configure(a=mock())
    editor = world.editor()
    editor.call("a", "echo")
    call = last_call(editor)
    earlier = [
        call | {"arguments": {"start": '{"te'}, "argumentsCut": True},
        call | {"arguments": {"a": ["x ***"], "b": 1}},
    ]
    with closing(sqlite3.connect(world.state / "history/calls-1.sqlite3")) as database, database:
        database.executemany("INSERT INTO calls (call) VALUES (?)", [(json.dumps(each),) for each in earlier])
    assert [each["inexact"] for each in editor.rpc("history", limit=2)["calls"]] == [[["a", 0]], [[]]]


def test_a_users_null_stands_where_the_tool_takes_it(world):
    defaults = {"note": "usual", "count": 1}
    world.configure({"mode": "full"}, a=mock(options=TOOLS, tools={"save": {"arguments": defaults}}))
    editor = world.editor()
    nulls = dict.fromkeys(defaults)
    assert editor.value("a", "save", nulls) == {"note": None, "count": 1}
    assert editor.value("a", "save", nulls, origin="agent") == defaults


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"note": "Dear ${name}"}, r"write \$\$\{name}"),
        ({"deep": [{"key": "${env:UNSET_HERE}"}]}, "Set that variable"),
        ({"note": "${secret:KEY}"}, "Set the secret KEY"),
        ({"count": "1"}, "not of type 'integer'"),
    ],
)
def test_defaults_that_would_stop_the_server_or_its_calls_are_not_saved(world, arguments, advice):
    world.configure(a=mock(options=TOOLS))
    editor, before = world.editor(), world.global_file.read_text()
    editor.tools("a")
    with refused("invalidArguments", advice):
        editor.rpc("setDefaultArguments", server="a", tool="save", arguments=arguments)
    assert world.global_file.read_text() == before


def test_saved_defaults_arrive_as_they_were_entered(world):
    world.configure(a=mock(options=TOOLS))
    editor = world.editor()
    entered = {"note": None, "count": 1234567890123456789, "deep": {"none": None, "empty": "", "text": "$${name}"}}
    editor.rpc("setDefaultArguments", server="a", tool="save", arguments=entered)
    assert editor.value("a", "save") == entered | {"deep": entered["deep"] | {"text": "${name}"}}
    editor.rpc("setDefaultArguments", server="a", tool="save", arguments={})
    assert editor.value("a", "save") == {}


def test_a_complete_answer_gets_no_defaults(world):
    world.configure(a=mock())
    editor = world.editor()
    editor.handlers["saarthi/elicit"] = lambda _: {"action": "accept", "content": {}, "complete": True}
    schema = {"type": "object", "properties": {"age": {"type": "integer", "default": 30}}}
    answer = editor.call("a", "elicit", {"message": "Who?", "requestedSchema": schema})
    assert json.loads(text_of(answer)) == {"action": "accept", "content": {}}
