"""Questions that a gateway's client cannot put, answered in an editor window or at a terminal."""

import json

import pytest

from tests.support.line_client import LineClient
from tests.support.terminal import Terminal
from tests.support.world import mock, posix_only, refused, text_of

FORM = {"message": "Which?", "requestedSchema": {"type": "object", "properties": {"colour": {"type": "string"}}}}
WAITS = "did not run: it waits for the user's approval"


@pytest.fixture(autouse=True)
def default_settings(world):
    world.configure(a=mock())


def gemini(world, *flags, **options):
    return LineClient(world, "--agent", "gemini", *flags, **options)


def window(world, folder=None, **options):
    editor = world.editor(folder and [folder], **options)
    editor.server("a")
    return editor


def other_project(world):
    (folder := world.root / "other").mkdir()
    return folder


def questions(editor):
    return editor.rpc("listQuestions")["questions"]


def approvals(editor):
    return [each for each in editor.inbox if each["method"] == "saarthi/approve"]


def assert_withdrawn(editor, request):
    editor.until(lambda: any(each.get("params") == {"id": request["id"]} for each in editor.inbox))


def listening_terminal(world):
    terminal = Terminal(world, "approve")
    terminal.read_until("Waiting for agents' questions")
    return terminal


def test_the_window_on_the_project_is_asked_and_the_call_is_kept_alive(world):
    elsewhere, editor, agent = window(world, other_project(world)), window(world), gemini(world)
    call = agent.begin("tools/call", name="a_work", arguments={"steps": 2, "pause": 0}, _meta={"progressToken": 7})
    asked = editor.received("saarthi/approve")
    assert (asked["params"]["agent"], asked["params"]["project"]) == ("Gemini CLI", str(world.project))
    waiting = agent.take(method="notifications/progress")["params"]
    assert "Waiting for the user" in waiting["message"]
    assert [each["awaited"] for each in elsewhere.until(lambda: questions(elsewhere))] == [True]

    editor.respond(asked, {"allow": True})
    assert text_of(agent.result(call)) == "done"
    progress = [waiting["progress"]]
    while progress[-1] != 1:
        progress.append(agent.take(method="notifications/progress")["params"]["progress"])
    assert progress == sorted(set(progress))
    assert approvals(elsewhere) == []
    assert questions(editor) == []


def test_with_no_window_on_the_project_any_is_asked_and_the_first_answer_wins(world):
    folder = other_project(world)
    first, second, agent = window(world, folder), window(world, folder), gemini(world)
    call = agent.begin_call("a_echo")
    asked, also_asked = first.received("saarthi/approve"), second.received("saarthi/approve")
    first.respond(asked, {"allow": False, "reason": "not now"})
    assert text_of(agent.result(call)) == 'The user refused "echo" of "a": not now'
    assert_withdrawn(second, also_asked)
    with refused("conflict", "answered elsewhere"):
        second.rpc("answerQuestion", id=also_asked["params"]["id"], answer={"allow": True})


def test_a_late_yes_lets_that_agent_make_that_call_once(world):
    agent = gemini(world)
    for _ in range(2):
        assert WAITS in agent.said("a_echo", n=1)
    agent.close()
    assert "Gemini CLI  a       echo  stopped waiting" in world.cli("approve", "--list").stdout
    assert world.cli_json("history")["calls"][0]["decision"] == "unanswered"

    editor = window(world, inbox=False)
    [question] = questions(editor)
    assert "has not run" in editor.rpc("answerQuestion", id=question["id"], answer={"allow": True})["notice"]
    agent = gemini(world)
    assert WAITS in LineClient(world, "--agent", "opencode").said("a_echo", n=1)
    assert WAITS in gemini(world, cwd=other_project(world)).said("a_echo", n=1)
    assert WAITS in agent.said("a_echo", n=2)
    assert agent.value("a_echo", n=1) == {"n": 1}
    assert WAITS in agent.said("a_echo", n=1)


def test_a_late_yes_does_not_cover_a_changed_server_or_outlast_its_time(world):
    editor, agent = window(world, inbox=False), gemini(world)
    for n in (1, 2):
        agent.said("a_echo", n=n)
        editor.rpc("answerQuestion", id=questions(editor)[0]["id"], answer={"allow": True})
    stored = json.loads((world.state / "inbox.json").read_text())
    stored["questions"][0]["expires"] -= 601
    world.write(world.state / "inbox.json", stored)
    assert WAITS in agent.said("a_echo", n=1)
    world.configure(a=mock("another"))
    assert WAITS in gemini(world).said("a_echo", n=2)


def test_after_its_time_the_question_stays_on_screen_and_always_takes_effect_without_the_agent(world):
    editor, agent = window(world, other_project(world)), gemini(world, "--ask-timeout", "2")
    assert WAITS in agent.said("a_echo", n=1)
    agent.close()
    editor.respond(editor.received("saarthi/approve"), {"allow": True, "remember": "project", "enableAuto": True})
    assert "Tell it to try again" in editor.received("window/showMessage")["params"]["message"]
    assert gemini(world).value("a_echo", n=2) == {"n": 2}
    assert editor.tools("a")["echo"]["permission"] == "ask"


