"""A server's children and grandchildren end with it."""

import psutil
import pytest

from tests.support.windows import write_launcher
from tests.support.world import assert_gone


def start_tree(world):
    """cmd.exe starts a server, which starts a child. Both ignore the end of their input."""
    launcher = write_launcher(world.root / "launch.cmd", {"child": "group", "stubborn": True})
    world.configure(a={"command": str(launcher)})
    editor = world.editor()
    cmd = psutil.Process(editor.server("a")["pid"])
    server = psutil.Process(editor.value("a", "where")["pid"])
    assert server in cmd.children(recursive=True)
    assert server.children()
    return editor, [cmd, *cmd.children(recursive=True)]


def test_a_restart_a_crash_and_a_shutdown_each_end_the_tree(world):
    editor, tree = start_tree(world)
    editor.rpc("restartServer", server="a")
    second = psutil.Process(editor.server("a", unless_pid=tree[0].pid)["pid"])
    # A leftover could still hold the port or the files that its replacement needs.
    assert [process for process in tree if process.is_running()] == []

    orphans = second.children(recursive=True)
    second.kill()
    third = psutil.Process(editor.server("a", unless_pid=second.pid)["pid"])
    assert_gone(orphans)

    tree = [third, *third.children(recursive=True)]
    editor.request("shutdown")
    editor.notify("exit")
    assert editor.process.wait(30) == 0
    assert_gone(tree)


@pytest.mark.parametrize("ending", ["end of input", "killed"])
def test_no_process_outlives_saarthi(world, ending):
    editor, tree = start_tree(world)
    if ending == "killed":
        # saarthi-mcp.exe and a virtual environment's python.exe only start the process that does the work.
        # psutil's parent() gives None for the lowest id, which Wine hands out again.
        psutil.Process(tree[0].ppid()).kill()
    else:
        editor.process.stdin.close()
    editor.process.wait(30)
    assert_gone(tree)
