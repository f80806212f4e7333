"""Saved checks in the editor: diagnostics, completion, running and saving."""

import json

import pytest

from tests.support.checks import check, giving, save_checks
from tests.support.world import MODERN, mock, refused

SECRET = "s3cr3t-Value-9f8e7d"
TOTAL = {
    "name": "raw",
    "inputSchema": {},
    "outputSchema": {"type": "object", "properties": {"total": {"type": "number"}}},
}


def run(editor, path, **more):
    return editor.rpc("runChecks", file=path.as_uri(), **more)["results"]


def statuses(editor, path):
    return [each["status"] for each in run(editor, path)]


def test_a_file_is_checked_as_it_is_saved_and_typed_and_nothing_runs(world):
    world.configure(a=mock())
    editor = world.editor()
    editor.server("a")
    path = save_checks(
        world, check("ehco", contains="x"), check(server="aa", contains="x"), check("typed", contains="x")
    )
    assert 'Did you mean "echo"' in editor.problem(path, "unknown-tool")["message"]
    assert 'Did you mean "a"' in editor.problem(path, "unknown-server")["message"]
    assert "'count' is a required property" in editor.problem(path, "invalid-arguments")["message"]
    editor.open(path, json.dumps({"checks": [check()]}))
    marked = editor.problem(path, "incomplete-check")
    asked = {"textDocument": {"uri": path.as_uri()}, "range": marked["range"], "context": {"diagnostics": []}}
    assert [each["title"] for each in editor.request("textDocument/codeAction", asked)] == [
        "Expect that the call succeeds"
    ]
    editor.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})
    path.unlink()
    editor.until(lambda: editor.diagnostics[path.as_uri()] == [])
    assert editor.rpc("history")["calls"] == []


def test_completion_knows_the_format_the_servers_and_their_tools(world):
    world.configure(a=mock(options={"tools": [TOTAL | {"name": "sum"}]}))
    editor, path = world.editor(), save_checks(world)
    editor.server("a")

    def offered(fields):
        before, after = f'{{"checks": [{{{fields}}}]}}'.split("|")
        editor.open(path, before + after)
        asked = {"textDocument": {"uri": path.as_uri()}, "position": {"line": 0, "character": len(before)}}
        return [each["label"] for each in editor.request("textDocument/completion", asked)["items"]]

    assert offered('"server": "a", |') == ["name", "tool", "arguments", "expect"]
    assert offered('"server": "|"') == ["a"]
    assert "a: typed" in offered("}, |, {")
    assert "typed" in offered('"server": "a", "tool": "|"')
    assert offered('"server": "a", "tool": "typed", "arguments": {"count": 1, "|"}') == ["label", "on", "tags", "note"]
    assert offered('"expect": {|}') == ["contains", "matches", "isError", "structured", "schema"]
    assert offered('"server": "a", "tool": "sum", "expect": {"structured": {|}}') == ["total"]


def test_a_result_that_breaks_its_schema_warns_a_call_and_fails_a_check(world):
    world.configure(a=mock(options={"many": 0, "tools": [TOTAL]}))
    editor, words = world.editor(), [{"type": "text", "text": "ok"}]
    results = [
        {"content": words, "structuredContent": {"total": 1}},
        {"content": words, "structuredContent": {"total": "1"}},
        {"content": words},
    ]
    fits, wrong, missing = (editor.call("a", "raw", {"json": json.dumps(each)}) for each in results)
    assert fits == results[0]
    assert "$.total: '1' is not of type 'number'" in wrong.pop("_meta")["saarthi/warning"]
    assert wrong == results[1]
    assert "no structuredContent" in missing["_meta"]["saarthi/warning"]
    failing = giving({"content": words, "isError": True}, isError=True)
    path = save_checks(world, *(giving(each, contains="ok") for each in results), failing)
    assert statuses(editor, path) == ["passed", "failed", "failed", "passed"]


def test_a_schema_that_cannot_be_checked_passes_nothing(world):
    world.configure(a=mock())
    result = {"content": [], "structuredContent": {"a": 1}}
    schemas = [{"required": ["a"]}, {"required": ["b"]}, {"type": "nothing"}, {"$ref": "other.json"}]
    path = save_checks(world, *(giving(result, schema=each) for each in schemas))
    assert statuses(world.editor(), path) == ["passed", "failed", "failed", "failed"]


def test_checks_share_one_connection_and_do_not_run_after_it_has_ended(world):
    world.configure(a=mock(), b=mock())
    path = save_checks(
        world,
        check("define", arguments={"name": "made"}, isError=False),
        check("made", isError=False),
        check("crash", isError=True),
        check(isError=False),
        check(server="b", isError=False),
    )
    editor = world.editor()
    assert statuses(editor, path) == ["passed", "passed", "error", "skipped", "passed"]
    assert [each["name"] for each in run(editor, path, names=["echo (2)", "define"])] == ["define", "echo (2)"]


