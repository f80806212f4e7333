"""Windows' folders, drive letters and file URIs."""

import json
from pathlib import Path

from tests.support.windows import vscode_uri
from tests.support.world import PARKED, SAARTHI, Editor, mock


def test_the_config_is_in_local_appdata_and_other_products_are_found_in_appdata(world):
    world.use_own_folders()
    world.write(Path(world.env["APPDATA"], "Claude/claude_desktop_config.json"), {"mcpServers": {"a": PARKED}})
    world.cli("import", "--yes")
    config = Path(world.env["LOCALAPPDATA"], "saarthi/mcp_settings.json")
    assert json.loads(config.read_text())["mcpServers"] == {"a": PARKED}


def test_a_project_is_the_same_in_every_spelling_of_its_path(world):
    project = world.root / "My Prøject #1 (100%)"
    config = project / ".saarthi/mcp.json"
    world.write(config, {"mcpServers": {"a": mock("${projectDir}", "~\\notes")}})
    world.cli("trust", "a", "--yes", "--project", project.as_posix().upper())

    editor = world.enter_context(Editor([SAARTHI, "serve"], world.env, world.root))
    folders = [{"uri": vscode_uri(project), "name": project.name}]
    editor.request("initialize", {"processId": None, "capabilities": {}, "workspaceFolders": folders})
    editor.notify("initialized", {})
    seen = editor.value("a", "where")
    assert Path(seen["cwd"]) == project
    assert list(map(Path, seen["args"])) == [project, world.home / "notes"]

    uri = vscode_uri(config)
    document = {"uri": uri, "languageId": "jsonc", "version": 1, "text": '{\r\n"mcpServers": {\r\n"a" 1}}'}
    editor.notify("textDocument/didOpen", {"textDocument": document})
    problems = editor.until(lambda: editor.diagnostics.get(uri))
    assert problems[0]["code"] == "syntax"
    assert problems[0]["range"]["start"]["line"] == 2

    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": folders}})
    editor.until(lambda: not editor.servers())


def test_saved_files_apply_whatever_the_case_of_their_names(world):
    source = world.project / "Src/Server.py"
    world.write(source, "first")
    editor = world.editor()
    world.configure(a=mock(watchPaths=["src\\server.py"], env={"Path": "C:\\first;${env:Path}"}))
    pid = editor.server("a")["pid"]
    assert editor.value("a", "where", {"env": ["PATH"]})["env"]["PATH"].startswith("C:\\first;")
    world.write(source, "second")
    assert editor.server("a", unless_pid=pid)
