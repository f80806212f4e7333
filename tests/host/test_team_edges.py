"""A team's rules where they are misspelt, misplaced or changed behind a colleague's back."""

import json

import pytest

from tests.support.line_client import LineClient
from tests.support.world import mock, refused

TOKEN, PASSWORD = "ghp_" + "a1B2c3D4e5" * 4, "Zq81hunter2xx"
ONLY_A = {"repo": {"enum": ["a"]}}


def test_a_limit_under_a_misspelt_name_holds_for_an_allowed_tool(world):
    tools = {"Echo": {"require": ONLY_A}, "ech": {"require": {"size": {"maximum": 1}}}}
    world.configure(s=mock(alwaysAllow=["echo"], tools=tools))
    editor = world.editor()
    assert editor.value("s", "echo", {"repo": "a", "size": 1})
    for arguments in ({"repo": "b", "size": 1}, {"repo": "a", "size": 2}):
        with refused("denied", "rule on its arguments"):
            editor.call("s", "echo", arguments)


def test_a_milder_rule_under_another_misspelling_does_not_displace_a_deny(world):
    world.configure(s=mock(disabledTools=["Ech*"], tools={"ech": {"permission": "ask", "require": ONLY_A}}))
    with refused("denied", "disabledTools"):
        world.editor().call("s", "echo", {"repo": "a"})


def test_a_misplaced_limit_stops_its_server(world):
    in_docs = {"path": {"inside": ["docs"]}}
    rules = [
        *(in_docs, ONLY_A, in_docs["path"], {"size": {"maximum": 1}}, {"limits": ONLY_A}),
        {"require": {"repo": {"then": {"const": "a"}}}},
        {"require": {"repo": {"enum": ["a"]}, "REPEATED": {"maxLength": 9}}},
    ]
    entries = [
        *({"tools": {"echo": each}} for each in rules),
        *({"tools": {"require": {"echo": in_docs}}}, {"echo": {"require": ONLY_A}}, {"rules": in_docs}),
    ]
    servers = {f"s{number}": mock(**each) for number, each in enumerate(entries)}
    servers["fine"] = mock(tools={"echo": {"arguments": {"filter": {"pattern": "*.md"}}, "x-note": ONLY_A}})
    world.write(world.global_file, json.dumps({"mcpServers": servers}).replace("REPEATED", "repo"))
    assert [each["name"] for each in world.cli_json("list")["servers"] if each["state"] != "invalid"] == ["fine"]
    world.configure_project(s=mock(tools={"echo": {"arguments": in_docs}}))
    assert "warning[invalid-arguments]: This is a default" in world.cli("check", "--ci", status=1).stdout


def test_a_wrong_word_for_the_audit_file_stops_all_calls(world):
    world.configure({"auditLog": "calls.jsonl"}, s=mock())
    assert 'Did you mean "auditFile"?' in world.cli("call", "s", "echo", status=1).stderr


def test_a_new_limit_reads_no_variable_before_it_is_trusted(world):
    world.env["CUSTOMER"] = "not for the agent"
    world.configure_project(reads=mock(), plain=mock())
    world.cli("trust", "--yes")
    world.configure_project(
        reads=mock(tools={"echo": {"require": {"repo": {"const": "${CUSTOMER}"}}}}),
        plain=mock(tools={"echo": {"require": {"repo": {"const": "${projectDir}"}}}}),
    )
    assert "untrusted" in world.cli("call", "reads", "echo", status=1).stderr
    assert "rule on its arguments" in world.cli("call", "plain", "echo", status=1).stderr


def test_a_tilde_that_would_reach_the_server_is_denied(world):
    world.configure(s=mock(tools={"echo": {"require": {"to": {"properties": {"path": {"inside": ["~"]}}}}}}))
    editor = world.editor()
    assert editor.value("s", "echo", {"to": {"path": str(world.home / "a")}})
    with refused("denied", "not an absolute path"):
        editor.call("s", "echo", {"to": {"path": "~/a"}})


@pytest.mark.parametrize("key", ["settings", "'settings'"])
def test_project_settings_with_wrong_quotes_stop_global_servers(world, key):
    world.configure(s=mock())
    world.write(world.project_file, f'{{{key}: {{"mode": "read-only"}}}}')
    assert "Nothing starts until this is mended" in world.cli("call", "s", "echo", status=1).stderr


def test_a_misspelt_wrapper_does_not_empty_the_lock_file(world):
    world.configure_project(s=mock())
    world.cli("lock", "--trust")
    world.write(world.project_file, {"mcpServer": {"s": mock()}})
    assert "Mend the file first" in world.cli("lock", "--trust", status=1).stderr


def test_ci_finds_a_secret_outside_the_values_in_use_and_prints_none(world):
    lines = [
        '{"mcpServers": {"s": {"command": "x",',
        f'// "env": {{"API_TOKEN": "{PASSWORD}"}},',
        f'"description": "Sign in with {TOKEN}",',
        f'"env": {{"DB_PASSWORD": "${{PW:-{PASSWORD}2}}"}},',
        f'"args": ["{TOKEN}"]}},',
        f"// token: required, such as ghp_{'x' * 36}",
        f'"t": {{"command": "x --password {PASSWORD}3", "env": {{"DB_PASSWORD": "${{PW:-postgres}}"}}}}}}}}',
    ]
    world.write(world.project_file, "\n".join(lines))
    found = world.cli_json("check", "--ci", status=1)["problems"]
    assert [each["range"]["start"]["line"] for each in found if each["code"] == "plaintext-secret"] == [1, 2, 3, 4]
    printed = world.cli("check", "--ci", status=1).stdout
    assert TOKEN not in printed
    assert PASSWORD not in printed


def test_the_audit_file_masks_a_token_that_only_the_call_has(world):
    world.configure({"auditFile": "calls.jsonl"}, s=mock())
    world.editor().call("s", "echo", {"content": f"a\n{TOKEN}"})
    lines = world.global_file.with_name("calls.jsonl").read_text().splitlines()
    assert [json.loads(each)["arguments"] for each in lines] == [{"content": "a\n***"}] * 2


def test_an_agent_is_told_that_the_project_has_every_call_asked_about(world):
    world.configure({"mode": "auto"}, s=mock(alwaysAllow=["echo"]))
    world.write(world.project_file, {"settings": {"mode": "ask"}})
    said = LineClient(world, "--ask-timeout", 1).said("s_echo")
    assert "in the project's settings" in said
    assert "alwaysAllow" not in said
