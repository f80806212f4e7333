"""A keyring backend in a file, standing in for the OS's on a machine that has none."""

import os
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked


class Keyring(KeyringBackend):
    priority = 1

    def get_password(self, service, username):
        if os.environ.get("KEYRING_LOCKED"):
            raise KeyringLocked
        path = Path(os.environ["KEYRING_FILE"])
        return path.read_text() if path.exists() else None

    def set_password(self, service, username, password):
        Path(os.environ["KEYRING_FILE"]).write_text(password)
