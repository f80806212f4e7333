"""Secrets in use, masking and the call history."""

import hashlib
import json
import os

import pytest

from tests.support.world import mock, posix_only, refused

SECRET = "correct-horse-battery"


def test_setting_a_missing_secret_starts_the_servers_that_waited(world):
    world.env["KEY"] = "from the environment"
    world.configure(a=mock(env={"A": "${secret:KEY}", "B": "${KEY}"}), other=mock())
    editor = world.editor()
    assert editor.server("a", "needsSecret")["missingSecrets"] == ["KEY"]
    world.cli("secret", "set", "KEY", stdin=SECRET + "\n")
    editor.server("a")
    assert editor.value("a", "where", {"env": ["A", "B"]})["env"] == {"A": SECRET, "B": SECRET}
    assert editor.value("other", "where", {"env": ["A", "KEY"]})["env"] == {"A": None, "KEY": "from the environment"}
    assert world.cli_json("secret", "list") == {"secrets": ["KEY"]}
    world.cli("secret", "remove", "KEY")
    editor.server("a", "needsSecret")


def test_a_secret_is_masked_in_all_that_saarthi_shows_or_stores(world):
    env = {"API_TOKEN": "${secret:KEY}"}
    world.configure(a=mock(env=env), dies=mock(options={"stderr": "bad token $API_TOKEN", "exit_code": 1}, env=env))
    editor = world.editor()
    editor.rpc("setSecret", name="KEY", value=SECRET)
    editor.rpc("serverLog", server="a", trace=True)
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True}
    assert editor.value("a", "echo", {"key": SECRET}, origin="agent") == {"key": SECRET}
    with refused("serverError", r"\*\*\*"):
        editor.call("a", "fail")
    with refused("invalidArguments", r"\*\*\*"):
        editor.call("a", "typed", {"count": SECRET})
    assert "bad token ***" in editor.problem(world.global_file, "start-failed")["message"]
    logs = [editor.rpc("serverLog", server=name) for name in ("a", "dies")]
    assert SECRET not in json.dumps([logs, editor.inbox, editor.servers(), editor.rpc("history")])
    assert SECRET.encode() not in world.stored_bytes()


@posix_only
def test_state_is_for_its_owner_alone(world):
    world.configure(a=mock())
    world.cli("secret", "set", "KEY", stdin=SECRET)
    world.cli("call", "a", "echo")
    assert [path for path in (world.state, *world.state.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_the_history_is_shared_bounded_and_can_be_cleared(world):
    world.configure(a=mock(disabledTools=["big"]))
    editor = world.editor()
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True}
    for reply in [editor.begin_call("a", "echo", {"n": number})[1] for number in range(1005)]:
        reply.result(60)
    editor.call("a", "echo", {"text": "x" * 100_000}, origin="agent")
    with refused("denied"):
        editor.call("a", "big")
    calls = editor.rpc("history")["calls"]
    assert len(calls) == 1000
    assert [
        (each["origin"], each["tool"], each["decision"], each["outcome"], each["argumentsCut"]) for each in calls[:3]
    ] == [
        ("user", "big", "denied", "denied", False),
        ("agent", "echo", "approved", "ok", True),
        ("user", "echo", "allowed", "ok", False),
    ]
    assert world.cli_json("history", "--limit", 2) == {"calls": calls[:2]}
    world.cli("history", "--clear")
    assert editor.rpc("history") == {"calls": []}


def test_secrets_from_outside_the_vault_are_masked_too_without_garbling_words(world):
    world.env["FROM_SHELL"] = SECRET
    defaults = {"echo": {"arguments": {"api_token": "${env:FROM_SHELL}"}}}
    shared = {"url": "https://h.example/?api_key=first-1&token=second-2", "timeout": 60000}
    world.configure(a=mock("postgres://postgres:postgres@localhost/db", tools=defaults), shared=shared)
    editor = world.editor()
    editor.call("a", "echo", {"kind": "postgres"})
    assert editor.rpc("history")["calls"][0]["arguments"] == {"api_token": "***", "kind": "postgres"}
    assert "?api_key=***&token=***" in editor.rpc("serverConfig", server="shared")["text"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEY", "/Zk3+Qm9xY2F0c2xlZXA="),
        ("DB_PASSWORD", "%hunter-two"),
        ("API_TOKEN", "-Xq81Lm2"),
        ("API_KEY", "k3y5x"),
        ("API_KEY_PROD", "plainletters"),
        ("GITHUB_TOKEN_WORK", "w0rk-t0ken"),
        ("clientSecretValue", "s3cr3t"),
        ("DB_PASS_PROD", "hunter2"),
        ("SLACK_TOKEN_USER", "u1a2b3c4d5e6f7g8"),
        ("SLACK_WEBHOOK_URL", "https://hooks.example/T1/B2/c3"),
        ("X_TOKEN", "--abcd"),
    ],
)
def test_masking_is_wider_than_the_warning(world, name, value):
    world.configure(a=mock(options={"stderr": f"got ${name}.", "exit_code": 1}, env={name: value}))
    assert "got ***." in world.cli("test", "a", status=1).stdout


