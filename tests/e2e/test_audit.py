"""Who did what: the history's fields and filters, and the audit file."""

import json

from tests.support.line_client import FULL_ACCESS, LineClient
from tests.support.world import mock, refused

AUDITED = {**FULL_ACCESS, "auditFile": "logs/audit.jsonl"}


def audit_file(world):
    return world.global_file.parent / "logs/audit.jsonl"


def audited(world):
    return [json.loads(line) for line in audit_file(world).read_text().splitlines()]


def test_a_record_names_the_agent_the_project_and_who_approved(world):
    world.configure(FULL_ACCESS, a=mock(disabledTools=["crash"], tools={"where": {"permission": "ask"}}), b=mock())
    editor = world.editor()
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True}
    editor.call("b", "echo")
    editor.call("a", "where", origin="agent")
    codex = LineClient(world, "--agent", "codex")
    for tool in ("a_echo", "a_crash", "b_fail"):
        codex.result(codex.begin_call(tool))
    resource, prompt = codex.request("resources/list")["resources"][0], codex.request("prompts/list")["prompts"][0]
    codex.request("resources/read", uri=resource["uri"])
    codex.request("prompts/get", name=prompt["name"], arguments={"who": "me"})
    codex.close()

    def shown(*filters, keys=("server", "tool")):
        return [tuple(map(each.get, keys)) for each in reversed(world.cli_json("history", *filters)["calls"])]

    editor.rpc("history")
    assert shown(keys=("agent", "kind", "decision", "approvedBy")) == [
        (None, None, "allowed", "user"),
        (None, None, "approved", "editor"),
        ("codex", None, "allowed", "rule"),
        ("codex", None, "denied", None),
        ("codex", None, "allowed", "rule"),
        ("codex", "resource", "allowed", None),
        ("codex", "prompt", "allowed", None),
    ]
    assert set(shown(keys=("project",))) == {(str(world.project),)}
    assert shown("--agent", "user") == [("b", "echo")]
    assert shown("--agent", "Codex", "--outcome", "failed") == [("a", "crash"), ("b", "fail")]
    assert shown("--server", "a", "--outcome", "denied") == [("a", "crash")]
    assert "one of ok" in world.cli("history", "--outcome", "fine", status=2).stderr


def test_a_crash_cannot_hide_a_call(world):
    world.configure(AUDITED, s=mock())
    editor = world.editor()
    editor.begin_call("s", "hang", {"n": 1})
    editor.call("s", "wait_for", {"method": "tools/call", "count": 2})
    editor.process.kill()
    [call] = (each for each in world.cli_json("history", "--outcome", "sent")["calls"] if each["tool"] == "hang")
    assert call["arguments"] == {"n": 1}
    assert [each["outcome"] for each in audited(world) if each["id"] == call["id"]] == ["sent"]


def test_the_audit_file_is_masked_and_outlasts_a_clear(world):
    world.cli("secret", "set", "KEY", stdin="s3cr3t-value-1")
    world.configure(AUDITED, s=mock(disabledTools=["crash"]))
    world.cli("call", "s", "echo", "text=s3cr3t-value-1")
    world.cli("call", "s", "crash", status=1)
    assert "audit.jsonl is unchanged" in world.cli("history", "--clear").stdout
    sent, done, denied = audited(world)
    assert [each["outcome"] for each in (sent, done, denied)] == ["sent", "ok", "denied"]
    assert sent["id"] == done["id"] != denied["id"]
    assert done["arguments"] == {"text": "***"}
    audit_file(world).write_text('{"cut')
    world.cli("call", "s", "echo")
    assert json.loads(audit_file(world).read_text().splitlines()[1])["outcome"] == "sent"


def test_no_call_is_sent_while_the_audit_file_cannot_be_written(world):
    ledger = world.root / "ledger"
    world.configure(AUDITED, s=mock(options={"ledger": str(ledger)}))
    audit_file(world).mkdir(parents=True)
    editor = world.editor()
    with refused("unavailable", "audit file"):
        editor.call("s", "echo", {"n": 1})
    assert "audit file" in editor.problem(world.global_file, "path-not-found")["message"]
    audit_file(world).rmdir()
    editor.call("s", "echo", {"n": 2})
    assert ledger.read_text() == "2\n"


def test_a_call_that_ends_after_a_clear_does_not_replace_another(world):
    world.configure(s=mock())
    editor = world.editor()
    _, waiting = editor.begin_call("s", "wait_for", {"method": "prompts/get"})
    editor.call("s", "wait_for", {"method": "tools/call", "count": 2})
    world.cli("history", "--clear")
    world.cli("call", "s", "echo")
    editor.rpc(
        "getPrompt",
        server="s",
        prompt=editor.rpc("listPrompts", wait=True)["prompts"][0]["name"],
        arguments={"who": "me"},
    )
    waiting.result(30)
    assert [each.get("kind", each["tool"]) for each in editor.rpc("history")["calls"]] == ["prompt", "echo"]
