"""Adding what was pasted: the preview, the blanks and the vault."""

import json
import sys

import pytest

from tests.support.terminal import Terminal
from tests.support.world import PARKED, mock, posix_only, refused

KEY = "k3Jq9xV2mZp7Lw4Rt8Yb"
README = """```jsonc
{
  "inputs": [{"id": "team", "description": "Your team", "default": "blue"}, {"id": "pin", "password": true}],
  "servers": {
    // Notes
    "notes": {
      "command": "x",
      "args": ["/path/to/notes", "--team", "${input:team}"],
      "env": {
        "API_KEY": "fc-YOUR_API_KEY", // From the dashboard
        // "OLD_TOKEN": "z1x2c3v4b5n6",
        "PIN": "${input:pin}"
      }
    }
  }
}
```"""
WRITTEN = """// Notes
"mine": {
  "command": "x",
  "args": ["~/notes", "--team", "blue"],
  "env": {
    "API_KEY": "${secret:API_KEY}", // From the dashboard
    // "OLD_TOKEN": "***",
    "PIN": "${secret:pin}"
  }
}"""


def servers_in(path):
    return json.loads(path.read_text())["mcpServers"]


def vault_of(editor):
    return editor.rpc("listSecrets")["secrets"]


def test_the_preview_asks_for_the_blanks_writes_nothing_and_is_what_gets_written(world):
    editor, params = world.editor(), {"scope": "global", "text": README, "name": "mine", "useVault": True}
    blanks = editor.rpc("previewServer", **params)["blanks"]
    assert [(each["label"], each["secret"], each["required"]) for each in blanks] == [
        ("/path/to/notes", False, True),
        ("team", False, False),
        ("API_KEY", True, False),
        ("pin", True, False),
    ]
    with refused("invalidArguments", "in place of /path/to/notes"):
        editor.rpc("addServer", **params)
    with refused("invalidArguments", "API_KEY is still a sample"):
        editor.rpc("addServer", **params, values={"/path/to/notes": "~/notes", "API_KEY": "<your key>"})
    params["values"] = {"/path/to/notes": "~/notes", "API_KEY": KEY, "pin": "7"}
    assert editor.rpc("previewServer", **params)["text"] == WRITTEN
    assert (vault_of(editor), world.global_file.exists()) == ([], False)
    assert editor.rpc("addServer", **params) == {"added": ["mine"]}
    assert WRITTEN.replace("\n", "\n    ") in world.global_file.read_text()
    assert vault_of(editor) == ["API_KEY", "pin"]


def test_a_server_waits_for_a_secret_that_was_left_empty_and_gets_no_other(world):
    editor = world.editor()
    editor.rpc("setSecret", name="API_KEY", value="someone-elses")
    text = json.dumps({"a": mock(env={"API_KEY": "xoxb-your-bot-token"})})
    assert editor.rpc("addServer", scope="global", text=text, useVault=True) == {"added": ["a"]}
    assert editor.servers()["a"]["missingSecrets"] == ["API_KEY_2"]
    assert editor.rpc("testServer", server="a")["ok"] is False
    assert vault_of(editor) == ["API_KEY"]


def test_the_server_gets_a_secret_without_its_export_and_quotes(world):
    editor, received = world.editor(), world.root / "received"
    script = "import os, sys; open(sys.argv[1], 'w').write(os.environ['API_KEY'])"
    entry = {"command": sys.executable, "args": ["-c", script, str(received)]}
    editor.rpc("addServer", scope="global", name="a", config=entry, env=[f'export API_KEY="{KEY}"'], useVault=True)
    editor.rpc("testServer", server="a")
    assert received.read_text() == KEY


@pytest.mark.parametrize(
    ("params", "entry"),
    [
        ({"config": {"command": "x", "env": {"TOKEN": "my-token"}}}, {"command": "x", "env": {"TOKEN": "my-token"}}),
        ({"url": "http://localhost:1/{id}"}, {"url": "http://localhost:1/{id}"}),
        (
            {"commandLine": r"x \d+ #fff a$BC /path/to/a"},
            {"command": "x", "args": [r"\d+", "#fff", "a$BC", "/path/to/a"]},
        ),
        ({"commandLine": "x mcp add a b"}, {"command": "x", "args": ["mcp", "add", "a", "b"]}),
        ({"commandLine": "x My\\ Docs \\\n a"}, {"command": "x", "args": ["My Docs", "a"]}),
    ],
)
def test_an_entry_that_was_not_pasted_is_written_as_it_was_given(world, params, entry):
    world.editor().rpc("addServer", scope="global", name="a", **params)
    assert servers_in(world.global_file) == {"a": entry}


