"""Diagnostics while typing, quick fixes, completion, hover and lenses, over plain LSP."""

import json
from urllib.parse import urldefrag

from saarthi_mcp.protocol.table import path_of
from tests.support.world import mock, posix_only


def at_cursor(editor, path, method, text):
    """The cursor is at the bar."""
    before = text.partition("|")[0].split("\n")
    editor.open(path, text.replace("|", ""))
    position = {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le")) // 2}
    return editor.request(f"textDocument/{method}", {"textDocument": {"uri": path.as_uri()}, "position": position})


def actions_for(editor, path, diagnostic):
    params = {"textDocument": {"uri": path.as_uri()}, "range": diagnostic["range"], "context": {"diagnostics": []}}
    return {each["title"]: each for each in editor.request("textDocument/codeAction", params)}


def run(editor, action):
    command = action["command"]
    return editor.request(
        "workspace/executeCommand", {"command": command["command"], "arguments": command["arguments"]}
    )


def test_typing_is_checked_but_starts_nothing(world):
    editor = world.editor(capabilities={"general": {"positionEncodings": ["utf-8", "utf-16"]}})
    assert editor.capabilities["positionEncoding"] == "utf-16"
    editor.open(world.global_file, "")
    editor.type(world.global_file, '{"mcpServers": {"🙂\u2028": {"comand": "x"}}}')
    found = editor.problem(world.global_file, "unknown-key")
    span = {"start": {"line": 0, "character": 24}, "end": {"line": 0, "character": 32}}
    assert found["range"] == span
    assert found["source"] == "saarthi"
    assert found["severity"] == 1
    manual, section = urldefrag(found["codeDescription"]["href"])
    assert f"### {section}\n" in path_of(manual).read_text(encoding="utf-8")
    fix = actions_for(editor, world.global_file, found)['Change to "command"']
    assert fix["edit"]["changes"] == {world.global_file.as_uri(): [{"range": span, "newText": '"command"'}]}
    editor.type(world.global_file, json.dumps({"mcpServers": {"a": mock()}}), 3)
    editor.no_problem(world.global_file, "unknown-key")
    assert editor.servers() == {}


def test_live_servers_add_their_findings(world):
    rules = {"typed": {"arguments": {"label": 5}}, "tpyed": {}}
    world.configure(
        a=mock(alwaysAllow=["ecko", "*"], tools=rules), b=mock(options={"exit_code": 2, "stderr": "no database"})
    )
    editor = world.editor()
    misspelt = editor.problem(world.global_file, "unknown-tool")
    assert 'Change to "echo"' in actions_for(editor, world.global_file, misspelt)
    assert "$.label: 5 is not of type 'string'" in editor.problem(world.global_file, "invalid-arguments")["message"]
    assert [each["code"] for each in editor.diagnostics[world.global_file.as_uri()]].count("unknown-tool") == 2
    assert (
        "exited with code 2. Its last lines on stderr:\nno database"
        in editor.problem(world.global_file, "start-failed")["message"]
    )


@posix_only
def test_a_missing_command_says_where_it_looked_and_finds_a_version_managers_copy(world):
    world.env.pop("NVM_DIR", None)
    for version in ("v9.0.0", "v22.1.0"):
        world.write(copy := world.home / f".nvm/versions/node/{version}/bin/rare-tool", "")
        copy.chmod(0o755)
    world.configure(a={"command": "rare-tool"})
    editor = world.editor()
    found = editor.problem(world.global_file, "command-not-found")
    assert all(folder in found["message"] for folder in world.env["PATH"].split(":"))
    assert list(actions_for(editor, world.global_file, found)) == [f"Use {copy}"]


def test_completion(world):
    world.env["MY_SETTING"] = "hidden-value"
    world.configure(a=mock())
    editor = world.editor()
    editor.server("a")
    editor.rpc("setSecret", name="KEY", value="hidden-value")

    def offered(text):
        items = at_cursor(editor, world.global_file, "completion", text)["items"]
        assert "hidden-value" not in json.dumps(items)
        return {each["label"]: each["textEdit"]["newText"] for each in items}

    keys = offered('{"mcpServers": {"a": {"command": "x", "ar|"}}}')
    assert keys["args"] == '"args": []'
    assert "command" not in keys
    assert "autoApprove" not in keys
    assert list(offered('{"settings": {"mode": |')) == ["ask", "auto", "read-only", "full"]
    assert list(offered('{"servers": {"a": {"type": "|"}}}')) == ["stdio", "streamable-http", "sse"]
    assert list(offered('{"mcpServers": {|}}')) == ["stdio server", "streamable-http server", "sse server"]
    assert offered('{"mcpServers": {"a": {"alwaysAllow": ["x", |]}}}')["echo"] == '"echo"'
    assert "echo" in offered('{"mcpServers": {"a": {"tools": {"|')
    assert "count" in offered('{"mcpServers": {"a": {"tools": {"typed": {"arguments": {|')
    variables = offered('{"mcpServers": {"a": {"args": ["--x=${|"]}}}')
    assert [variables[each] for each in ("${projectDir}", "${secret:KEY}", "${env:MY_SETTING}")] == [
        "${projectDir}",
        "${secret:KEY}",
        "${env:MY_SETTING}",
    ]


def test_hover(world):
    world.env["MY_SETTING"] = "hidden-value"
    world.configure(a=mock())
    editor = world.editor()
    editor.server("a")

    def shown(fields):
        return at_cursor(editor, world.global_file, "hover", f'{{"mcpServers": {{"a": {{{fields}}}}}}}')["contents"]

    assert shown('"time|out": 5')["value"].startswith("Seconds without an answer")
    assert shown('"disabledTools": ["ec|ho"]') == {"kind": "plaintext", "value": "echo()\n\nThe echo tool."}
    assert shown('"args": ["${env:MY_|SETTING}"]')["value"] == "`MY_SETTING` is set in the environment."
    assert shown('"args": ["${secret:K|EY}"]')["value"] == "`KEY` is not set."


def test_lenses_show_state_and_their_commands_work(world):
    world.configure_project(a=mock(options={"many": 2}))
    editor = world.editor()

    def lenses():
        found = editor.request("textDocument/codeLens", {"textDocument": {"uri": world.project_file.as_uri()}})
        return {each["command"]["title"]: each for each in found}

    assert list(lenses()) == ["not trusted", "Trust", "Disable"]
    editor.handlers["window/showMessageRequest"] = lambda question: question["actions"][1]
    run(editor, lenses()["Trust"])
    editor.server("a")
    assert list(lenses()) == ["ready", "2 tools", "Restart", "Disable"]
    run(editor, lenses()["Disable"])
    assert list(lenses()) == ["disabled", "Enable"]


def test_the_hint_turns_on_auto_approval(world):
    world.configure(a=mock(alwaysAllow=["echo"]))
    editor = world.editor()
    hint = editor.problem(world.global_file, "auto-approve-off")
    run(editor, actions_for(editor, world.global_file, hint)["Turn on auto-approval"])
    assert editor.tools()["echo"]["permission"] == "allow"
    editor.no_problem(world.global_file, "auto-approve-off")


def test_move_to_the_vault_never_shows_the_editor_the_value(world):
    world.configure(a=mock(env={"API_TOKEN": "q8w7e6r5t4"}))
    editor = world.editor()
    editor.handlers["workspace/applyEdit"] = lambda _: {"applied": True}
    action = actions_for(editor, world.global_file, editor.problem(world.global_file, "plaintext-secret"))[
        "Move to the vault"
    ]
    run(editor, action)
    (edit,) = editor.received("workspace/applyEdit")["params"]["edit"]["changes"][world.global_file.as_uri()]
    assert edit["newText"] == '"${secret:API_TOKEN}"'
    assert "q8w7e6r5t4" not in json.dumps([action, editor.inbox])
    world.configure(b=mock(env={"API_TOKEN": "${secret:API_TOKEN}"}))
    editor.server("b")
    assert editor.value("b", "where", {"env": ["API_TOKEN"]})["env"] == {"API_TOKEN": "q8w7e6r5t4"}
