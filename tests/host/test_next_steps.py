"""What is wrong can be read at a glance, and comes with a step that fits where it is shown."""

import ast
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import saarthi_mcp
from devtools.environment import EXTENSION
from saarthi_mcp.host.inspection.headlines import headline
from saarthi_mcp.protocol.editor_words import COUNTERPARTS, worded_for
from tests.support.world import mock, refused

SOURCE = Path(saarthi_mcp.__file__).parent
# Their words go only to terminals, agents or plain LSP clients.
NOT_FOR_THE_EXTENSION = (
    *("cli/", "gateway/", "lsp/commands.py", "host/asking/", "host/state/gateway_client.py"),
    *("config/agents/table.py", "host/serving/creation_tools.py", "protocol/editor_words.py"),
)


def with_extension(world):
    return world.editor(editor={"uriScheme": "vscode", "storage": str(world.root / "storage")})


def lenses(editor, path):
    found = editor.request("textDocument/codeLens", {"textDocument": {"uri": path.as_uri()}})
    return [each["command"]["title"] for each in found]


def test_different_crashes_start_differently(world):
    programs = {
        "No module named 'gone'": "import gone",
        "Port 80 is taken": "raise SystemExit('2026-01-02 10:00:00,123 [main] ERROR Port 80 is taken')",
        "usage: serve FOLDER (exit code 1)": "raise SystemExit('usage: serve FOLDER')",
        "Bye (exit code 1)": "raise SystemExit('Starting\\nBye')",
        "Exit code 3, no output": "raise SystemExit(3)",
        "KeyError: 'HOST'": "{}['HOST']",
    }
    world.configure(**{name: {"command": sys.executable, "args": ["-Sc", code]} for name, code in programs.items()})
    editor = world.editor()
    for expected in programs:
        assert editor.server(expected, "failed")["error"]["headline"] == expected


