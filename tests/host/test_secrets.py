"""The vault, masking and the call history."""

import json

from tests.support.world import SERVERS, mock, posix_only, refused

SECRET = "correct-horse-battery"


def test_setting_a_missing_secret_starts_the_servers_that_waited(world):
    world.env["KEY"] = "from the environment"
    world.configure(a=mock(env={"A": "${secret:KEY}", "B": "${KEY}"}), other=mock())
    editor = world.editor()
    assert editor.server("a", "invalid")["missingSecrets"] == ["KEY"]
    world.cli("secret", "set", "KEY", stdin=SECRET + "\n")
    editor.server("a")
    assert editor.value("a", "where", {"env": ["A", "B"]})["env"] == {"A": SECRET, "B": SECRET}
    assert editor.value("other", "where", {"env": ["A", "KEY"]})["env"] == {"A": None, "KEY": "from the environment"}
    assert world.cli_json("secret", "list") == {"secrets": ["KEY"]}
    world.cli("secret", "remove", "KEY")
    editor.server("a", "invalid")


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


def test_the_key_goes_to_the_keyring_and_its_absence_loses_nothing(world):
    del world.env["SAARTHI_HOME"]
    ring = world.root / "ring"
    world.env |= {
        "PYTHON_KEYRING_BACKEND": "file_keyring.Keyring",
        "PYTHONPATH": str(SERVERS),
        "KEYRING_FILE": str(ring),
    }
    assert "OS keyring" in world.cli("secret", "set", "KEY", stdin=SECRET).stdout
    assert not any(ring.read_bytes() in path.read_bytes() for path in world.home.rglob("*") if path.is_file())
    entry = mock()
    world.cli("add", "a", "--env", "K=${secret:KEY}", "--", entry["command"], *entry["args"])
    away = ring.rename(world.root / "away")
    assert "locked or out of reach" in world.cli("secret", "set", "OTHER", stdin="x", status=1).stderr
    assert "locked or out of reach" in world.cli("list").stdout
    away.rename(ring)
    assert SECRET in world.cli("call", "a", "where", "--args", '{"env": ["K"]}').stdout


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
