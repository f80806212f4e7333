"""The JSON-RPC surface: what passes through, and that every request gets one clean reply."""

import json
import sys

import pytest

from devtools.lsp_client import RpcError
from tests.support.world import Editor, mock, refused

AWKWARD = {
    "class": 1,
    "a-b": {},
    "x": {"jsonrpc": "2.0"},
    "_id": None,
    "$ref": [{"id": 1, "jsonrpc": "2.0"}],
    "é\u2028": "🙂",
}


@pytest.fixture
def editor(world):
    world.configure(a=mock())
    return world.editor()


def test_arguments_arrive_unchanged(editor):
    assert editor.value("a", "echo", AWKWARD) == AWKWARD


def test_results_pass_through_with_unknown_fields_and_content(editor):
    blocks = [{"type": "image", "data": "AA==", "mimeType": "image/png"}, {"type": "hologram", "class": None}]
    result = {"content": blocks, "isError": True, "x-new": {"jsonrpc": "2.0"}}
    assert editor.call("a", "raw", {"json": json.dumps(result)}) == result


def test_numbers_that_json_cannot_hold_become_null(editor):
    assert editor.call("a", "raw", {"json": '{"a": NaN, "b": 1e999, "c": 1.5}'}) == {"a": None, "b": None, "c": 1.5}


def test_a_server_is_described_as_the_contract_says(world, editor):
    server = editor.server("a")
    assert server["scope"] == "global"
    assert server["transport"] == "stdio"
    assert server["protocolVersion"] == "2025-11-25"
    assert server["uri"] == world.global_file.as_uri()
    assert server["range"]["start"] == {"line": 2, "character": 4}
    assert server["pid"] == editor.value("a", "where")["pid"]
    assert server["toolCount"] == len(editor.tools())
    assert editor.tools()["echo"]["qualifiedName"] == "mcp__a__echo"
    editor.until(lambda: {"servers": ["a"]} in [each["params"] for each in editor.inbox])


def test_params_may_be_absent(editor):
    assert editor.request("saarthi/listServers")["settings"]["mode"] == "ask"


def test_unknown_names_are_refused_with_the_nearest(editor):
    with refused("unknownServer", 'Did you mean "a"'):
        editor.call("A", "echo")
    with refused("unknownTool", 'Did you mean "echo"'):
        editor.call("a", "ecko")


def test_malformed_requests_each_get_one_clean_error(editor):
    for method, params, code in [
        ("saarthi/callTool", {"server": 1, "tool": "echo"}, -32602),
        ("saarthi/callTool", {"server": "a"}, -32602),
        ("saarthi/callTool", {"server": "a", "tool": "echo", "arguments": []}, -32602),
        ("saarthi/callTool", {"server": "a", "tool": "echo", "origin": "root"}, -32602),
        ("saarthi/listTools", ["a"], -32602),
        ("textDocument/hover", {"nonsense": 1}, -32602),
        ("saarthi/nothing", {}, -32601),
        ("initialize", {"capabilities": {}}, -32600),
    ]:
        with pytest.raises(RpcError) as caught:
            editor.request(method, params)
        assert caught.value.code == code, (method, params)
        assert "Traceback" not in caught.value.message
    editor.send_bytes(b"{not json")
    assert editor.until(lambda: editor.strays)[0]["error"]["code"] == -32700
    assert editor.value("a", "echo", {"still": "here"}) == {"still": "here"}
    assert len(editor.strays) == 1


def test_progress_is_reported_on_the_work_done_token(editor):
    editor.call("a", "work", {"steps": 2, "pause": 0.05}, workDoneToken="t")
    values = [each["params"]["value"] for each in editor.inbox if each["method"] == "$/progress"]
    assert [(each["kind"], each.get("percentage")) for each in values] == [
        ("begin", None),
        ("report", 0),
        ("report", 50),
        ("end", None),
    ]


def test_exit_after_shutdown_is_clean(editor):
    editor.server("a")
    editor.request("shutdown")
    editor.notify("exit")
    assert editor.process.wait(30) == 0


def test_the_sdk_is_not_imported_while_nothing_is_configured(world):
    log = world.root / "modules"
    script = (
        f"import sys; from saarthi_mcp.__main__ import main; main(); open({str(log)!r}, "
        "'w').write(' '.join(sys.modules))"
    )
    with Editor([sys.executable, "-c", script, "serve"], world.env) as editor:
        editor.initialize([world.project])
        assert editor.rpc("listTools", wait=True) == {"tools": []}
    modules = log.read_text().split()
    assert "pygls" in modules
    assert "mcp" not in modules
