"""The vault's key in the Credential Manager."""

import json
from contextlib import suppress

import keyring
import pytest
from keyring.errors import PasswordDeleteError

from tests.support.world import mock

SECRET = "correct-horse-bättery"


@pytest.fixture
def key_file(world):
    """The Credential Manager is the user's real one, so the test's key is taken out again."""
    world.use_own_folders()
    path = world.state / "key.json"
    yield path
    with suppress(PasswordDeleteError):
        keyring.delete_password("saarthi-mcp", str(path))


def test_one_process_stores_a_secret_and_another_reads_it(world, key_file):
    world.configure(a=mock(env={"K": "${secret:KEY}"}))
    assert "a key in the OS keyring" in world.cli("secret", "set", "KEY", stdin=f"{SECRET}\n").stdout
    assert json.loads(key_file.read_text())["key"] is None
    assert SECRET.encode() not in world.stored_bytes()
    assert world.editor().value("a", "where", {"env": ["K"]})["env"] == {"K": SECRET}
