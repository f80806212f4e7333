"""A keyring backend in a file, standing in for the OS's on a machine that has none."""

import os
from pathlib import Path

from keyring.backend import KeyringBackend


class Keyring(KeyringBackend):
    priority = 1

    def get_password(self, service, username):
        return Path(os.environ["KEYRING_FILE"]).read_text()

    def set_password(self, service, username, password):
        Path(os.environ["KEYRING_FILE"]).write_text(password)
