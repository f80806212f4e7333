"""Calls that take turns: by `concurrency`, and so that an older server's question finds its caller."""

import pytest

from tests.support.world import mock, posix_only, refused, text_of

shared_or_not = pytest.mark.parametrize("shared", [False, True], ids=["own", "shared"])
CANCELLED = {"action": "cancel"}


def form(message):
    return {"message": message, "requestedSchema": {"type": "object", "properties": {"who": {"type": "string"}}}}


def begin_asking(editor, message="Who?", count=1):
    """Gives the call's reply, and its question, which keeps the call running until it is answered."""
    _, reply = editor.begin_call("a", "elicit", form(message))
    return reply, editor.received("saarthi/elicit", count)


def calls_so_far(editor):
    return [each["params"]["name"] for each in editor.value("a", "wait_for", {"method": "tools/call"})][:-1]


@shared_or_not
def test_calls_never_overlap_and_waiting_does_not_count_as_silence(world, shared):
    world.configure(a=mock(shared=shared, concurrency=1, timeout=2))
    editor = world.editor()
    editor.server("a")
    replies = [editor.begin_call("a", "work", {"steps": 4, "pause": 0.15}, workDoneToken=n)[1] for n in range(1, 6)]
    assert [text_of(each.result(60)) for each in replies] == ["done"] * 5
    progress = (each["params"] for each in editor.inbox if each["method"] == "$/progress")
    tokens = [each["token"] for each in progress if each["value"]["kind"] == "report"]
    assert tokens == sorted([1, 2, 3, 4, 5] * 4)


@shared_or_not
def test_a_call_in_line_is_checked_again_and_can_be_cancelled(world, shared):
    world.configure(a=mock(shared=shared, concurrency=1))
    editor = world.editor()
    first, question = begin_asking(editor)
    _, denied = editor.begin_call("a", "echo")
    cancelled, _ = editor.begin_call("a", "big", {"size": 1})
    editor.rpc("updateServer", server="a", set={"disabledTools": ["echo"]})
    editor.notify("$/cancelRequest", {"id": cancelled})
    editor.respond(question, CANCELLED)
    first.result(60)
    with refused("denied"):
        denied.result(60)
    assert calls_so_far(editor) == ["elicit"]


@shared_or_not
def test_the_wait_for_a_turn_has_an_end(world, shared):
    world.configure(a=mock(shared=shared, concurrency=1, timeout=1))
    editor = world.editor()
    first, question = begin_asking(editor)
    with refused("timeout", "waited 10 s for its turn, and did not run"):
        editor.call("a", "echo")
    editor.respond(question, CANCELLED)
    first.result(60)
    assert calls_so_far(editor) == ["elicit"]


def test_an_older_servers_question_reaches_the_front_end_that_called(world):
    world.configure(a=mock(shared=True))
    editors = {name: world.editor() for name in ("ann", "bo", "cy")}
    for name, editor in editors.items():
        editor.server("a")
        editor.handlers["saarthi/elicit"] = lambda _, name=name: {"action": "accept", "content": {"who": name}}
    replies = [
        (name, each.begin_call("a", "elicit", form(name))[1]) for _ in range(10) for name, each in editors.items()
    ]
    for name, reply in replies:
        assert f'"who": "{name}"' in text_of(reply.result(60))


def test_an_open_question_holds_up_nobody_and_can_be_answered_later(world):
    world.configure(a=mock(shared=True))
    first, second = world.editor(), world.editor()
    left_open, question = begin_asking(first)
    reply, own = begin_asking(second, "Mine?")
    assert own["params"]["request"]["message"] == "Mine?"
    second.respond(own, CANCELLED)
    reply.result(60)
    _, working = second.begin_call("a", "work", {"steps": 2, "pause": 0.5}, workDoneToken="t")
    second.received("$/progress", 2)
    first.respond(question, CANCELLED)
    left_open.result(60)
    assert text_of(working.result(60)) == "done"
    assert first.rpc("history")["calls"][0]["outcome"] == "ok"


@posix_only
def test_a_front_end_that_dies_during_its_question_frees_the_server(world):
    world.configure(a=mock(shared=True))
    first, second = world.editor(), world.editor()
    begin_asking(first)
    first.process.kill()
    second.call("a", "wait_for", {"method": "tools/call"})
    reply, question = begin_asking(second, "Mine?")
    assert question["params"]["request"]["message"] == "Mine?"
    second.respond(question, CANCELLED)
    reply.result(60)


def test_a_question_that_may_be_a_cancelled_calls_goes_to_nobody(world):
    world.configure(a=mock(shared=True))
    first, second = world.editor(), world.editor()
    number, _ = first.begin_call("a", "hang", workDoneToken="t")
    first.received("$/progress", 2)
    first.notify("$/cancelRequest", {"id": number})
    assert second.value("a", "elicit", form("Whose?")) == CANCELLED
    assert "not certain for whose call" in second.rpc("serverLog", server="a")["text"]
