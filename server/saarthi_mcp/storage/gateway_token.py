"""The bearer token of `gateway --port`. It is not in the vault, where an entry could name it."""

import secrets

from pydantic import BaseModel, Field

from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.store import Store


class _Stored(BaseModel):
    # One that was cut short counts as damage, as it could be guessed.
    token: str | None = Field(None, pattern=r"^[A-Za-z0-9_-]{32,}$")


class GatewayToken:
    def __init__(self, paths: Paths) -> None:
        self._store = Store(paths, "gateway-token.json", _Stored)
        self.path = self._store.path

    @property
    def fault(self) -> str | None:
        """Why `current` last found none, unless there simply is none."""
        return self._store.fault

    def current(self) -> str | None:
        return self._store.read().token

    def lasting(self) -> str:
        """Makes one if there is none. Processes that do so at once get the same."""
        if token := self.current():
            return token
        with self._store.change() as stored:
            stored.token = stored.token or new_token()
            return stored.token

    def rotate(self) -> str:
        with self._store.change() as stored:
            stored.token = new_token()
            return stored.token


def new_token() -> str:
    """In hex, so that it never starts with a dash, which a command line would take for a flag."""
    return secrets.token_hex(32)