def test_denies_limits_and_trust_hold_and_a_refusal_is_not_the_expected_error(world):
    started = world.root / "started"
    limited = {"echo": {"require": {"n": {"maximum": 1}}}}
    world.configure(a=mock(disabledTools=["where"], tools=limited))
    world.configure_project(b=mock(options={"marker": str(started)}))
    refusals = [check("where", isError=True), check(arguments={"n": 2}, isError=True), check(server="b", isError=True)]
    path = save_checks(world, *refusals, check("typed", isError=False), check("typed", contains="{}", isError=True))
    results = run(world.editor(), path)
    assert [each["status"] for each in results] == ["error", "error", "error", "error", "failed"]
    causes = ["is denied", "denied by a rule on its arguments", "trust", "'count' is a required", "succeeded"]
    for result, cause in zip(results, causes, strict=True):
        assert cause in result["failures"][0]["message"]
    assert not started.exists()
    with refused("denied", "does not trust this workspace"):
        run(world.editor(workspaceTrusted=False), path)


def test_a_check_can_read_no_secret_and_a_failure_shows_none(world):
    world.env["API_TOKEN"] = SECRET
    world.configure(a=mock())
    variables = {"text": "${API_TOKEN} ${env:API_TOKEN}", "path": "${projectDir}"}
    expected = json.dumps(variables | {"path": str(world.project)})
    path = save_checks(
        world,
        check(arguments=variables, contains=expected),
        check("where", arguments={"env": ["API_TOKEN"]}, contains="?"),
    )
    passed, failed = run(world.editor(), path)
    assert passed["status"] == "passed"
    assert '"API_TOKEN": "***"' in failed["failures"][0]["actual"]


def test_a_saved_result_passes_keeps_comments_and_is_saved_once(world):
    world.configure(a=MODERN)
    path = world.project / ".saarthi/checks/a.json"
    world.write(path, '\ufeff{\r\n  // Mine.\r\n  "checks": []\r\n}\r\n')
    editor, call = world.editor(), {"server": "a", "tool": "add", "arguments": {"a": 2, "b": 40}}
    result = editor.rpc("callTool", **call, origin="user")
    assert editor.rpc("saveCheck", **call, result=result) == editor.rpc("saveCheck", **call, result=result)
    text = path.read_bytes().decode()
    assert text.startswith("\ufeff{\r\n  // Mine.\r\n")
    assert '"result": 42' in text
    assert statuses(editor, path) == ["passed"]


def test_a_past_call_is_saved_without_its_defaults_and_never_with_a_secret(world):
    world.env["API_TOKEN"] = SECRET
    world.configure(a=mock(tools={"echo": {"arguments": {"key": "${API_TOKEN}"}}}))
    editor = world.editor()
    result = editor.call("a", "echo", {"path": str(world.project / "a.txt")})
    editor.call("a", "echo", {"other": SECRET})
    with_secret, plain = (each["id"] for each in editor.rpc("history")["calls"])
    editor.rpc("saveCheck", callId=plain)
    editor.rpc("saveCheck", server="a", tool="echo", result=result)
    with refused("invalidArguments", "masked"):
        editor.rpc("saveCheck", callId=with_secret)
    with refused("invalidArguments", "hold a secret"):
        editor.rpc("saveCheck", server="a", tool="echo", arguments={"other": SECRET})
    assert json.loads((world.project / ".saarthi/checks/a.json").read_text())["checks"] == [
        check(name="echo", arguments={"path": "${projectDir}/a.txt"}, isError=False),
        check(name="echo", isError=False),
    ]


def test_a_long_text_is_saved_by_a_line_that_says_something(world):
    world.configure(a=mock())
    text = json.dumps({"city": {"name": "Pune", "about": "x" * 300}}, indent=2)
    world.editor().rpc("saveCheck", server="a", tool="echo", result={"content": [{"type": "text", "text": text}]})
    (saved,) = json.loads((world.project / ".saarthi/checks/a.json").read_text())["checks"]
    assert saved["expect"] == {"contains": '"name": "Pune"'}


@pytest.mark.parametrize("watched", ["src", "src/server.py"])
def test_a_run_right_after_a_save_meets_the_new_code_and_tells_each_result(world, watched):
    world.write(source := world.project / "src/server.py", "1")
    world.configure(a=mock(watchPaths=[watched]))
    editor, path = world.editor(), save_checks(world, check("where", contains="no such text"), check(isError=False))
    before = editor.server("a")["pid"]
    # One event, as a second would restart it again.
    with source.open("a") as file:
        file.write("2")
    results = run(editor, path, runId="r")
    assert json.loads(results[0]["failures"][0]["actual"])["pid"] != before
    assert [each["params"]["result"] for each in editor.inbox if each["method"] == "saarthi/didRunCheck"] == results


def test_a_restart_by_watch_paths_is_announced(world):
    world.write(source := world.project / "server.py", "1")
    world.configure(a=mock(watchPaths=[str(source)]), b=mock())
    editor = world.editor()
    editor.server("a")
    world.write(source, "22")
    assert editor.received("saarthi/didRestart")["params"] == {"servers": ["a"]}