@pytest.mark.parametrize(
    ("cause", "start"),
    [
        (
            "Error: Cannot find module '/home/me/long/way/index.js'\nThe server exited",
            "No module '…/index.js'",
        ),
        (r"C:\Users\me\bin\serve.exe does not exist. Correct the path.", "…/serve.exe does not exist"),
        ("npm error 404 Not Found - GET https://h.example/a/b", "404 Not Found - GET https://h.example/a/b"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'x'", "No such file"),
        ("The server answered 404 Not Found. Nothing is served at this path.", "404 Not Found"),
        ("The connection to h.example:81 was refused. Check that it runs.", "Connection refused: h.example:81"),
        ("The server was ended by signal 9 (Killed). It printed nothing on stderr.", "Killed (signal 9)"),
        ("Error:", "Error:"),
    ],
)
def test_a_headline_leads_with_what_differs(cause, start):
    assert headline(cause).startswith(start)


def test_a_broken_file_leads_with_its_line_and_not_its_path(world):
    world.write(world.project_file, "{\n oops")
    assert world.cli_json("list", status=1)["faults"][0]["headline"].startswith("Line 2 of the project file: ")


def test_the_lenses_say_which_entry_hides_which(world):
    world.configure(a=mock())
    world.configure_project(a=mock(disabled=True))
    editor = world.editor()
    assert "hides the global entry" in lenses(editor, world.project_file)
    assert lenses(editor, world.global_file) == ["hidden by the project's entry"]


def test_only_a_sound_entry_waits_for_its_secret(world):
    secret = {"KEY": "${secret:KEY}"}
    world.configure(a=mock(env=secret), b=mock(env={**secret, "DIR": "${workspaceRoot}"}))
    editor = world.editor()
    editor.server("a", "needsSecret")
    assert "projectDir" in editor.server("b", "invalid")["error"]["message"]
    assert lenses(editor, world.global_file)[:2] == ["needs a secret", "Set KEY"]


def test_a_test_offers_to_set_only_the_secrets_that_the_vault_lacks(world):
    world.configure(a=mock(env={"KEY": "${secret:KEY}"}))
    assert world.cli_json("test", "a", status=1)["missingSecrets"] == ["KEY"]
    world.cli("secret", "set", "KEY", stdin="a value")
    (world.state / "key.json").unlink()
    assert "missingSecrets" not in world.cli_json("test", "a", status=1)


def test_each_fix_for_an_unset_environment_variable_starts_the_server(world):
    world.configure(a=mock(env={"REGION": "${env:NO_REGION}"}))
    editor = world.editor()
    assert "write ${secret:NO_REGION}" in editor.problem(world.global_file, "unset-variable")["message"]
    editor.rpc("setSecret", name="NO_REGION", value="north-west")
    assert "never reads" in editor.server("a", "invalid")["error"]["message"]
    span, uri = editor.problem(world.global_file, "unset-variable")["range"], world.global_file.as_uri()
    place = {"textDocument": {"uri": uri}, "range": span, "context": {"diagnostics": []}}
    values = [each["edit"]["changes"][uri][0]["newText"] for each in editor.request("textDocument/codeAction", place)]
    assert values == ['"${secret:NO_REGION}"', '"${env:NO_REGION:-}"']
    world.configure(**{f"fix{at}": mock(env={"REGION": json.loads(value)}) for at, value in enumerate(values)})
    editor.server("fix0")
    editor.server("fix1")


def test_a_default_argument_that_stops_its_server_has_a_way_back(world):
    world.configure(a=mock(tools={"echo": {"arguments": {"message": "Hi ${name}"}}}))
    editor = world.editor()
    span, uri = editor.problem(world.global_file, "unset-variable")["range"], world.global_file.as_uri()
    place = {"textDocument": {"uri": uri}, "range": span, "context": {"diagnostics": []}}
    (edit,) = editor.request("textDocument/codeAction", place)[-1]["edit"]["changes"][uri]
    world.configure(a=mock(tools={"echo": {"arguments": {"message": json.loads(edit["newText"])}}}))
    editor.server("a")
    assert editor.value("a", "echo") == {"message": "Hi ${name}"}


def test_the_extension_gets_an_action_where_others_get_a_command(world):
    world.configure(a=mock(env={"KEY": "${secret:KEY}"}))
    editor = with_extension(world)
    advice = 'Set it with "Set Secret".'
    assert editor.problem(world.global_file, "unset-variable")["message"].endswith(advice)
    assert editor.servers()["a"]["error"]["message"].endswith(advice)
    assert editor.rpc("testServer", server="a")["steps"][1]["message"].endswith(advice)
    with refused("unavailable", advice):
        editor.call("a", "echo")
    assert "saarthi-mcp secret set KEY" in world.cli("call", "a", "echo", status=1).stderr


def test_a_preview_names_the_editors_commands(world):
    world.cli("secret", "set", "KEY", stdin="a value")
    (world.state / "key.json").unlink()
    text = json.dumps(mock(env={"KEY": "${secret:KEY}"}))
    preview = with_extension(world).rpc("previewServer", scope="global", name="a", text=text)
    assert '("Manage Secrets")' in preview["warnings"][0]


def test_a_servers_own_words_are_not_reworded(world):
    world.configure(a=mock())
    editor, words = with_extension(world), "Run: saarthi-mcp secret set KEY"
    assert editor.value("a", "echo", {"message": words}) == {"message": words}
    with refused("serverError", words):
        editor.call("a", "fail", {"message": words})


def texts_in(node):
    if isinstance(node, ast.JoinedStr):
        parts = (each.value if isinstance(each, ast.Constant) else ast.unparse(each.value) for each in node.values)
        yield "".join("saarthi-mcp" if part == "PROGRAM" else part for part in parts)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def test_no_message_for_the_extension_keeps_a_shell_command():
    host = SimpleNamespace(workspace=SimpleNamespace(has_extension=True))
    commands = [f"saarthi-mcp {word}" for word in (*COUNTERPARTS, "add", "import", "new", "secret", "check", "remove")]
    kept = [
        text
        for path in SOURCE.rglob("*.py")
        if not path.relative_to(SOURCE).as_posix().startswith(NOT_FOR_THE_EXTENSION)
        for text in texts_in(ast.parse(path.read_text(encoding="utf-8")))
        if any(command in worded_for(host, text) for command in commands)
    ]
    assert kept == []


def test_each_counterpart_is_in_the_palette():
    declared = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))["contributes"]["commands"]
    titles = {each["command"]: each["title"].rstrip("…") for each in declared}
    titles["saarthi.servers.focus"] = "Focus on Servers View"
    assert [titles[each.command] for each in COUNTERPARTS.values()] == [each.title for each in COUNTERPARTS.values()]