@pytest.mark.parametrize("scope", ["session", "forever"])
def test_calls_that_wait_follow_the_answer(world, scope):
    editor, agent = window(world), gemini(world)
    calls = [agent.begin_call("a_echo", n=n) for n in range(3)]
    editor.received("saarthi/approve", 3)
    first, *others = approvals(editor)
    editor.respond(first, {"allow": True, "remember": scope, "enableAuto": True})
    assert [json.loads(text_of(agent.result(call)))["n"] for call in calls] == [0, 1, 2]
    for each in others:
        assert_withdrawn(editor, each)
    assert agent.value("a_echo", n=3) == {"n": 3}
    assert len(approvals(editor)) == 3


def test_a_cancelled_call_is_withdrawn_and_one_whose_gateway_was_killed_is_not_said_to_run(world):
    editor, agent = window(world), gemini(world)
    call = agent.begin_call("a_echo", n=1)
    asked = editor.received("saarthi/approve")
    agent.send(method="notifications/cancelled", params={"requestId": call})
    assert_withdrawn(editor, asked)
    assert questions(editor) == []

    agent.begin_call("a_echo", n=2)
    asked = editor.received("saarthi/approve", 2)
    agent.process.kill()
    agent.process.wait()
    editor.respond(asked, {"allow": True})
    assert "has not run" in editor.received("window/showMessage")["params"]["message"]


@pytest.mark.parametrize("ending", ["error", "killed"])
def test_a_window_that_cannot_answer_is_not_waited_for(world, ending):
    editor, agent = window(world), gemini(world)
    call = agent.begin_call("a_echo")
    asked = editor.received("saarthi/approve")
    if ending == "killed":
        editor.process.kill()
    else:
        editor.send({"id": asked["id"], "error": {"code": -32601, "message": "No such method"}})
    assert WAITS in text_of(agent.result(call))
    assert len(world.cli_json("approve", "--list")["questions"]) == 1


def test_a_servers_question_takes_the_same_way_and_is_cancelled_with_nobody_there(world):
    world.configure({"mode": "full"}, a=mock())
    agent = gemini(world)
    answer, note = agent.request("tools/call", name="a_elicit", arguments=FORM)["content"]
    assert json.loads(answer["text"]) == {"action": "cancel"}
    assert "got no answer" in note["text"]

    editor = window(world)
    assert questions(editor) == []
    editor.handlers["saarthi/elicit"] = lambda _: {"action": "accept", "content": {"colour": "vermilion"}}
    assert agent.value("a_elicit", **FORM)["content"] == {"colour": "vermilion"}
    assert editor.received("saarthi/elicit")["params"]["agent"] == "Gemini CLI"
    assert b"vermilion" not in world.stored_bytes()


def test_the_inbox_holds_no_secret_and_says_when_it_is_full_or_damaged(world):
    world.cli("secret", "set", "KEY", stdin="correct-horse-battery")
    agent = gemini(world)
    assert WAITS in agent.said("a_echo", text="correct-horse-battery")
    assert WAITS in agent.said("saarthi_register_server", name="b", command="b", args=["correct-horse-battery"])
    assert b"correct-horse-battery" not in world.stored_bytes()
    assert "at most 100 questions and 8 MB" in agent.said("a_echo", text="x" * 9_000_000)

    world.write(world.state / "inbox.json", "{")
    assert "inbox.json is damaged" in agent.said("a_echo")
    assert "inbox.json is damaged" in world.cli("approve", "--list", status=1).stderr


def test_a_shell_without_a_terminal_cannot_answer(world):
    gemini(world).said("a_echo")
    assert "this is not a terminal" in world.cli("approve", stdin="y\n", status=1).stderr
    assert len(world.cli_json("approve", "--list")["questions"]) == 1


@posix_only
def test_an_agents_own_terminal_cannot_answer(world):
    world.env["GEMINI_CLI"] = "1"
    assert Terminal(world, "approve").read_until("this shell belongs to an agent")


@posix_only
def test_a_terminal_refuses_with_a_reason_and_its_always_takes_effect(world):
    world.configure(a=mock(alwaysAllow=["where"]))
    terminal, agent = listening_terminal(world), gemini(world)
    call = agent.begin_call("a_echo", text="one\ntwo\x1b[2J")
    shown = terminal.answer("Allow echo? [y/n/s/p/a/l]", "n")
    assert f"Gemini CLI, in {world.project}" in shown
    assert "text:\n      | one\n      | two\\x1b[2J\n" in shown
    assert "a  Always allow (turns on auto-approval)" in shown
    assert "turns on auto-approval, also for where of a." in shown
    terminal.answer("Reason", "too long")
    assert text_of(agent.result(call)).endswith(": too long")

    call = agent.begin_call("a_echo", n=1)
    terminal.answer("Allow echo?", "a")
    assert text_of(agent.result(call)) == '{"n": 1}'
    assert agent.value("a_echo", n=2) == {"n": 2}


