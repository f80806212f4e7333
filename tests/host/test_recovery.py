"""A fault that passes leaves nothing broken, and no call runs twice on the way."""

import json
import os
import shutil
import signal
import threading
import time

import psutil
import pytest

from tests.servers.http_mock import HttpMock
from tests.support.world import mock, posix_only, refused, text_of

ADDED = [{"name": "added", "inputSchema": {"type": "object"}}]


@pytest.fixture
def remote(world):
    made = world.enter_context(HttpMock(plain_json=True))
    world.configure(a={"url": made.url})
    return made


def names(editor):
    return [each["name"] for each in editor.rpc("listTools")["tools"]]


@pytest.mark.parametrize("used", [True, False])
def test_a_remote_server_that_was_away_for_long_stays_listed_and_comes_back(world, used):
    with HttpMock(plain_json=True) as first:
        world.configure(a={"url": first.url})
        editor = world.editor()
        editor.server("a")
    with refused("unavailable", "was refused(.|\n)*keeps trying"):
        editor.call("a", "echo")
    assert editor.servers()["a"]["state"] == "failed"
    assert "mcp__a__echo" in [each["name"] for each in editor.rpc("agentContext")["tools"]]
    world.enter_context(HttpMock(port=first.server_port))
    if not used:
        editor.server("a")
    assert editor.value("a", "echo") == {}


def test_a_local_server_that_failed_at_first_is_tried_again_on_use(world):
    script = world.project / "server.py"
    entry = mock()
    world.configure(a={**entry, "args": [str(script)]})
    editor = world.editor()
    editor.server("a", "failed")
    servers = os.path.dirname(entry["args"][1])
    world.write(script, f"import sys; sys.path.insert(0, {servers!r}); import stdio_mock")
    assert editor.value("a", "echo") == {}


@pytest.mark.parametrize("used", [True, False])
def test_a_folder_that_was_missing_is_noticed_once_it_is_there(world, used):
    world.configure(a=mock(cwd="mounted/later"))
    editor = world.editor()
    editor.server("a", "failed")
    (world.project / "mounted/later").mkdir(parents=True)
    if not used:
        editor.server("a")
    assert editor.value("a", "echo") == {}


@pytest.mark.parametrize("close_input", [False, True])
def test_a_server_that_runs_but_takes_no_calls_is_restarted(world, close_input):
    world.configure(a=mock(timeout=60 if close_input else 1))
    editor = world.editor()
    pid = editor.server("a")["pid"]
    with refused(*(("unavailable", "closed its input") if close_input else ("timeout",))):
        editor.call("a", "freeze", {"close_input": close_input})
    editor.server("a", unless_pid=pid)
    assert editor.value("a", "echo") == {}


def test_a_server_that_only_left_one_call_unanswered_keeps_running(world):
    world.configure(a=mock(timeout=1))
    editor = world.editor()
    pid = editor.server("a")["pid"]
    with refused("timeout"):
        editor.call("a", "hang")
    editor.call("a", "wait_for", {"method": "tools/list", "count": 2})
    assert editor.value("a", "where")["pid"] == pid


@posix_only
def test_time_asleep_does_not_count_against_a_call(world):
    world.configure(a=mock(timeout=2))
    editor = world.editor()
    processes = [psutil.Process(editor.process.pid), psutil.Process(editor.server("a")["pid"])]
    _, reply = editor.begin_call("a", "wait_for", {"method": "tools/call", "count": 2}, workDoneToken=1)
    editor.received("$/progress", 2)
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    # The sleep is what is being tested.
    time.sleep(5)
    for process in processes:
        process.send_signal(signal.SIGCONT)
    editor.call("a", "echo")
    assert len(json.loads(text_of(reply.result(30)))) == 2


def rpc_error(message, request_id=None):
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": -32000, "message": message}}


@pytest.mark.parametrize(
    "refusal",
    [
        (400, "Bad Request: No valid session ID provided", "text/plain"),
        (400, "", "text/plain"),
        (400, rpc_error("Bad Request: Server not initialized")),
        (410, {"error": "expired"}),
        (403, "Forbidden", "text/plain"),
    ],
)
def test_a_restarted_server_gets_a_new_session_however_it_refuses_the_old(world, remote, refusal):
    editor = world.editor()
    editor.rpc("listResources", wait=True)
    editor.rpc("listPrompts", wait=True)
    remote.unknown_session = refusal
    remote.sessions.clear()
    assert editor.value("a", "echo") == {}
    assert len(remote.behaviour.wait_for("tools/call")) == 1


def test_a_server_that_breaks_on_the_old_session_gets_a_new_one_but_not_the_call_again(world, remote):
    editor = world.editor()
    editor.rpc("listResources", wait=True)
    editor.rpc("listPrompts", wait=True)
    remote.unknown_session = (500, "KeyError", "text/plain")
    remote.sessions.clear()
    with refused("unavailable", "may have run.*KeyError"):
        editor.call("a", "echo", {"first": True})
    assert editor.value("a", "echo") == {}
    assert len(remote.behaviour.wait_for("tools/call")) == 1


@pytest.mark.parametrize("status", [200, 400, 404])
@pytest.mark.parametrize("code", [-32000, -32020])
def test_an_error_that_only_mentions_a_session_never_repeats_the_call(world, remote, status, code):
    def refuse(request):
        error = {"code": code, "message": "the training session is full"}
        return request.reply(status, {"jsonrpc": "2.0", "id": json.loads(request.body)["id"], "error": error})

    remote.intercept = lambda request: request.tool == "echo" and refuse(request)
    editor = world.editor()
    with refused("serverError", "the training session is full"):
        editor.call("a", "echo")
    assert editor.value("a", "where")
    assert [each.tool for each in remote.requests].count("echo") == 1
    assert len(remote.sessions) == 1


