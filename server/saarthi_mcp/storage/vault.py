"""Secrets, encrypted at rest. Reading never makes a key, and writing needs the key that opens what is there."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from saarthi_mcp.config.values.variables import SECRET_NAME
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.sign_ins import SignIns
from saarthi_mcp.storage.store import Store
from saarthi_mcp.storage.vault_key import KeyringAway, VaultKey

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

_START_AFRESH = (
    "To start afresh without it, remove each secret (saarthi-mcp secret list, then secret remove) "
    "and each sign-in (saarthi-mcp logout)."
)


class _Secrets(BaseModel, defer_build=True):
    secrets: dict[str, str] = {}


class Vault:
    def __init__(self, paths: Paths) -> None:
        self.store = Store(paths, "secrets.json", _Secrets)
        self._key = VaultKey(paths)
        self._use_keyring = paths.use_keyring
        self.key_file = self._key.store.path
        self._sign_ins = Store(paths, "sign-ins.json", SignIns)
        self._opened: dict[str, str] = {}

    def names(self) -> list[str]:
        return sorted(self.store.read().secrets)

    def values(self) -> dict[str, str]:
        return {name: self.unseal(token, self.store.path) for name, token in self.store.read().secrets.items()}

    def readable_values(self) -> tuple[dict[str, str], str | None]:
        """The secrets that open, and why the others do not."""
        sealed = self.store.read().secrets
        try:
            if any(token not in self._opened for token in sealed.values()):
                self._open(sealed.values(), self.existing_key())
            fault = f"The vault's key does not open it. Restore {self.key_file}, or set the secret again."
        except SaarthiError as error:
            fault = error.cause if isinstance(error, KeyringAway) else error.message
        values = {name: self._opened[token] for name, token in sealed.items() if token in self._opened}
        if len(values) < len(sealed):
            return values, fault
        return values, self.store.fault

    def set(self, name: str, value: str) -> None:
        _require_storable(name, value)
        with self.store.change() as stored:
            stored.secrets[name] = self.seal(value)

    def add(self, name: str, value: str, avoid: Collection[str] = ()) -> str:
        """Stores a secret under this name or a numbered one, and returns which. No other value is replaced."""
        _require_storable(name, value)
        with self.store.change() as stored:
            token = self.seal(value)
            values, _fault = self.readable_values()
            # A name that already has this value can be shared.
            taken = {each for each in (*avoid, *stored.secrets) if values.get(each) != value}
            chosen = free_name(name, taken)
            stored.secrets[chosen] = token
        return chosen

    def remove(self, name: str) -> None:
        with self.store.change() as stored:
            if stored.secrets.pop(name, None) is None:
                raise SaarthiError("invalidArguments", f"The vault has no {name}. See: saarthi-mcp secret list")

    def seal(self, value: str) -> str:
        return self._cipher(self.key).encrypt(value.encode(errors="surrogatepass")).decode()

    def unseal(self, token: str, stored_in: Path) -> str:
        if token not in self._opened and not self._open([token], self.existing_key()):
            raise self._wrong_key(stored_in)
        return self._opened[token]

    @property
    def key_in_keyring(self) -> bool:
        record = self._key.store.read()
        return record.in_keyring or (not record.key and self._key.find() is not None)

    def existing_key(self, *, afresh: bool = False) -> str:
        """The key for reading."""
        if key := self._key.find(afresh=afresh):
            return key
        store = self._key.store
        record = store.read()
        if store.held and store.fault:
            raise KeyringAway(store.fault)
        if record.in_keyring:
            cause = "The vault's key is no longer in the OS keyring. Restore it there."
        else:
            cause = f"The vault's key is {'damaged' if store.fault else 'missing'}. Restore {store.path}."
            if self._use_keyring:
                cause += " If the key was in the OS keyring, run Saarthi where that is unlocked."
        raise SaarthiError("unavailable", f"{cause} {_START_AFRESH}")

    @property
    def key(self) -> str:
        """The key for writing. It is made only while nothing is encrypted yet."""
        secrets = list(self.store.read().secrets.values())
        sealed = secrets + [each.sealed_url for each in self._sign_ins.read().records.values() if each.sealed_url]
        if not (sealed or self.store.fault):
            return self._key.find_or_make()
        key = self.existing_key(afresh=True)
        if sealed and not self._open(sealed, key):
            raise self._wrong_key(self.store.path if secrets else self._sign_ins.path)
        self._key.restore_note()
        return key

    def _open(self, tokens: Collection[str], key: str) -> bool:
        """Decrypts the tokens and remembers their values. Returns whether the key opened any of them."""
        from cryptography.fernet import InvalidToken

        cipher, opened = self._cipher(key), {}
        for token in tokens:
            with suppress(InvalidToken, ValueError):
                opened[token] = cipher.decrypt(token).decode(errors="surrogatepass")
        self._opened |= opened
        return bool(opened)

    def _cipher(self, key: str) -> "Fernet":
        from cryptography.fernet import Fernet

        try:
            return Fernet(key)
        except ValueError as error:
            raise SaarthiError("unavailable", f"The vault's key is damaged. Restore {self.key_file}.") from error

    def _wrong_key(self, stored_in: Path) -> SaarthiError:
        message = f"The vault's key does not open {stored_in}. Restore the {self.key_file} that does. {_START_AFRESH}"
        return SaarthiError("unavailable", message)


def free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def name_fault(name: str) -> str | None:
    if re.fullmatch(SECRET_NAME, name):
        return None
    return "A secret's name has only letters, digits, _, . and - in it, and does not start with . or -."


def _require_storable(name: str, value: str) -> None:
    if fault := name_fault(name):
        raise SaarthiError("invalidArguments", fault)
    if not value or "\0" in value:
        raise SaarthiError("invalidArguments", f"The value for {name} is empty or not text. Nothing was stored.")