@posix_only
def test_typing_meant_for_a_withdrawn_question_does_not_answer_the_next(world):
    terminal, editor, agent = listening_terminal(world), window(world), gemini(world)
    call = agent.begin_call("a_echo")
    terminal.read_until("Allow echo?")
    terminal.type("y")
    editor.respond(editor.received("saarthi/approve"), {"allow": False})
    terminal.read_until("needs no answer here any more")
    agent.result(call)

    call = agent.begin_call("a_where")
    terminal.answer("Allow where?", "")
    terminal.answer("Allow where?", "y")
    assert "pid" in text_of(agent.result(call))
    assert_withdrawn(editor, editor.received("saarthi/approve", 2))


def test_a_new_allow_sets_off_a_waiting_call_unless_its_agent_may_have_stopped_it(world):
    editor, silent, other = window(world), gemini(world), LineClient(world)
    stopped, waiting = silent.begin_call("a_echo"), other.begin_call("a_echo")
    editor.received("saarthi/approve", 2)
    world.configure({"mode": "full"}, a=mock())
    assert text_of(other.result(waiting)) == "{}"
    assert silent.said("a_echo", n=1) == '{"n": 1}'
    [asked] = [each for each in approvals(editor) if "caution" in each["params"]]
    editor.respond(asked, {"allow": False})
    assert "The user refused" in text_of(silent.result(stopped))


def test_a_question_that_no_call_waits_for_goes_once_a_rule_decides_it(world):
    editor, agent = window(world, inbox=False), gemini(world)
    for tool in ("echo", "where", "roots"):
        agent.said(f"a_{tool}")
    denied = questions(editor)[0]
    world.configure({"mode": "auto"}, a=mock(disabledTools=["echo"], alwaysAllow=["where"]))
    with refused("conflict", "settled by a rule"):
        editor.rpc("answerQuestion", id=denied["id"], answer={"allow": True})
    assert [each["approval"]["tool"] for each in questions(editor)] == ["roots"]


def test_late_answers_are_used_up_though_a_rule_allows_the_call_by_then(world):
    editor, agent = window(world, inbox=False), gemini(world)
    for n, answer in enumerate([{"allow": False}, {"allow": True, "remember": "forever", "enableAuto": True}]):
        agent.said("a_echo", n=n)
        editor.rpc("answerQuestion", id=questions(editor)[0]["id"], answer=answer)
    agent = gemini(world)
    assert "The user refused" in agent.said("a_echo", n=0)
    assert agent.value("a_echo", n=1) == {"n": 1}
    editor.rpc("revokeApproval", id=editor.rpc("listApprovals")["approvals"][0]["id"])
    assert WAITS in gemini(world).said("a_echo", n=1)


@pytest.mark.parametrize(
    ("method", "params"),
    [("updateServer", {"set": {"permission": "ask"}}), ("updateTool", {"tool": "echo", "alwaysAllow": False})],
)
def test_going_back_to_asking_ends_another_agents_session_answer(world, method, params):
    editor, agent = window(world), gemini(world)
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True, "remember": "session", "enableAuto": True}
    assert agent.said("a_echo") == "{}"
    editor.handlers["saarthi/approve"] = lambda _: {"allow": False}
    assert agent.said("a_echo") == "{}"
    assert "asked about" in editor.rpc(method, server="a", **params)["outcome"]["text"]
    # The gateway hears of it from the files, a moment later.
    assert any("The user refused" in agent.said("a_echo") for _ in range(20_000))


def test_asking_for_all_tools_names_and_ends_another_projects_answer(world):
    editor, elsewhere = window(world), window(world, other_project(world))
    elsewhere.handlers["saarthi/approve"] = lambda _: {"allow": True, "remember": "project", "enableAuto": True}
    elsewhere.call("a", "echo", origin="agent")
    outcome = editor.rpc("updateServer", server="a", set={"permission": "ask"})["outcome"]
    assert "In another project, your remembered answer still allows echo" in outcome["text"]
    assert not editor.request(outcome["steps"][0]["method"], outcome["steps"][0]["params"])["outcome"]["outranked"]
    assert editor.rpc("listApprovals")["approvals"] == []


@posix_only
def test_a_terminal_asks_for_a_servers_field_until_it_fits(world):
    world.configure({"mode": "full"}, a=mock())
    fields = {
        "count": {"type": "integer"},
        "sure": {"type": "boolean"},
        "pets": {"type": "array", "items": {"anyOf": [{"const": "c", "title": "Cat"}, {"const": "d", "title": "Dog"}]}},
    }
    terminal, agent = listening_terminal(world), gemini(world)
    schema = {"type": "object", "properties": fields, "required": ["count"]}
    call = agent.begin_call("a_elicit", message="Which?", requestedSchema=schema)
    terminal.answer("Answer?", "y")
    for typed in ("", "abc", "2"):
        terminal.answer("count (integer; required):", typed)
    terminal.answer("sure (y/n):", "no")
    terminal.answer("c = Cat/d = Dog", "c, d")
    assert json.loads(text_of(agent.result(call)))["content"] == {"count": 2, "sure": False, "pets": ["c", "d"]}