def test_an_exported_secret_goes_to_the_vault_from_wherever_the_line_reads_it(world):
    text = f"export TOKEN={KEY}\nclaude mcp add a -- x $TOKEN"
    world.editor().rpc("addServer", scope="global", text=text, useVault=True)
    assert servers_in(world.global_file) == {"a": {"command": "x", "args": ["${secret:TOKEN}"]}}


def test_what_may_be_real_gets_a_field_and_stays_if_that_is_left_empty(world):
    env = {"API_KEY": "", "DB_PASSWORD": "password"}
    entry = {"command": "x", "args": ["/Users/its-author/a.js", "/tmp:/home/app/data"], "env": env}
    editor, params = world.editor(), {"scope": "global", "text": json.dumps({"a": entry})}
    blanks = editor.rpc("previewServer", **params)["blanks"]
    assert [each["label"] for each in blanks] == ["/Users/its-author/a.js", "API_KEY", "DB_PASSWORD"]
    assert not any(each["required"] for each in blanks)
    editor.rpc("addServer", **params, values={"API_KEY": KEY})
    assert servers_in(world.global_file) == {"a": {**entry, "env": {**env, "API_KEY": KEY}}}


def test_an_input_that_has_a_field_gets_no_other_advice(world):
    text = json.dumps({"a": mock("${input:team}")})
    assert world.editor().rpc("previewServer", scope="global", text=text)["warnings"] == []


@posix_only
def test_a_terminal_asks_for_each_blank(world):
    terminal = Terminal(world, "add", "a", "--paste", "API_KEY=YOUR_KEY x /path/to/notes")
    terminal.answer("Its value:", "~/notes")
    terminal.answer("Value of API_KEY", KEY)
    assert KEY not in terminal.read_until("Added")
    expected = {"command": "x", "args": ["~/notes"], "env": {"API_KEY": "${secret:API_KEY}"}}
    assert servers_in(world.global_file) == {"a": expected}


@posix_only
def test_secret_set_checks_the_name_and_says_what_it_replaces_before_it_asks(world):
    world.configure(a={**PARKED, "env": {"A": "${secret:KEPT}"}})
    world.cli("secret", "set", "KEPT", stdin=KEY)
    assert "used by a" in Terminal(world, "secret", "set", "KEPT").answer("Value of KEPT", KEY)
    assert "Value of" not in Terminal(world, "secret", "set", "a b").read_until("only letters")


def test_a_refused_add_leaves_the_vault_as_it_was(world):
    world.configure(a=PARKED)
    editor = world.editor()
    with refused("conflict"):
        editor.rpc("addServer", scope="global", name="a", commandLine=f"API_KEY={KEY} x", useVault=True)
    assert vault_of(editor) == []


@posix_only
def test_a_failed_write_takes_its_own_secrets_out_again(world):
    world.configure(a=PARKED)
    world.global_file.chmod(0o444)
    world.write(source := world.root / "theirs.json", {"mcpServers": {"b": {**PARKED, "env": {"API_KEY": KEY}}}})
    editor = world.editor()
    editor.rpc("setSecret", name="SHARED_KEY", value=KEY)
    for method, params in {
        "addServer": {"name": "b", "text": f"SHARED_KEY={KEY} API_KEY=q8w7e6r5t4 x", "useVault": True},
        "newServer": {"name": "b", "secrets": {"API_KEY": KEY}},
        "importServers": {"file": str(source), "write": True},
    }.items():
        with refused("invalidConfig", "read-only"):
            editor.rpc(method, scope="global", **params)
        assert vault_of(editor) == ["SHARED_KEY"]


def test_a_hidden_entry_is_announced_and_its_own_secrets_are_asked_for(world):
    world.configure_project(a=mock(env={"A": "${secret:OF_PROJECT}"}))
    editor, params = world.editor(), {"scope": "global", "name": "a", "text": "A=${secret:OF_GLOBAL} x"}
    assert "is used in place of this one" in editor.rpc("previewServer", **params)["warnings"][0]
    assert editor.rpc("addServer", **params)["missingSecrets"] == {"a": ["OF_GLOBAL"]}


