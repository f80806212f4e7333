"""Two files become servers, and edits change only what they must."""

import shutil

import psutil
import pytest

from tests.support.world import assert_gone, mock, posix_only, refused


def test_the_project_entry_replaces_the_global_one_whole(world):
    world.configure(a=mock("global", env={"ONLY_GLOBAL": "1"}))
    world.configure_project(a=mock("project"))
    editor = world.editor(trustProject=True)
    seen = editor.value("a", "where", {"env": ["ONLY_GLOBAL"]})
    assert seen["args"] == ["project"]
    assert seen["env"] == {"ONLY_GLOBAL": None}
    hidden = editor.problem(world.global_file, "shadowed")
    assert hidden["relatedInformation"][0]["location"]["uri"] == world.project_file.as_uri()


@pytest.mark.parametrize(
    ("entry", "state"), [({"type": "pigeon"}, "invalid"), (mock(disabled=True), "disabled"), (mock(), "untrusted")]
)
def test_a_hidden_entry_never_starts(world, entry, state):
    marker = world.root / "started"
    world.configure(a=mock(options={"marker": str(marker)}), b=mock())
    world.configure_project(a=entry)
    editor = world.editor()
    editor.server("b")
    assert editor.servers()["a"]["state"] == state
    assert not marker.exists()


def test_each_folder_resolves_against_itself_and_the_earlier_one_wins(world):
    second = world.root / "second"
    world.configure_project(a=mock("first"))
    world.write(second / ".Saarthi/mcp.json", {"mcpServers": {"a": mock("second"), "b": mock("${projectDir}")}})
    editor = world.editor([world.project, second], trustProject=True)
    assert editor.value("a", "where")["args"] == ["first"]
    seen = editor.value("b", "where")
    assert seen["cwd"] == str(second)
    assert seen["args"] == [str(second)]
    removed = [{"uri": world.project.as_uri(), "name": "project"}]
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": removed}})
    assert editor.value("a", "where")["args"] == ["second"]


def test_a_failing_or_silent_server_holds_up_no_other(world):
    world.configure(
        bad=mock(options={"exit_code": 2}), mute=mock(options={"silent": True}), odd={"type": "pigeon"}, good=mock()
    )
    editor = world.editor()
    assert editor.value("good", "echo", {"n": 1}) == {"n": 1}
    assert editor.servers()["mute"]["state"] == "starting"


def test_files_and_folders_that_appear_vanish_and_return_are_followed(world):
    editor = world.editor(trustProject=True)
    for _ in range(2):
        world.configure_project(a=mock())
        process = psutil.Process(editor.server("a")["pid"])
        shutil.rmtree(world.project_file.parent)
        editor.until(lambda: not editor.servers())
        assert_gone([process])
    world.configure(b=mock())
    editor.server("b")
    world.global_file.write_text("")
    editor.until(lambda: not editor.servers())


@posix_only
def test_the_target_of_a_symlink_is_followed(world):
    target = world.root / "dotfiles/mcp.json"
    world.write(target, {})
    world.global_file.parent.mkdir()
    world.global_file.symlink_to(target)
    editor = world.editor()
    world.write(target, {"mcpServers": {"a": mock()}})
    assert editor.server("a")["scope"] == "global"


def test_only_the_server_whose_launch_fields_changed_restarts(world):
    world.configure(a=mock(), b=mock(), c=mock())
    editor = world.editor()
    pids = {name: editor.server(name)["pid"] for name in "abc"}
    shutil.copy(world.global_file, world.global_file.with_suffix(".bak"))
    world.configure(a=mock("new"), b=mock(timeout=5, description="x"), c=mock(disabled=True))
    editor.server("a", unless_pid=pids["a"])
    assert editor.server("b", timeout=5)["pid"] == pids["b"]
    assert editor.servers()["c"]["state"] == "disabled"


def test_always_allow_during_a_call_restarts_nothing_and_is_not_reverted(world):
    world.configure(a=mock())
    editor = world.editor()
    pid = editor.server("a")["pid"]
    _, running = editor.begin_call("a", "wait_for", {"method": "tools/call", "count": 2}, workDoneToken=1)
    editor.received("$/progress", 2)
    world.configure({"mode": "auto"}, a=mock(alwaysAllow=["where"]))
    written = world.global_file.read_bytes()
    editor.until(lambda: editor.tools()["where"]["permission"] == "allow")
    assert editor.value("a", "where", origin="agent")["pid"] == pid
    assert "content" in running.result(30)
    assert world.global_file.read_bytes() == written


def test_mending_a_bad_command_clears_the_failure_and_restart_rereads_the_file(world):
    world.configure(a={"command": "no-such-program"})
    editor = world.editor()
    found = editor.problem(world.global_file, "command-not-found")
    assert found["range"] == {"start": {"line": 3, "character": 17}, "end": {"line": 3, "character": 34}}
    assert editor.servers()["a"]["state"] == "failed"
    world.configure(a=mock("mended"))
    editor.rpc("restartServer", server="a")
    assert editor.value("a", "where")["args"] == ["mended"]
    editor.no_problem(world.global_file, "command-not-found")


def test_restart_without_a_name_restarts_all(world):
    world.configure(a=mock(), b=mock())
    editor = world.editor()
    pids = {name: editor.server(name)["pid"] for name in "ab"}
    editor.rpc("restartServer")
    assert all(editor.value(name, "where")["pid"] != pid for name, pid in pids.items())


