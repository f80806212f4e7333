"""The vault's key in a real gnome-keyring."""

import json
import shutil
import sys

import pytest

from tests.support.world import mock, refused

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="gnome-keyring is for Linux")
SECRET = "correct-horse-battery"
AWAY = "out of reach"


@pytest.fixture
def keyring(world):
    # Its D-Bus library is installed only on Linux.
    from tests.support.gnome_keyring import GnomeKeyring

    keyring = GnomeKeyring(world)
    keyring.start()
    world.configure(a=mock(env={"K": "${secret:KEY}"}))
    return keyring


def store(world, name="KEY", value=SECRET, **options):
    return world.cli("secret", "set", name, stdin=value, **options)


def value_read(world):
    return json.loads(world.cli("call", "a", "where", "--args", '{"env": ["K"]}').stdout)["env"]["K"]


def assert_an_editor_goes_on_after(bring_keyring_back, world):
    editor = world.editor()
    with refused("unavailable", AWAY):
        editor.call("a", "echo")
    bring_keyring_back()
    assert editor.value("a", "where", {"env": ["K"]})["env"] == {"K": SECRET}


def test_one_process_stores_a_secret_and_another_reads_it_after_a_new_login(world, keyring):
    assert "a key in the OS keyring" in store(world).stdout
    assert json.loads((world.state / "key.json").read_text())["key"] is None
    assert SECRET.encode() not in world.stored_bytes()
    keyring.stop()
    keyring.start()
    assert value_read(world) == SECRET


def test_a_locked_keyring_loses_nothing_and_a_running_editor_goes_on_once_it_is_unlocked(world, keyring):
    store(world)
    stored = world.stored_bytes()
    keyring.lock()
    assert AWAY in store(world, "OTHER", status=1).stderr
    assert world.stored_bytes() == stored
    assert_an_editor_goes_on_after(keyring.unlock, world)


def test_an_editor_that_starts_before_the_keyring_finds_it_later(world, keyring):
    store(world)
    keyring.stop()
    assert_an_editor_goes_on_after(keyring.start, world)


def test_a_first_secret_gets_a_key_in_a_file_while_the_keyring_is_locked(world, keyring):
    keyring.lock()
    assert "a key in an owner-only file" in store(world).stdout
    keyring.unlock()
    assert value_read(world) == SECRET


def test_a_session_without_a_bus_changes_nothing(world, keyring):
    """As over SSH, after the user has logged out of the desktop."""
    store(world)
    (world.state / "session-bus").unlink()
    stored = world.stored_bytes()
    del world.env["DBUS_SESSION_BUS_ADDRESS"]
    assert AWAY in store(world, "OTHER", status=1).stderr
    assert world.stored_bytes() == stored
    world.env["DBUS_SESSION_BUS_ADDRESS"] = keyring.bus_address
    assert value_read(world) == SECRET


def test_the_messages_lead_to_a_working_vault_when_the_keyring_is_gone_for_good(world, keyring):
    store(world, value="old")
    keyring.stop()
    key_file = world.state / "key.json"
    assert f"delete {key_file}" in store(world, status=1).stderr
    assert "delete" not in world.cli("call", "a", "where", status=1).stderr
    key_file.unlink()
    assert "remove each secret" in store(world, status=1).stderr
    world.cli("secret", "remove", "KEY")
    assert "a key in an owner-only file" in store(world).stdout
    assert value_read(world) == SECRET


def test_a_keyring_that_was_reset_is_told_from_a_locked_one(world, keyring):
    store(world, value="old")
    keyring.stop()
    shutil.rmtree(keyring.files)
    keyring.start()
    assert "no longer in the OS keyring" in store(world, status=1).stderr
    world.cli("secret", "remove", "KEY")
    assert "a key in the OS keyring" in store(world).stdout
    assert value_read(world) == SECRET