def test_a_plain_refusal_that_mentions_a_session_never_repeats_the_call(world, remote):
    def refuse(request):
        known = b'"ping"' not in request.body
        return (request.tool or not known) and request.reply(400, {"detail": "session is full" if known else "unknown"})

    remote.intercept = refuse
    with refused("serverError", "session is full"):
        world.editor().call("a", "echo")
    assert [each.tool for each in remote.requests].count("echo") == 1


def test_a_moment_of_server_errors_keeps_the_session(world, remote):
    editor = world.editor()
    editor.server("a")
    remote.intercept = lambda request: request.reply(500, "upstream hiccup", "text/plain")
    with refused("serverError", "upstream hiccup"):
        editor.call("a", "echo")
    del remote.intercept
    assert editor.value("a", "echo") == {}
    assert len(remote.sessions) == 1


def test_the_session_outlasts_a_network_that_is_away(world):
    # The mock stands for a proxy too, so its refusal says nothing about the server behind it.
    with HttpMock(plain_json=True) as first:
        world.env["HTTP_PROXY"] = first.origin
        world.configure(a={"url": "http://mcp.invalid/mcp"})
        editor = world.editor()
        editor.rpc("listResources", wait=True)
        editor.rpc("listPrompts", wait=True)
    with refused("unavailable", "the proxy"):
        editor.call("a", "echo")
    second = world.enter_context(HttpMock(port=first.server_port))
    second.sessions = set(first.sessions)
    assert editor.value("a", "echo") == {}
    assert second.sessions == first.sessions


def test_retry_after_holds_back_further_calls(world, remote):
    remote.intercept = lambda request: request.tool and request.reply(429, retry_after=60)
    editor = world.editor()
    with refused("serverError", "asks for a pause of 60 s"):
        editor.call("a", "echo")
    with refused("unavailable", "Nothing was sent"):
        editor.call("a", "echo")
    assert [each.tool for each in remote.requests].count("echo") == 1


def test_retry_after_is_waited_for_and_then_the_server_is_tried_again(world, remote):
    times = []
    remote.intercept = lambda request: (
        times.append(time.monotonic()) or (len(times) == 1 and request.reply(429, retry_after=7))
    )
    editor = world.editor()
    with refused("unavailable", "asks for a pause of 7 s"):
        editor.call("a", "echo")
    with refused("unavailable", "asks for a pause of 7 s"):
        editor.call("a", "echo")
    editor.server("a")
    assert times[1] - times[0] >= 7


def test_announcements_are_heard_again_however_often_their_stream_breaks(world, remote):
    faults, changed = ["cut", "cut", 503, 503], threading.Event()

    def stream(request):
        if faults and faults[0] == 503:
            return request.reply(faults.pop(0))
        request.begin(200, content_type="text/event-stream", transfer_encoding="chunked")
        if faults:
            return faults.pop(0) and request.cut()
        return changed.wait()

    remote.intercept = lambda request: request.command == "GET" and stream(request)
    world.callback(changed.set)
    editor = world.editor()
    editor.server("a")
    remote.behaviour.extra = ADDED
    editor.until(lambda: "added" in names(editor))


@pytest.mark.parametrize("ttl", [0, 1])
def test_a_list_is_fetched_again_when_its_time_is_up(world, ttl):
    world.configure(a=mock(options={"ttl": ttl}))
    editor = world.editor()
    editor.call("a", "configure", {"tools": ADDED})
    if ttl:
        assert editor.value("a", "added") == {}
    else:
        editor.call("a", "work", {"steps": 1, "pause": 1})
        assert "added" in editor.tools()


def test_a_list_with_a_time_is_followed_without_anyone_asking(world):
    world.configure(a=mock(options={"ttl": 3000}))
    editor = world.editor()
    count = editor.server("a")["toolCount"]
    editor.call("a", "configure", {"tools": ADDED})
    editor.server("a", toolCount=count + 1)


@pytest.mark.skipif(not psutil.LINUX, reason="needs a file name that is not Unicode")
@pytest.mark.parametrize("upset", ["odd name", "made again"])
def test_a_watched_folder_is_still_watched_after_its_watch_broke(world, upset):
    (source := world.project / "src").mkdir()
    world.configure(a=mock(watchPaths=["src"]))
    editor = world.editor()
    pid = editor.server("a")["pid"]
    (source / "first.py").touch()
    pid = editor.server("a", unless_pid=pid)["pid"]
    if upset == "odd name":
        (source / os.fsdecode(b"\xff.py")).touch()
    else:
        shutil.rmtree(source)
        source.mkdir()
    for number in range(3):
        (source / f"{number}.py").touch()
        pid = editor.server("a", unless_pid=pid)["pid"]


@pytest.mark.skipif(not psutil.LINUX, reason="needs a file name that is not Unicode")
def test_a_config_file_is_still_followed_after_its_watch_broke(world):
    world.configure(a=mock())
    editor = world.editor()
    editor.server("a")
    (world.project / os.fsdecode(b"\xff.txt")).touch()
    for name in ("b", "c"):
        world.configure(**{name: mock()})
        editor.server(name)