def test_all_that_an_import_masks_goes_to_the_vault_and_counts_as_imported(world):
    entry = {"command": "x", "args": ["--session", "a1b2c3d4e5", f"https://h/{KEY}"], "env": {"API_KEY": KEY}}
    world.write(world.project / ".cursor/mcp.json", {"mcpServers": {"a": entry}})
    assert "*** goes to the vault" in world.cli("import").stdout
    assert servers_in(world.project_file)["a"] == {
        "command": "x",
        "args": ["--session", "${secret:A_SESSION}", "https://h/${secret:API_KEY}"],
        "env": {"API_KEY": "${secret:API_KEY}"},
    }
    assert world.cli_json("import")["sources"][0]["entries"][0]["present"] is True


def test_an_import_shows_a_sample_that_it_writes_and_moves_a_key_beside_one(world):
    env = {"PASSWORD": "changeme", "DB": f"postgres://me:{KEY}@db.example.com/a"}
    world.write(world.project / ".cursor/mcp.json", {"mcpServers": {"a": {"command": "x", "env": env}}})
    shown = world.cli("import").stdout
    assert '"PASSWORD": "changeme"' in shown
    assert KEY not in shown + world.project_file.read_text()


def test_a_new_secret_takes_no_name_that_another_new_entry_reads(world):
    text = json.dumps({"a": {**PARKED, "env": {"API_KEY": KEY}}, "b": {**PARKED, "env": {"K": "${API_KEY}"}}})
    world.cli("add", "--paste", text)
    assert servers_in(world.global_file)["a"]["env"] == {"API_KEY": "${secret:API_KEY_2}"}


def test_the_preview_stays_while_a_variable_is_half_typed(world):
    preview = world.editor().rpc("previewServer", scope="global", text="x /path/to/a", env=["API"])
    assert "NAME=value" in preview["fault"]
    assert len(preview["blanks"]) == 1


def test_names_are_checked_before_anything_else_is_asked(world):
    world.configure(a={**PARKED, "env": {"A": "${secret:KEPT}"}})
    editor = world.editor()
    editor.rpc("setSecret", name="KEPT", value=KEY)
    assert editor.rpc("checkNewServer", name="b") == {}
    assert 'already has "a"' in editor.rpc("checkNewServer", name="a")["fault"]
    assert "API_KEY" in editor.rpc("checkNewServer", name="b", scope="global", secrets=["a-b"])["fault"]
    assert "not empty" in editor.rpc("checkNewServer", name="b", scope="global", directory=str(world.root))["fault"]
    assert editor.rpc("checkSecretName", name="KEPT") == {"exists": True, "usedBy": ["a"]}
    assert "only letters" in editor.rpc("checkSecretName", name="a b")["fault"]


def test_enabling_flips_the_users_key_and_adds_none(world):
    text = """{"mcpServers": {
      "a": {"command": "x",
        // Too slow
        "disabled": %s, // for now
        "enabled": %s},
      "b": {"command": "x"}
    }}"""
    world.write(world.global_file, text % ("true", "false"))
    editor = world.editor()
    for disabled in (None, True, False):
        editor.rpc("updateServer", server="a", set={"disabled": disabled})
        editor.rpc("updateServer", server="b", set={"disabled": False})
        assert world.global_file.read_text() == text % (("true", "false") if disabled else ("false", "true"))


@pytest.mark.parametrize(
    ("words", "stdin", "env"),
    [
        (["--paste", "-"], f"claude mcp add a -e API_KEY={KEY} -- x", {"API_KEY": "${secret:API_KEY}"}),
        (["a", "--paste", "x", "--env", "A=b #c", "--env", "B='d"], "", {"A": "b #c", "B": "'d"}),
        (["a", "--paste", "x", "--env", 'A={"b": "C:\\\\d"}'], "", {"A": '{"b": "C:\\\\d"}'}),
        (["a", "--", "A=b c", "x"], "", {"A": "b c"}),
        (["a", "--paste", "API_KEY=YOUR_KEY x"], "", {"API_KEY": "${secret:API_KEY}"}),
        (["a", "--env", "PASSWORD=changeme", "--", "x"], "", {"PASSWORD": "changeme"}),
    ],
)
def test_the_command_line_reads_the_same(world, words, stdin, env):
    world.cli("add", *words, stdin=stdin)
    assert servers_in(world.global_file) == {"a": {"command": "x", "env": env}}
