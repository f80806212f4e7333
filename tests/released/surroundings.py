"""What the stored config refers to, set up alike for writing the state and for opening it.

Stored data is filed under commands and URLs, so these name no path and no port.
"""

import os
import ssl
import sys
from pathlib import Path

import trustme

from tests.servers.oauth_server import OAuthServer

# Where the release wrote its state. Trust is filed under a project's full path.
WRITTEN_IN = "/srv/saarthi-example"
NOTES = {"command": "python", "args": ["-m", "notes_server"]}
VAULT_TOKEN = "fake-vault-token"
OTHER_SECRET = "fake-pässword-नकली"
PROJECT_TOKEN = "fake-token-0123456789-in-the-project"
REMOTE_HOST = "mcp.invalid"
REMOTE_URL = f"https://{REMOTE_HOST}/mcp"
_PROGRAMS = Path(__file__).parent / "programs"


class RemoteServer(OAuthServer):
    """Is its own HTTPS proxy, on any free port of loopback, and answers every tunnel itself as REMOTE_HOST."""

    def __init__(self):
        self.authority, self._tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.authority.issue_cert(REMOTE_HOST).configure_cert(self._tls)
        super().__init__(lifetime=100 * 365 * 24 * 3600, many=2)
        self.proxy = self.origin
        self.origin, self.url = f"https://{REMOTE_HOST}", REMOTE_URL
        self.issuer = f"{self.origin}/tenant"

    def finish_request(self, request, client_address):
        with request.makefile("rb") as connect_request:
            while connect_request.readline().strip():
                pass
        request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        with self._tls.wrap_socket(request, server_side=True) as tunnel:
            super().finish_request(tunnel, client_address)


def surround(world):
    """Gives the remote server."""
    remote = world.enter_context(RemoteServer())
    remote.authority.cert_pem.write_to_path(world.home / "authority.pem")
    world.env["HTTPS_PROXY"] = remote.proxy
    world.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), world.env["PATH"]])
    world.env["PYTHONPATH"] = os.pathsep.join(filter(None, [world.env.get("PYTHONPATH"), str(_PROGRAMS)]))
    return remote


def use_keyring(world):
    """Moves to the user's own folders, where the vault's key goes into the keyring."""
    del world.env["SAARTHI_HOME"]
    world.env["PYTHON_KEYRING_BACKEND"] = "json_keyring.Keyring"
