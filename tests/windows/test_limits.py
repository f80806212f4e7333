"""Rules on paths as Windows spells them, and the sandbox that Windows lacks."""

from tests.support.world import mock, refused


def test_inside_reads_windows_paths_and_a_sandboxed_server_does_not_start(world):
    docs = world.project / "docs"
    docs.mkdir()
    limited = mock(tools={"echo": {"require": {"path": {"inside": ["${projectDir}/docs"]}}}})
    world.configure(s=limited, boxed=mock(sandbox=True))
    editor = world.editor()
    for path in (f"{docs}\\a.md", f"{docs.as_posix()}/a.md", f"{docs}\\a.md".upper()):
        assert editor.value("s", "echo", {"path": path}) == {"path": path}
    rootless = str(docs).removeprefix(docs.drive)
    for path in (f"{docs}2\\a", f"{docs}\\..\\a", f"{docs}/../a", f"{docs.drive}docs\\a", rootless):
        with refused("denied"):
            editor.value("s", "echo", {"path": path})
    assert "Linux" in editor.server("boxed", state="failed")["error"]["message"]
