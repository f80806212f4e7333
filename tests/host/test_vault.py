"""The vault's key is never replaced, and no secret is written over."""

import json
import shutil
import subprocess

import pytest
from cryptography.fernet import Fernet

from tests.support.world import SAARTHI, mock, refused

SECRET = "correct-horse-battery"


def add_reader(world, name="a", reference="${secret:KEY}"):
    entry = mock()
    world.cli("add", name, "--env", f"K={reference}", "--", entry["command"], *entry["args"])


def value_read(world, name="a"):
    return json.loads(world.cli("call", name, "where", "--args", '{"env": ["K"]}').stdout)["env"]["K"]


def test_the_key_goes_to_the_keyring_and_a_locked_one_loses_nothing(world):
    ring = world.use_keyring()
    assert "OS keyring" in world.cli("secret", "set", "KEY", stdin=SECRET).stdout
    assert not any(ring.read_bytes() in path.read_bytes() for path in world.home.rglob("*") if path.is_file())
    add_reader(world)
    world.env["KEYRING_LOCKED"] = "yes"
    assert "locked or out of reach" in world.cli("secret", "set", "OTHER", stdin="x", status=1).stderr
    assert "locked or out of reach" in world.cli("list").stdout
    del world.env["KEYRING_LOCKED"]
    assert value_read(world) == SECRET


@pytest.mark.parametrize("lost", ["key.json", "the state folder"])
@pytest.mark.parametrize("locked", ["", "yes"])
def test_the_keyrings_key_is_never_replaced(world, lost, locked):
    ring = world.use_keyring()
    world.cli("secret", "set", "KEY", stdin=SECRET)
    add_reader(world)
    key, (key_file,) = ring.read_text(), world.home.rglob("key.json")
    key_file.unlink() if lost == "key.json" else shutil.rmtree(key_file.parent)
    world.env["KEYRING_LOCKED"] = locked
    world.cli("list")
    assert not key_file.exists()
    world.cli("secret", "set", "OTHER", stdin="x", status=int(bool(locked) and lost == "key.json"))
    assert ring.read_text() == key
    if lost == "key.json":
        del world.env["KEYRING_LOCKED"]
        assert value_read(world) == SECRET


@pytest.mark.parametrize(
    "instead", [None, "", json.dumps({"version": 1, "key": "A" * 43 + "="})], ids=["missing", "empty", "another"]
)
def test_without_its_key_the_vault_takes_nothing_and_opens_again_once_that_is_back(world, instead):
    world.cli("secret", "set", "KEY", stdin=SECRET)
    add_reader(world)
    key_file = world.state / "key.json"
    key = key_file.read_text()
    key_file.unlink() if instead is None else key_file.write_text(instead)
    assert "Restore" in world.cli("secret", "set", "OTHER", stdin="x", status=1).stderr
    editor = world.editor()
    assert "KEY cannot be read" in editor.server("a", "needsSecret")["error"]["message"]
    world.write(key_file, key)
    assert editor.server("a")
    assert value_read(world) == SECRET


def test_a_vault_whose_key_is_gone_for_good_can_be_started_afresh(world):
    world.cli("secret", "set", "KEY", stdin="old")
    (world.state / "key.json").unlink()
    world.cli("secret", "remove", "KEY")
    world.cli("secret", "set", "KEY", stdin=SECRET)
    add_reader(world)
    assert value_read(world) == SECRET


def test_a_secret_under_another_key_harms_only_itself_and_nothing_stands_in_for_it(world):
    world.cli("secret", "set", "KEY", stdin=SECRET)
    stored = json.loads((world.state / "secrets.json").read_text())
    stored["secrets"]["ODD"] = Fernet(Fernet.generate_key()).encrypt(b"x").decode()
    world.write(world.state / "secrets.json", stored)
    world.env["ODD"] = "from the environment"
    add_reader(world)
    add_reader(world, "b", "${ODD}")
    assert value_read(world) == SECRET
    assert "ODD cannot be read" in world.cli("call", "b", "echo", status=1).stderr
    world.cli("secret", "set", "ODD", stdin="again")
    assert value_read(world, "b") == "again"


def test_what_is_stored_after_the_state_folder_was_deleted_stays(world):
    add_reader(world)
    editor = world.editor()
    editor.rpc("setSecret", name="KEY", value="first")
    editor.call("a", "echo")
    editor.rpc("history")
    # Moved first, as the editor makes the folder again for its inbox, even halfway through a removal.
    shutil.rmtree(world.state.rename(world.state.with_name("deleted")))
    editor.rpc("setSecret", name="KEY", value=SECRET)
    editor.call("a", "echo", {"after": True})
    editor.rpc("history")
    assert world.cli_json("history")["calls"][0]["arguments"] == {"after": True}
    assert value_read(world) == SECRET


def test_first_secrets_from_several_processes_share_one_key(world):
    names = ["A", "B", "C", "D"]
    setting = [world.spawn([SAARTHI, "secret", "set", name], stdin=subprocess.PIPE) for name in names]
    for name, process in zip(names, setting, strict=True):
        process.stdin.write(name.lower())
        process.stdin.close()
    assert [process.wait(60) for process in setting] == [0] * 4
    add_reader(world, reference="".join(f"${{secret:{name}}}" for name in names))
    assert value_read(world) == "abcd"


def test_a_new_servers_secret_never_takes_or_gets_another_servers(world):
    world.configure(a=mock(env={"K": "${secret:API_KEY}"}), waiting=mock(env={"K": "${secret:API_KEY_2}"}))
    editor = world.editor()
    editor.rpc("setSecret", name="API_KEY", value=SECRET)
    pid = editor.server("a")["pid"]
    editor.rpc("newServer", name="given", scope="global", secrets={"API_KEY": "its own"})
    editor.rpc("newServer", name="later", scope="global", secrets={"API_KEY": ""})
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True}
    editor.call("saarthi", "create_server", {"name": "agents", "secrets": ["API_KEY"]}, origin="agent")
    entries = json.loads(world.global_file.read_text())["mcpServers"]
    assert [entries[name]["env"]["API_KEY"] for name in ("given", "later", "agents")] == [
        f"${{secret:API_KEY_{number}}}" for number in (3, 4, 5)
    ]
    assert editor.server("a")["pid"] == pid
    assert value_read(world) == SECRET
    with refused("unavailable", "API_KEY_2 is not in the vault"):
        editor.call("waiting", "echo")


def test_the_command_line_gives_a_new_server_its_own_value_or_says_that_it_shares(world):
    world.cli("secret", "set", "API_KEY", stdin=SECRET)
    world.cli("new", "own", "--secret", "API_KEY", stdin="its own\n")
    shared = world.cli("new", "shares", "--secret", "API_KEY", "--secret", "OTHER", stdin="other\n")
    assert "API_KEY is in the vault already" in shared.stderr
    entries = json.loads(world.global_file.read_text())["mcpServers"]
    assert entries["own"]["env"] == {"API_KEY": "${secret:API_KEY_2}"}
    assert entries["shares"]["env"] == {"API_KEY": "${secret:API_KEY}", "OTHER": "${secret:OTHER}"}


def test_a_keyring_that_is_switched_off_by_name_is_not_called_locked(world):
    del world.env["SAARTHI_HOME"]
    world.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    world.cli("secret", "set", "A", stdin="first-value")
    next(world.home.rglob("key.json")).unlink()
    assert "key is missing" in world.cli("secret", "set", "B", stdin="second-value", status=1).stderr
