"""Secrets, encrypted at rest with a key in the OS keyring or an owner-only file."""

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from saarthi_mcp.config.variables import SECRET_NAME
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.store import Store

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

_KEYRING_SERVICE = "saarthi-mcp"


class _KeyRecord(BaseModel, defer_build=True):
    in_keyring: bool = False
    key: str | None = None


class _Secrets(BaseModel, defer_build=True):
    secrets: dict[str, str] = {}


class Vault:
    def __init__(self, paths: Paths) -> None:
        self.store = Store(paths, "secrets.json", _Secrets)
        self._key_store = Store(paths, "key.json", _KeyRecord)
        self._use_keyring = paths.use_keyring
        self._opened: dict[str, str] = {}

    def names(self) -> list[str]:
        return sorted(self.store.read().secrets)

    def values(self) -> dict[str, str]:
        return {name: self.unseal(token, self.store.path) for name, token in self.store.read().secrets.items()}

    def set(self, name: str, value: str) -> None:
        if not re.fullmatch(SECRET_NAME, name):
            raise SaarthiError("invalidArguments", "A secret's name has only letters, digits, _, . and - in it.")
        if not value or "\0" in value:
            raise SaarthiError("invalidArguments", f"The value for {name} is empty or not text. Nothing was stored.")
        token = self.seal(value)
        with self.store.change() as stored:
            stored.secrets[name] = token

    def remove(self, name: str) -> None:
        with self.store.change() as stored:
            if stored.secrets.pop(name, None) is None:
                raise SaarthiError("invalidArguments", f"The vault has no {name}. See: saarthi-mcp secret list")

    def seal(self, value: str) -> str:
        return self._cipher.encrypt(value.encode(errors="surrogatepass")).decode()

    def unseal(self, token: str, stored_in: Path) -> str:
        from cryptography.fernet import InvalidToken

        if token not in self._opened:
            try:
                self._opened[token] = self._cipher.decrypt(token).decode(errors="surrogatepass")
            except InvalidToken as error:
                message = f"The vault's key does not open {stored_in}. Restore key.json, or delete the file."
                raise SaarthiError("unavailable", message) from error
        return self._opened[token]

    @property
    def key_in_keyring(self) -> bool:
        return self._key_store.read().in_keyring

    @cached_property
    def key(self) -> str:
        """Made on first use. Where it went is recorded, so a keyring that is away never causes a second key."""
        record = self._key_store.read()
        if not (record.key or record.in_keyring):
            from cryptography.fernet import Fernet

            with self._key_store.change() as record:
                if not (record.key or record.in_keyring):
                    key = Fernet.generate_key().decode()
                    record.in_keyring = self._use_keyring and self._put_in_keyring(key)
                    record.key = None if record.in_keyring else key
        return record.key or self._key_from_keyring()

    @cached_property
    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        try:
            return Fernet(self.key)
        except ValueError as error:
            raise SaarthiError("unavailable", f"The vault's key is damaged. Restore {self._key_store.path}.") from error

    def _put_in_keyring(self, key: str) -> bool:
        import keyring

        try:
            keyring.set_password(_KEYRING_SERVICE, str(self._key_store.path), key)
            return keyring.get_password(_KEYRING_SERVICE, str(self._key_store.path)) == key
        except Exception:  # Each backend fails with its own exceptions.
            return False

    def _key_from_keyring(self) -> str:
        import keyring

        away = "The vault's key is in the OS keyring, which is locked or out of reach. Unlock it and reload."
        try:
            key = keyring.get_password(_KEYRING_SERVICE, str(self._key_store.path))
        except Exception as error:
            raise SaarthiError("unavailable", away) from error
        if key is None:
            raise SaarthiError("unavailable", away)
        return key
