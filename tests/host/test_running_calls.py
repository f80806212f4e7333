"""Progress, cancelling and questions, with an SDK server on each transport and in each protocol generation."""

import json
from itertools import product

import pytest

from devtools.lsp_client import PATIENCE_SECONDS, RpcError
from tests.support.talking import NEWER, OLDER, talking_server
from tests.support.world import World, refused, text_of

RED, BLUE = ({"action": "accept", "content": {"colour": colour}} for colour in ("red", "blue"))

pytestmark = pytest.mark.xdist_group("running-calls")


@pytest.fixture(scope="module", params=list(product(["stdio", "http"], [OLDER, NEWER])), ids="-".join)
def shared_editor(request, tmp_path_factory):
    """With the server "a", and "quick" and "clock" with a timeout of one second."""
    with talking_server(*request.param) as entry, World(tmp_path_factory.mktemp("talking").resolve()) as world:
        quick = {**entry, "timeout": 1, "connectTimeout": 60, "lazy": True}
        world.configure(a=entry, quick=quick, clock=quick)
        editor = world.editor()
        assert editor.server("a")["protocolVersion"] == request.param[1]
        yield editor


@pytest.fixture
def editor(shared_editor):
    yield shared_editor
    assert shared_editor.strays == []


class Job:
    """A call whose name is its argument and its progress token."""

    def __init__(self, editor, tool, name, server="a", **arguments):
        self.editor, self.name = editor, name
        self.id, self.reply = editor.begin_call(server, tool, {"job": name, **arguments}, workDoneToken=name)

    def progress(self):
        values = (each["value"] for each in sent(self.editor, "$/progress") if each["token"] == self.name)
        return [(each["kind"], each.get("percentage"), each.get("message")) for each in values]

    def await_progress(self):
        self.editor.until(lambda: self.progress()[1:])

    def question(self, number=0):
        def look():
            questions = (each for each in self.editor.inbox if each["method"] == "saarthi/elicit")
            return [each for each in questions if self.name in each["params"]["request"]["message"]][number:]

        return self.editor.until(look)[0]

    def cancel(self):
        self.editor.notify("$/cancelRequest", {"id": self.id})
        with pytest.raises(RpcError, match="cancelled"):
            self.text()

    def text(self):
        return text_of(self.reply.result(PATIENCE_SECONDS))


def sent(editor, method):
    return [each["params"] for each in editor.inbox if each["method"] == method]


def is_withdrawn(editor, question):
    return {"id": question["id"]} in sent(editor, "$/cancelRequest")


def test_each_call_hears_its_own_progress_while_it_runs(editor):
    jobs = [Job(editor, "work", name) for name in ("left", "right")]
    for job in jobs:
        job.await_progress()
    for job in reversed(jobs):
        editor.call("a", "release", {"job": job.name})
        assert job.text() == f"{job.name} is done"
    for job in jobs:
        assert job.progress() == [
            ("begin", None, None),
            ("report", 25, f"{job.name} has begun"),
            ("report", 75, f"{job.name} is nearly done"),
            ("end", None, None),
        ]


def test_cancelling_stops_the_servers_work_on_that_call_alone(editor):
    dropped, kept = Job(editor, "work", "dropped"), Job(editor, "work", "kept")
    dropped.await_progress()
    kept.await_progress()
    dropped.cancel()
    assert dropped.progress()[-1][0] == "end"
    assert editor.rpc("history", limit=1)["calls"][0]["outcome"] == "cancelled"
    assert text_of(editor.call("a", "await_cancellation", {"job": "dropped"})) == "dropped was cancelled"
    editor.call("a", "release", {"job": "kept"})
    assert kept.text() == "kept is done"


@pytest.mark.parametrize("action", ["decline", "cancel"])
def test_a_refusal_reaches_the_server_as_it_was_given(editor, action):
    job = Job(editor, "ask", action)
    editor.respond(job.question(), {"action": action})
    assert json.loads(job.text()) == [{"action": action}]


def test_a_form_and_a_link_follow_each_other_and_progress_goes_on(editor):
    job = Job(editor, "ask", "poster", link=True)
    assert list(job.question()["params"]["request"]["requestedSchema"]["properties"]) == ["colour"]
    editor.respond(job.question(), RED)
    assert job.question(1)["params"]["request"]["url"] == "https://talking.test/pay"
    editor.respond(job.question(1), {"action": "accept"})
    assert json.loads(job.text()) == [RED, {"action": "accept"}]
    assert ("report", 100, "poster is answered") in job.progress()


def test_each_answer_goes_to_its_call_and_cancelling_withdraws_only_that_calls_question(editor):
    door, wall, roof = jobs = [Job(editor, "ask", name) for name in ("door", "wall", "roof")]
    questions = {job: job.question() for job in jobs}
    wall.cancel()
    editor.until(lambda: is_withdrawn(editor, questions[wall]))
    # An answer can cross its withdrawal.
    for job, answer in ((wall, RED), (roof, BLUE), (door, RED)):
        editor.respond(questions[job], answer)
    assert [json.loads(job.text()) for job in (door, roof)] == [[RED], [BLUE]]


def test_a_timeout_stops_the_servers_work_but_never_runs_while_the_user_is_asked(editor):
    job = Job(editor, "ask", "slow", "quick")
    question = job.question()
    with refused("timeout"):
        editor.call("clock", "work", {"job": "endless"})
    assert text_of(editor.call("clock", "await_cancellation", {"job": "endless"})) == "endless was cancelled"
    editor.respond(question, RED)
    assert json.loads(job.text()) == [RED]


@pytest.mark.parametrize("version", [OLDER])
def test_a_process_that_ends_fails_its_calls_and_takes_its_question_back(world, version):
    world.configure(a=world.enter_context(talking_server("stdio", version)))
    editor = world.editor()
    job = Job(editor, "ask", "moot")
    question = job.question()
    with refused("unavailable", "exited with code 1"):
        editor.call("a", "crash")
    with refused("unavailable", "exited with code 1"):
        job.text()
    editor.until(lambda: is_withdrawn(editor, question))
