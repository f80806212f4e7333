"""Resources, prompts, servers without an entry, tracing, saving and completion at the command line."""

import base64
import json
import shutil
import signal
import subprocess

import pytest

from tests.servers.http_mock import HttpMock
from tests.support.talking import NEWER, OLDER, notes_server, task_server
from tests.support.terminal import Terminal
from tests.support.third_party import node_script
from tests.support.world import MODERN, SAARTHI, mock, posix_only

SECRET = "s3cr3t-Value-9f8e7d"


def command_of(entry):
    return ["--", entry["command"], *entry["args"]]


def test_the_everything_server_is_used_without_an_entry(world):
    def run(*words, **options):
        return world.cli(*words, "--", "node", node_script("server-everything"), **options)

    assert "demo://resource/dynamic/blob/{resourceId}" in run("resources").stdout
    run("read", "demo://resource/dynamic/blob/{resourceId}", "resourceId=7", "--output", "blob.txt")
    assert (world.project / "blob.txt").read_text().startswith("Resource 7")
    assert "city [state]" in run("prompts").stdout
    assert run("prompt", "args-prompt", "city=Pune").stdout == "user: What's weather in Pune?\n"
    assert 'Did you mean "city"?' in run("prompt", "args-prompt", "cty=Pune", status=1).stderr
    assert "Correct the arguments" in run("call", "get-sum", "a=x", status=1).stderr
    assert "Input validation error" in run("call", "get-sum", "a=x", "--no-check", status=1).stdout
    assert not world.global_file.exists()


def test_a_command_runs_where_it_was_typed_whatever_the_profile(world):
    world.configure({"profile": "few"}, {"few": {}})
    world.configure_project()
    (inner := world.project / "src").mkdir()
    printed = world.cli(
        "call", "where", 'env=["COLOUR"]', "--env", "COLOUR=blue", *command_of(mock("${X}")), cwd=inner
    ).stdout
    assert json.loads(printed) | {"pid": 0} == {
        "pid": 0,
        "cwd": str(inner),
        "args": ["${X}"],
        "env": {"COLOUR": "blue"},
    }


def test_a_failure_gives_a_next_step_that_can_be_typed_and_holds_no_secret(world):
    said = world.cli("tools", "--", "not-installed", f"--token={SECRET}", status=1).stderr
    assert said.endswith("Next: saarthi-mcp test -- not-installed --token=***\n")


def test_two_dashes_before_a_configured_name_still_only_end_the_flags(world):
    world.configure(a=mock())
    for words in (["--", "a", "echo", "n=1"], ["a", "--", "echo", "n=1"], ["a", "echo", "--", "n=1"]):
        assert world.cli("call", *words).stdout == '{"n": 1}\n'
    assert "typed" in world.cli("tools", "--", "a").stdout


def test_a_url_gets_its_headers_and_the_trace_masks_them(world):
    remote = world.enter_context(HttpMock())
    done = world.cli(
        "call", "echo", f"text={SECRET}", "--url", remote.url, "--header", f"X-Api-Key: {SECRET}", "--trace"
    )
    assert remote.requests[0].headers["x-api-key"] == SECRET
    assert '[sent] {"jsonrpc":"2.0","id":' in done.stderr
    assert '"arguments":{"text":"***"}' in done.stderr
    assert json.loads(done.stdout) == {"text": SECRET}


def test_the_trace_has_the_handshake_and_stderr_and_leaves_stdout_alone(world):
    world.configure(a=mock(options={"stderr": "warming up"}))
    done = world.cli("tools", "a", "--trace", "--json")
    assert json.loads(done.stdout)["tools"]
    assert "[stderr] warming up" in done.stderr
    assert '"method":"initialize"' in done.stderr


def test_a_protocol_version_is_spoken_or_refused(world):
    world.configure(both=MODERN | {"shared": True}, old=mock())
    for version in ("2025-03-26", NEWER):
        assert f"protocol {version} over" in world.cli("test", "both", "--protocol", version).stdout
    for version, cause in (("2025-06-18", f"It answered with {OLDER}"), (NEWER, "Method not found")):
        said = world.cli("tools", "old", "--protocol", version, status=1).stderr
        assert f"does not speak protocol {version}" in said
        assert cause in said