def test_a_file_that_stops_parsing_keeps_its_servers_but_not_its_allows(world):
    world.configure({"mode": "auto"}, a=mock(alwaysAllow=["echo"]))
    editor, good = world.editor(), world.global_file.read_text()
    pid = editor.server("a")["pid"]
    world.write(world.global_file, good.replace('"auto"', '"auto" "oops"'))
    editor.problem(world.global_file, "syntax")
    assert editor.servers()["a"]["pid"] == pid
    assert editor.tools()["echo"]["permission"] == "ask"
    with refused("invalidConfig", "left alone"):
        editor.rpc("updateServer", server="a", set={"timeout": 5})
    world.write(world.global_file, good)
    editor.no_problem(world.global_file, "syntax")
    assert editor.servers()["a"]["pid"] == pid
    assert editor.tools()["echo"]["permission"] == "allow"


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("{oops", "invalid"),
        ('{"settings": {"mode": "atuo"}}', "invalid"),
        ('{"settings": {"enabeld": false}}', "invalid"),
        ('{"setings": {"enabled": false}}', "invalid"),
        ('{"mcpServers": {}, "mode": "read-only"}', "invalid"),
        ('{"mcpServers": {"settings": {"enabled": false}}}', "invalid"),
        ('{"settings": {"enabled": false}}', "disabled"),
        ('{"settings": {"allowStdio": false}}', "disabled"),
    ],
)
def test_nothing_starts_when_the_global_file_says_so_or_cannot_be_read(world, text, state):
    marker = world.root / "started"
    world.write(world.global_file, text)
    world.configure_project(a=mock(options={"marker": str(marker)}))
    editor = world.editor(trustProject=True)
    editor.rpc("restartServer", server="a")
    with refused("unavailable"):
        editor.call("a", "echo")
    assert editor.servers()["a"]["state"] == state
    assert not marker.exists()


def test_an_empty_project_file_leaves_the_global_servers(world):
    world.configure(a=mock())
    world.write(world.project_file, "")
    assert world.editor().server("a")["scope"] == "global"


def test_variables_are_put_in_once_and_stay_as_they_are(world):
    world.env["TRICKY"] = '"${userHome}" \\ $${x}'
    arguments = [
        "${env:TRICKY}",
        "${TRICKY}",
        "${UNSET:-${userHome}}",
        "~/srv",
        "$${kept}",
        "${workspaceFolder}",
        3.5,
        True,
    ]
    world.configure(a=mock(*arguments), b=mock("${env:UNSET}"))
    editor, home = world.editor(), str(world.home)
    expected = [world.env["TRICKY"]] * 2 + [home, home + "/srv", "${kept}", str(world.project), "3.5", "true"]
    assert editor.value("a", "where")["args"] == expected
    assert editor.server("b", "invalid")["error"]["code"] == "unset-variable"


def test_the_child_gets_our_environment_then_the_env_file_then_env(world):
    world.env |= {"A": "parent", "B": "parent", "C": "parent"}
    world.write(world.project / ".env", b"\xef\xbb\xbfB=file\r\n# note\r\nC=file\r\n")
    world.configure(a=mock(envFile=".env", env={"C": "entry"}))
    editor = world.editor()
    seen = editor.value("a", "where", {"env": ["A", "B", "C"]})
    assert seen["env"] == {"A": "parent", "B": "file", "C": "entry"}
    world.write(world.project / ".env", "B=changed")
    editor.server("a", unless_pid=seen["pid"])
    assert editor.value("a", "where", {"env": ["B"]})["env"] == {"B": "changed"}


@pytest.mark.parametrize("watched", ["src/deep/main.py", "src"])
def test_a_change_to_a_watched_path_restarts_that_server(world, watched):
    source = world.project / "src/deep/main.py"
    world.write(source, "1")
    world.configure(a=mock(watchPaths=[watched]), b=mock())
    editor = world.editor()
    pids = {name: editor.server(name)["pid"] for name in "ab"}
    source.write_text("22")
    editor.server("a", unless_pid=pids["a"])
    assert editor.servers()["b"]["pid"] == pids["b"]


def test_a_lazy_server_is_listed_from_the_cache_and_starts_on_first_use(world):
    marker = world.root / "started"
    world.configure(a=mock(options={"marker": str(marker)}, lazy=True))
    world.cli("tools", "a")
    marker.unlink()
    editor = world.editor()
    assert "echo" in editor.tools()
    assert editor.servers()["a"]["state"] == "idle"
    assert marker.exists() is False
    assert editor.value("a", "echo", {"n": 1}) == {"n": 1}


def test_a_new_task_dir_restarts_only_the_servers_that_use_it(world):
    (worktree := world.root / "worktree").mkdir()
    world.configure(moves=mock(), stays=mock(cwd="${projectDir}"))
    editor = world.editor()
    pid = editor.server("stays")["pid"]
    editor.rpc("setTaskDir", taskDir=str(worktree))
    assert editor.value("moves", "where")["cwd"] == str(worktree)
    assert editor.value("stays", "where")["pid"] == pid
    editor.call("stays", "wait_for", {"method": "notifications/roots/list_changed"})
    assert [root["uri"] for root in editor.value("stays", "roots")["roots"]] == [
        worktree.as_uri(),
        world.project.as_uri(),
    ]
