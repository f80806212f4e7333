"""Calls that a server runs as tasks, in both designs."""

import json

import pytest

from saarthi_mcp.messages.tasks import runs_as_task
from tests.servers.http_mock import HttpMock
from tests.servers.task_server import TaskServer
from tests.support.talking import NEWER, OLDER, task_server
from tests.support.third_party import node_script
from tests.support.world import refused, text_of

both_designs = pytest.mark.parametrize("version", [OLDER, NEWER])
BLUE = {"action": "accept", "content": {"colour": "blue"}}


def statuses(editor):
    return [each["params"]["value"].get("message") for each in editor.inbox if each["method"] == "$/progress"][1:-1]


def seen(editor, method):
    return editor.value("a", "wait_for", {"method": method})


@both_designs
def test_status_shows_as_progress(world, version):
    world.configure(a=task_server(version))
    editor = world.editor()
    assert text_of(editor.call("a", "job", {"polls": 2}, workDoneToken="t")) == "done"
    assert list(dict.fromkeys(statuses(editor))) == ["Step 0", "Step 1", "Step 2"]
    assert [each["outcome"] for each in editor.rpc("history")["calls"]] == ["ok"]


@pytest.mark.parametrize("shared", [False, True])
def test_a_tasks_own_progress_comes_after_its_request_was_answered(world, shared):
    world.configure(a=task_server(OLDER, shared=shared))
    editor = world.editor()
    editor.call("a", "job", {"polls": 3, "style": "reports"}, workDoneToken="t")
    shares = [each["params"]["value"].get("percentage") for each in editor.inbox if each["method"] == "$/progress"]
    assert {10, 20, 30} <= set(shares)


def test_a_task_that_comes_in_meta_is_no_empty_success(world):
    world.configure(a=task_server(OLDER))
    assert world.cli("call", "a", "job", "style=meta").stdout == "done\n"
    assert "The disk is full" in world.cli("call", "a", "job", "style=meta", "end=failed", status=1).stderr


def test_a_task_outlasts_the_time_limit_and_its_cap(world):
    world.configure(old=task_server(OLDER, timeout=2), new=task_server(NEWER, timeout=2))
    editor = world.editor()
    calls = [editor.begin_call(server, "job", {"polls": 7, "interval": 3000})[1] for server in ("old", "new")]
    assert [text_of(each.result(60)) for each in calls] == ["done", "done"]


@both_designs
@pytest.mark.parametrize("shared", [False, True])
def test_a_question_is_put_once(world, version, shared):
    world.configure(a=task_server(version, shared=shared))
    editor = world.editor()
    _, call = editor.begin_call("a", "job", {"asks": True})
    question = editor.received("saarthi/elicit")
    editor.call("a", "wait_for", {"method": "tasks/get", "count": 6})
    editor.respond(question, BLUE)
    assert json.loads(text_of(call.result(30))) == BLUE
    assert sum(each["method"] == "saarthi/elicit" for each in editor.inbox) == 1


@both_designs
def test_cancelling_the_call_cancels_the_task(world, version):
    world.configure(a=task_server(version))
    editor = world.editor()
    number, _ = editor.begin_call("a", "job", {"end": "never"})
    seen(editor, "tasks/get")
    editor.notify("$/cancelRequest", {"id": number})
    assert [each["params"]["taskId"] for each in seen(editor, "tasks/cancel")] == ["job-1"]


@both_designs
@pytest.mark.parametrize(
    ("end", "cause"), [("failed", "The disk is full"), ("cancelled", "task was cancelled"), ("lost", "no longer knows")]
)
def test_a_task_without_a_result_says_why_and_is_not_run_again(world, version, end, cause):
    world.configure(a=task_server(version))
    editor = world.editor()
    with refused("serverError", cause):
        editor.call("a", "job", {"end": end})
    assert [each["params"]["name"] for each in seen(editor, "tools/call")] == ["job", "wait_for"]


def test_a_shared_servers_task_keeps_nobody_waiting_and_asks_its_own_caller(world):
    world.configure(a=task_server(OLDER, shared=True))
    owner, other = world.editor(), world.editor()
    _, call = owner.begin_call("a", "job", {"asks": True, "polls": 3, "interval": 300})
    seen(owner, "tasks/get")
    _, waiting = other.begin_call("a", "wait_for", {"method": "tasks/result"})
    owner.respond(owner.received("saarthi/elicit"), BLUE)
    assert json.loads(text_of(call.result(30))) == BLUE
    assert len(json.loads(text_of(waiting.result(30)))) == 1
    assert all(each["method"] != "saarthi/elicit" for each in other.inbox)


@both_designs
def test_the_broker_cancels_the_task_of_a_front_end_that_died(world, version):
    world.configure(a=task_server(version, shared=True))
    owner, other = world.editor(), world.editor()
    other.call("a", "echo")
    owner.begin_call("a", "job", {"end": "never"})
    seen(owner, "tasks/get")
    owner.process.kill()
    assert [each["params"]["taskId"] for each in seen(other, "tasks/cancel")] == ["job-1"]


def test_over_http_a_poll_names_its_task_and_survives_a_passing_fault(world):
    remote, server, faults = world.enter_context(HttpMock()), TaskServer(NEWER), [503]

    def answer(request):
        if b"tasks/get" in request.body and faults:
            return request.reply(faults.pop())
        server.handle(json.loads(request.body), lambda line: request.reply(200, line))
        return True

    remote.intercept = answer
    world.configure(a={"url": remote.url})
    assert world.cli("call", "a", "job").stdout == "done\n"
    assert {each.headers["mcp-name"] for each in remote.requests if b"tasks/get" in each.body} == {"job-1"}
    assert len(server.jobs) == 1


def test_the_everything_servers_research_completes_after_its_question(world):
    world.configure(a={"command": "node", "args": [node_script("server-everything")]})
    editor = world.editor()
    editor.handlers["saarthi/elicit"] = lambda _: {"action": "accept", "content": {"interpretation": "snake"}}
    result = editor.call("a", "simulate-research-query", {"topic": "python", "ambiguous": True}, workDoneToken="t")
    assert text_of(result).startswith("# Research Report: python (snake)")
    assert any(each.endswith("...") for each in statuses(editor))


@pytest.mark.parametrize(
    ("support", "meta", "declared", "is_task"),
    [
        ("required", {"_fastmcp": {}}, False, True),
        ("optional", {}, True, True),
        ("optional", {}, False, False),
        ("optional", {"_fastmcp": {}}, True, False),
        ("forbidden", {}, True, False),
    ],
)
def test_which_tools_are_asked_for_a_task(support, meta, declared, is_task):
    capabilities = {"tasks": {"requests": {"tools": {"call": {}}}}} if declared else {}
    assert runs_as_task({"execution": {"taskSupport": support}, "_meta": meta}, capabilities) == is_task