def test_no_check_lifts_no_rule(world):
    world.configure(a=mock(tools={"typed": {"require": {"count": {"maximum": 1}}}}))
    assert json.loads(world.cli("call", "a", "typed", "count=1", "on=maybe", "--no-check").stdout)["on"] == "maybe"
    assert "denied by a rule" in world.cli("call", "a", "typed", "count=2", "--no-check", status=1).stderr
    with pytest.raises(Exception, match="Correct the arguments"):
        world.editor().call("a", "typed", {"count": 1, "on": "maybe"}, origin="agent", check=False)


def test_output_saves_every_part_and_writes_over_only_the_named_file(world):
    world.configure(a=mock())
    images = [
        {"type": "image", "mimeType": "image/png", "data": base64.b64encode(each).decode()}
        for each in (b"\xff1", b"\xfb2")
    ]
    call = [
        "call",
        "a",
        "raw",
        "--args",
        json.dumps({"json": json.dumps({"content": [{"type": "text", "text": "Two."}, *images]})}),
    ]
    assert "Save it with --output" in world.cli(*call).stdout
    for target in ("shots/a.png", "shots/a.png", "shots"):
        assert world.cli(*call, "--output", target).stdout == "Two.\n"
    assert {each.name: each.read_bytes() for each in (world.project / "shots").iterdir()} == {
        **dict.fromkeys(["a.png", "output-1.png"], b"\xff1"),
        **dict.fromkeys(["a-2.png", "a-3.png", "output-2.png"], b"\xfb2"),
    }
    world.cli("history", "--clear")
    world.cli(*call, "--output", "shots/a.png/b.png", status=2)
    assert world.cli_json("history")["calls"] == []


def test_a_list_that_is_empty_for_a_reason_says_so(world):
    world.configure(a=mock(permission="deny"), b=mock(options={"exit_code": 1}))
    assert "is denied" in world.cli("resources", "a", status=1).stderr
    assert "exited with code 1" in world.cli("prompts", status=1).stderr


@posix_only
def test_a_followed_resource_is_printed_at_each_change(world):
    world.configure(a=notes_server(NEWER, shared=True))
    reader = world.spawn([SAARTHI, "read", "a", "mock://note", "--follow"], stdout=subprocess.PIPE)
    assert reader.stdout.readline() == "first\n"
    world.cli("call", "a", "write", "text=second")
    assert reader.stdout.readline() == "second\n"


@posix_only
@pytest.mark.parametrize("version", [OLDER, NEWER])
def test_a_terminal_shows_a_tasks_status_and_ctrl_c_cancels_the_task(world, version):
    world.configure(a=task_server(version))
    terminal = Terminal(world, "call", "a", "job", "end=never", "interval=60000", "--trace")
    terminal.read_until(" s): Step ")
    terminal.process.send_signal(signal.SIGINT)
    terminal.read_until('"method":"tasks/cancel"')
    assert terminal.process.wait(30) == 130


@posix_only
def test_bash_completes_commands_servers_tools_and_arguments_and_starts_nothing(world):
    started = world.root / "started"
    hostile = {"name": "ty$(touch owned)", "inputSchema": {}}
    world.configure(alpha=mock(options={"marker": str(started), "tools": [hostile]}))
    world.cli("test", "alpha")
    started.unlink()
    world.env["PATH"] = f"{SAARTHI.parent}:{world.env['PATH']}"

    def offered(typed):
        script = """eval "$(saarthi-mcp completion bash)"
            COMP_LINE="saarthi-mcp $1" COMP_TYPE=9; COMP_POINT=${#COMP_LINE}
            $(complete -p saarthi-mcp | sed 's/.*-F \\([^ ]*\\).*/\\1/') saarthi-mcp
            printf '%s\\n' "${COMPREPLY[@]}" """
        done = subprocess.run(
            [shutil.which("bash"), "-c", script, "-", typed],
            env=world.env,
            cwd=world.project,
            capture_output=True,
            text=True,
        )
        return [each.strip() for each in done.stdout.splitlines()]

    assert offered("veri") == ["verify"]
    assert offered("call al") == ["alpha"]
    assert offered("call alpha ty") == ["typed", r"ty\$\(touch\ owned\)"]
    assert offered("call alpha typed count=1 ") == ["label=", "on=", "tags=", "note="]
    assert offered("prompt alpha greet ") == ["who="]
    assert offered("call alpha --no-") == ["--no-check"]
    assert not started.exists()
