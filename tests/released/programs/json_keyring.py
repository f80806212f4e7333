"""A keyring backend in a JSON file. Like the OS's, it finds a password only under the names that it was stored with."""

import json
from pathlib import Path

from keyring.backend import KeyringBackend

FILE = Path.home() / "keyring.json"


class Keyring(KeyringBackend):
    priority = 1

    def get_password(self, service, username):
        return json.loads(FILE.read_text()).get(service, {}).get(username)

    def set_password(self, service, username, password):
        FILE.write_text(json.dumps({service: {username: password}}))