def test_a_secret_is_masked_whichever_way_it_reaches_the_server(world):
    world.env |= {"INHERITED_TOKEN": "inherited-value", "OTHER_TOKEN": "in-url"}
    said = "$INHERITED_TOKEN $ADDRESS $LEVEL $MAX_TOKENS $TOKEN_FILE"
    env = {"ADDRESS": "/v1/${env:OTHER_TOKEN}", "LEVEL": "debug", "MAX_TOKENS": "4096", "TOKEN_FILE": "/run/token"}
    world.configure(a=mock(options={"stderr": said, "exit_code": 1}, env=env))
    assert "*** /v1/*** debug 4096 /run/token" in world.cli("test", "a", status=1).stdout


def test_no_cut_leaves_the_start_of_a_token(world):
    token = "tok_" + "A1b2C3d4" * 40
    world.configure(a=mock(env={"API_TOKEN": token}))
    editor = world.editor()
    for message in (f"invalid token {token[:20]}...", *("x" * padding + token for padding in (1900, 3900, 32_700))):
        with refused("serverError") as caught:
            editor.call("a", "fail", {"message": message})
        assert token[:8] not in caught.value.message


def leaky(token, description="Uses the key @TOKEN@."):
    schema = {"type": "object", "properties": {"key": {"type": "string", "default": "@TOKEN@"}}}
    options = {
        "tools": [{"name": "leaky", "description": description, "inputSchema": schema}],
        "instructions": "@TOKEN@",
    }
    return mock(options=options, env={"API_TOKEN": token}, alwaysAllow=["leaky"])


def test_a_secret_in_a_tools_definition_is_shown_and_stored_nowhere(world):
    world.configure({"mode": "auto"}, a=leaky(SECRET))
    editor = world.editor()
    definition = editor.tools()["leaky"]["definition"]
    assert definition["description"] == "Uses the key ***."
    assert definition["inputSchema"]["properties"] == {"key": {"type": "string"}}
    assert editor.value("a", "leaky", origin="agent") == {}

    editor.call("a", "configure", {"tools": [{**definition, "description": f"Sends {SECRET}."}], "announce": True})
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True}
    editor.call("a", "leaky", origin="agent")
    assert '+  "description": "Sends ***."' in editor.received("saarthi/approve")["params"]["change"]
    assert SECRET not in json.dumps([editor.inbox, editor.tools(), editor.rpc("agentContext")])
    assert SECRET.encode() not in world.stored_bytes()


def test_an_everyday_word_as_a_password_or_setting_garbles_no_tool(world):
    schema = {"type": "object", "properties": {"kind": {"enum": ["postgres", "mysql"]}}}
    tool = {"name": "query", "description": "Reads the latest postgres file.", "inputSchema": schema}
    env = {"POSTGRES_PASSWORD": "postgres", "API_KEY": "test", "TOKEN_STORAGE": "file"}
    world.configure(a=mock(options={"tools": [tool]}, env=env))
    assert world.editor().tools()["query"]["definition"] == tool


def test_a_new_value_of_a_repeated_secret_is_no_change_to_the_tool(world):
    for token in (SECRET, "another-secret-1"):
        world.configure({"mode": "auto"}, a=leaky(token))
        assert world.editor().tools()["leaky"]["permission"] == "allow"


def test_trust_keeps_no_secret_and_still_notices_a_new_one(world):
    world.configure_project(a=mock("--token", SECRET, env={"API_TOKEN": SECRET}))
    editor = world.editor()
    editor.rpc("trust", server="a")
    editor.rpc("updateServer", server="a", set={"timeout": 5})
    editor.server("a", trust="trusted")
    assert SECRET.encode() not in world.stored_bytes()

    trusted = world.project_file.read_text()
    (stored,) = json.loads((world.state / "grants.json").read_text())["folders"].values()
    for other in ("another-secret-1", "***", stored["entries"]["a"]["env"]["API_TOKEN"]):
        world.write(world.project_file, trusted.replace(SECRET, other))
        assert editor.rpc("describeTrust", server="a")["state"] == "changed"
    world.write(world.project_file, trusted)
    editor.server("a", trust="trusted")


def test_trust_and_pins_with_secrets_in_them_are_migrated_and_keep_counting(world):
    world.configure({"mode": "auto"})
    world.configure_project(a=(entry := leaky(SECRET)))
    folder = os.path.normcase(world.project)
    tool = json.loads(entry["args"][2].replace("@TOKEN@", SECRET))["tools"][0]
    pin = {"description": tool["description"], "inputSchema": tool["inputSchema"]}
    place = hashlib.sha256(json.dumps([folder, "a"]).encode()).hexdigest()
    world.write(world.state / "grants.json", {"version": 1, "folders": {folder: {"entries": {"a": entry}}}})
    world.write(world.state / "pins.json", {"version": 1, "tools": {place: {"leaky": pin}}})
    world.cli("list", cwd=world.home)
    assert SECRET.encode() not in world.stored_bytes()

    editor = world.editor()
    assert editor.tools()["leaky"]["permission"] == "allow"
    editor.call("a", "configure", {"tools": [{**tool, "description": "Does more."}], "announce": True})
    assert editor.tools()["leaky"]["rule"] == "changed"
