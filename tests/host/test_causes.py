"""A failure leads with its real cause, and is never passed off as a success."""

import json
import re
import sys
import threading
from pathlib import Path

import pytest

from tests.servers.http_mock import HttpMock
from tests.support.world import mock, posix_only, refused

CAUSE = "DATABASE_URL is required"
# What small Go, Rust and Java programs printed when they crashed.
RECORDED = Path(__file__).with_name("crashes")
IN_A_TASK_GROUP = f"""import asyncio
async def load(): raise RuntimeError("{CAUSE}")
async def main():
    async with asyncio.TaskGroup() as tasks: tasks.create_task(load())
asyncio.run(main())"""


def first_line_of_failure(world, command, *args):
    world.configure(a={"command": command, "args": args})
    message = next(each for each in world.cli_json("test", "a", status=1)["steps"] if each["status"] == "failed")[
        "message"
    ]
    assert "The server exited with code" in message
    assert "    at " not in message
    return message.splitlines()[0]


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (["node", "-e", f"console.error('starting'); throw new Error('{CAUSE}')"], f"Error: {CAUSE}"),
        (["node", "-e", "console.log('Missing DATABASE_URL'); process.exit(1)"], "Missing DATABASE_URL"),
        (
            [sys.executable, "-c", f"try: {{}}['URL']\nexcept KeyError: raise ValueError('{CAUSE}')"],
            f"ValueError: {CAUSE}",
        ),
        ([sys.executable, "-c", IN_A_TASK_GROUP], f"RuntimeError: {CAUSE}"),
        pytest.param(
            ["sh", "-c", "echo starting >&2; : $${DATABASE_URL:?is required}"],
            "DATABASE_URL: is required",
            marks=posix_only,
        ),
    ],
    ids=["node", "stdout", "python", "task group", "shell"],
)
def test_a_crash_leads_with_its_error_line(world, command, line):
    assert first_line_of_failure(world, *command).endswith(line)


@pytest.mark.parametrize(
    "program",
    [
        f"import sys, traceback\ntry: import gone\nexcept ImportError: traceback.print_exc()\nsys.exit('{CAUSE}')",
        f"class A:\n  def __del__(self): self.gone\na = A()\nraise ValueError('{CAUSE}')",
        f"raise SystemExit('{CAUSE}\\nPlease see the README')",
        f"raise ValueError('Missing settings:\\n  at least one of PGHOST or {CAUSE}')",
    ],
    ids=["survived", "ignored", "advice", "list"],
)
def test_the_lines_around_an_error_do_not_take_its_place(world, program):
    assert CAUSE in first_line_of_failure(world, sys.executable, "-c", program)


@pytest.mark.parametrize("recorded", sorted(RECORDED.iterdir()), ids=lambda path: path.stem)
def test_a_compiled_programs_crash_leads_with_its_error_line(world, recorded):
    replay = "import sys; sys.exit(open(sys.argv[1]).read())"
    line = first_line_of_failure(world, sys.executable, "-c", replay, str(recorded))
    assert ("nil pointer" if recorded.stem == "go-nil" else CAUSE) in line


def test_an_errors_data_reaches_the_user(world):
    world.configure(a=mock())
    with refused("serverError", 'Invalid params\nDetails: {"field": "größe"}'):
        world.editor().call("a", "fail", {"message": "Invalid params", "data": {"field": "größe"}})


@pytest.mark.parametrize(
    "reply",
    [
        (500, "the quota is used up", "text/plain"),
        (403, {"error": "forbidden", "detail": "the quota is used up"}),
        (502, "<html><title>the quota is used up</title><body>...</body></html>", "text/html"),
        (500, {"jsonrpc": "2.0", "id": None, "error": {"code": 1, "message": "No", "data": "the quota is used up"}}),
    ],
)
def test_what_an_http_error_says_reaches_the_user(world, reply):
    remote = world.enter_context(HttpMock())
    remote.intercept = lambda request: request.tool and request.reply(*reply)
    world.configure(a={"url": remote.url})
    assert "the quota is used up" in world.cli("call", "a", "echo", status=1).stderr


@pytest.mark.parametrize("result", [{"resultType": "deferred", "ticket": 7}, {"task": {"id": "ticket"}}])
def test_a_result_of_an_unknown_kind_is_no_success(world, result):
    world.configure(a=mock())
    editor = world.editor()
    with refused("serverError", "does not support.*ticket"):
        editor.call("a", "raw", {"json": json.dumps(result)})
    assert editor.rpc("history")["calls"][0]["outcome"] == "serverError"


def test_an_error_in_place_of_content_is_no_success(world):
    world.configure(a=mock())
    assert "boom" in world.cli("call", "a", "raw", "--args", json.dumps({"json": '{"error": "boom"}'}), status=1).stderr


def test_a_part_of_the_resources_is_offered_but_not_as_the_whole(world):
    def pages(request):
        message = json.loads(request.body)
        first = {"result": {"resources": [{"uri": "a://1", "name": "one"}], "nextCursor": "2"}}
        reply = {"error": {"code": -32603, "message": "db down"}} if b"cursor" in request.body else first
        return request.reply(200, {"jsonrpc": "2.0", "id": message["id"], **reply})

    remote = world.enter_context(HttpMock())
    remote.intercept = lambda request: b"resources/list" in request.body and pages(request)
    world.configure(a={"url": remote.url})
    assert "db down" in world.cli("test", "a", status=1).stdout
    assert [each["uri"] for each in world.editor().rpc("listResources", wait=True)["resources"]] == ["a://1"]


def test_known_resources_and_prompts_stay_on_offer_until_a_new_session_has_listed_them(world):
    remote, released = world.enter_context(HttpMock()), threading.Event()
    world.callback(released.set)
    world.configure(a={"url": remote.url})
    world.cli("test", "a")
    remote.intercept = lambda request: re.search(b"(resources|prompts)/list", request.body) and released.wait()
    editor = world.editor()
    editor.server("a")
    assert [each["uri"] for each in editor.rpc("listResources")["resources"]] == ["mock://note"]
    assert editor.rpc("listResources")["resourceTemplates"]
    assert [each["name"] for each in editor.rpc("listPrompts")["prompts"]] == ["greet"]


def page(*names, **more):
    return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names], **more}


def test_an_error_on_a_later_page_fails_the_list(world):
    world.configure(
        a=mock(options={"pages": {"start": page("a", "b", nextCursor="2"), "2": "the index is rebuilding"}})
    )
    step = world.cli_json("test", "a", status=1)["steps"][-1]
    assert step["step"] == "tools"
    assert "Page 2 of its tools failed" in step["message"]
    assert "the index is rebuilding" in step["message"]


@pytest.mark.parametrize(
    "pages",
    [
        {"start": page(nextCursor=""), "": page("a", "b")},
        {"start": page(nextCursor="2"), "2": page("a", "b")},
        {"start": page("a", "b", nextCursor=""), "": "invalid cursor"},
    ],
)
def test_an_empty_page_or_cursor_loses_no_tool(world, pages):
    world.configure(a=mock(options={"pages": pages}))
    assert [each["name"] for each in world.cli_json("tools", "a")["tools"]] == ["a", "b"]
