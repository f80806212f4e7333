from tests.support.world import mock


def test_a_folder_that_is_put_first_wins_at_once_as_it_would_after_a_restart(world):
    front = world.root / "front"
    world.configure_project(a=mock("project"))
    world.write(front / ".saarthi/mcp.json", {"mcpServers": {"a": mock("front")}})
    editor = world.editor(capabilities={"workspace": {"workspaceFolders": True}}, trustProject=True)
    listed = [{"uri": folder.as_uri(), "name": folder.name} for folder in (front, world.project)]
    editor.handlers["workspace/workspaceFolders"] = lambda _: listed
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": listed[:1], "removed": []}})
    editor.server("a", uri=(front / ".saarthi/mcp.json").as_uri())
    assert editor.value("a", "where")["args"] == ["front"]
