"""Process lifetime, launch environment and server output."""

import os
import shlex
import signal

import psutil
import pytest

from tests.support.world import assert_gone, mock, posix_only, refused, text_of


def starts(marker):
    return [int(line) for line in marker.read_text().split()]


@posix_only
@pytest.mark.parametrize("child", ["group", "detached"])
@pytest.mark.parametrize("ending", ["remove", "shutdown", "end of input", "SIGTERM", "SIGKILL"])
def test_no_process_outlives_saarthi(world, child, ending):
    world.configure(a=mock(options={"child": child, "stubborn": True}))
    editor = world.editor()
    launcher = psutil.Process(editor.server("a")["pid"])
    (grandchild,) = launcher.children()
    ours = psutil.Process(editor.process.pid).children()
    if ending == "remove":
        editor.rpc("removeServer", server="a")
        assert_gone([launcher, grandchild])
        return
    if ending == "shutdown":
        editor.request("shutdown")
        editor.notify("exit")
    elif ending == "end of input":
        editor.process.stdin.close()
    else:
        editor.process.send_signal(getattr(signal, ending))
    editor.process.wait(30)
    assert_gone([grandchild, *ours])


def test_quick_reloads_never_stack_copies(world):
    marker = world.root / "starts"
    options = {"marker": str(marker), "silent": True, "stubborn": True, "stderr": "up"}
    world.configure(a=mock(options=options))
    editor = world.editor()
    editor.rpc("serverLog", server="a", follow=True)
    editor.until(marker.exists)
    first = psutil.Process(starts(marker)[0])
    for _ in range(10):
        editor.rpc("restartServer", server="a")
    editor.until(lambda: len(starts(marker)) == 2)
    assert not first.is_running()


@pytest.mark.parametrize(("options", "most_starts"), [({"exit_code": 2}, 4), ({"exit_after_list": True}, 6)])
def test_restarts_back_off_and_are_capped(world, options, most_starts):
    marker = world.root / "starts"
    world.configure(a=mock(options={"marker": str(marker), **options}))
    editor = world.editor()
    assert editor.server("a", "failed")["error"]["code"] == "start-failed"
    assert 4 <= len(starts(marker)) <= most_starts
    with refused("unavailable", "exited with code"):
        editor.call("a", "echo")


def test_an_idle_crash_is_noticed_and_mended(world):
    world.configure(a=mock())
    editor = world.editor()
    psutil.Process(pid := editor.server("a")["pid"]).kill()
    assert editor.server("a", unless_pid=pid)["pid"] == editor.value("a", "where")["pid"]


def test_a_crash_fails_the_call_at_once_although_a_grandchild_holds_stdout(world):
    world.configure(a=mock(options={"child": "group"}, timeout=3600))
    editor = world.editor()
    with refused("unavailable", "exited with code 7(.|\n)*fatal: asked to crash"):
        editor.call("a", "crash")
    seen = editor.value("a", "wait_for", {"method": "tools/call"})
    assert [each["params"]["name"] for each in seen] == ["wait_for"]


def test_servers_close_in_any_order(world):
    world.configure(a=mock(), b=mock())
    editor = world.editor()
    first, pid = psutil.Process(editor.server("a")["pid"]), editor.server("b")["pid"]
    editor.rpc("removeServer", server="a")
    assert_gone([first])
    assert editor.value("b", "where")["pid"] == pid


@posix_only
def test_a_command_is_found_on_the_entrys_own_path_and_no_shell_reads_its_arguments(world):
    entry = mock("$(echo no); x", "")
    world.write(launcher := world.root / "my tools/launch", f'#!/bin/sh\nexec {shlex.quote(entry["command"])} "$@"\n')
    launcher.chmod(0o755)
    world.configure(
        a={**entry, "command": "launch", "env": {"PATH": f"{launcher.parent}{os.pathsep}${{env:PATH}}"}},
        b={**entry, "command": str(launcher)},
    )
    editor = world.editor()
    assert editor.value("a", "where")["args"] == editor.value("b", "where")["args"] == ["$(echo no); x", ""]


def test_any_output_beside_sound_messages_is_harmless(world):
    world.configure(a=mock(options={"greeting": "hello", "stderr": "\x1b[31mERROR\x1b[0m only a log line"}))
    editor = world.editor()
    pid = editor.server("a")["pid"]
    for noise in ["\xff\xfe\n", '{"level": "info"}\n', "[1, 2]\n", "no line end...", "{broken\r\n", "[{" * 300 + "\n"]:
        assert text_of(editor.call("a", "print", {"stream": "stdout", "text": noise})) == "printed"
    log = editor.rpc("serverLog", server="a")["text"]
    assert all(line in log for line in ("[stdout] hello", "[stderr] ERROR only a log line", "protocol 2025-11-25, "))
    editor.problem(world.global_file, "stdout-noise")
    assert editor.server("a")["pid"] == pid


def test_the_log_is_bounded_can_be_followed_and_traces_on_request(world):
    world.configure(a=mock())
    editor = world.editor()
    editor.call("a", "print", {"stream": "stderr", "text": "x" * 99 + "\n", "times": 20_000})
    assert 200_000 < len(editor.rpc("serverLog", server="a", follow=True, trace=True)["text"].encode()) <= 256 * 1024
    editor.call("a", "echo", {"traced": 1})
    editor.until(lambda: any('[sent] {"jsonrpc"' in each["params"].get("text", "") for each in editor.inbox))


@pytest.mark.parametrize(
    ("options", "starts_needed"),
    [
        ({"version": "2024-11-05"}, 1),
        ({"version": "2025-03-26", "ignore_discover": True}, 1),
        ({"version": "2025-06-18", "exit_on_discover": True}, 2),
    ],
)
def test_old_servers_connect_however_they_take_the_new_opening(world, options, starts_needed):
    marker = world.root / "starts"
    world.configure(a=mock(options={"marker": str(marker), **options}))
    editor = world.editor()
    assert editor.server("a")["protocolVersion"] == options["version"]
    assert len(starts(marker)) == starts_needed
    assert world.cli_json("test", "a")["ok"]
    assert len(starts(marker)) == starts_needed + 1


def test_a_silent_server_is_given_up_on(world):
    world.configure(
        a=mock(options={"silent": True, "stderr": "waiting for a password", "stderr_end": ": "}, connectTimeout=1)
    )
    output = world.cli("test", "a", status=1).stdout
    assert "did not answer the handshake within 1 s" in output
    assert "waiting for a password" in output
