"""The key to the vault and the sign-ins: in the OS keyring, or in an owner-only file. It is never replaced."""

from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, cast

from pydantic import BaseModel

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.files import Signature, signature
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.session_bus import BUS_VARIABLE, SessionBus
from saarthi_mcp.storage.store import Store

_KEYRING_SERVICE = "saarthi-mcp"
_LOCKED = "The vault's key is in the OS keyring, which is locked or out of reach. Unlock it and try again."
_NO_BUS = (
    f"The vault's key is in the OS keyring, which is out of reach: {BUS_VARIABLE} is not set here, and no session bus "
    "was found. Log in to the desktop. If an agent runs there, have it passed on (saarthi-mcp connect)."
)
_NOT_RUNNING = "The vault's key is in the OS keyring, which is out of reach: none is running. Start it and try again."


class _KeyRecord(BaseModel, defer_build=True):
    in_keyring: bool = False
    key: str | None = None


class KeyringAway(SaarthiError):
    """The key cannot be reached for now. It is not lost, so nothing that it encrypts may be dropped."""

    def __init__(self, message: str = _LOCKED, last_resort: str = "") -> None:
        super().__init__("unavailable", f"{message} {last_resort}".rstrip())
        # For whatever an agent may read: one that followed the last resort would destroy the secrets.
        self.cause = message


class VaultKey:
    def __init__(self, paths: Paths) -> None:
        self.store = Store(paths, "key.json", _KeyRecord)
        self._use_keyring, self._bus = paths.use_keyring, SessionBus(paths)
        self._found: tuple[Signature, str] | None = None
        self._keyring_was_missing = False

    def find(self, *, afresh: bool = False) -> str | None:
        """Writes nothing. Returns None if there is no key, and raises `KeyringAway` if the keyring cannot be asked."""
        now = signature(self.store.path)
        if afresh or self._found is None or self._found[0] != now:
            record = self.store.read()
            key = record.key
            # The keyring may have the key even if key.json, which says so, is gone.
            if not key and (record.in_keyring or self._use_keyring):
                key = self._from_keyring()
            self._found = (now, key) if key else None
        return self._found[1] if self._found else None

    def find_or_make(self) -> str:
        """Only for when nothing is encrypted yet."""
        from cryptography.fernet import Fernet

        with self.store.change() as record:
            if record.key:
                return record.key
            try:
                kept = self._from_keyring() if self._use_keyring else None
            except KeyringAway:
                if record.in_keyring:
                    raise
                # The locked keyring may hold a key that a backup needs, so the new key goes to the file.
                record.key = Fernet.generate_key().decode()
                return record.key
            key = kept or Fernet.generate_key().decode()
            record.in_keyring = bool(kept) or (self._use_keyring and self._put_in_keyring(key))
            record.key = None if record.in_keyring else key
            return key

    def restore_note(self) -> None:
        """Writes a lost key.json again. Its note that the key is in the keyring tells a locked one from a lost key."""
        record = self.store.read()
        if not (record.key or record.in_keyring or self.store.fault):
            with self.store.change() as record:
                record.in_keyring = not record.key

    def _put_in_keyring(self, key: str) -> bool:
        import keyring

        with suppress(Exception), self._on_its_bus():  # Each backend fails with its own exceptions.
            keyring.set_password(_KEYRING_SERVICE, str(self.store.path), key)
            return self._from_keyring() == key
        return False

    def _on_its_bus(self) -> AbstractContextManager[None]:
        """Only a keyring that is known to hold the key is searched for."""
        return self._bus.found() if self.store.read().in_keyring else nullcontext()

    def _from_keyring(self) -> str | None:
        with self._on_its_bus():
            if key := self._ask_keyring():
                self._bus.remember()
        return key

    def _ask_keyring(self) -> str | None:
        import keyring
        from keyring.errors import NoKeyringError

        try:
            if self._keyring_was_missing:
                _look_for_keyring_again()
            self._keyring_was_missing = False
            return keyring.get_password(_KEYRING_SERVICE, str(self.store.path))
        except (NoKeyringError, FileNotFoundError) as error:
            self._keyring_was_missing = True
            if self.store.read().in_keyring:
                cause = _NO_BUS if self._bus.is_unknown else _NOT_RUNNING
                last_resort = (
                    f"If that keyring is gone for good, so are the secrets: delete {self.store.path}, "
                    "and then remove each secret and sign-in to start afresh."
                )
                raise KeyringAway(cause, last_resort) from error
            return None
        except Exception as error:
            raise KeyringAway from error


def _look_for_keyring_again() -> None:
    """The library looks once for each process, but an editor may start before the desktop's keyring does."""
    from keyring import backend, core

    # There is nothing to reset where the backend is named in the configuration.
    with suppress(KeyError):
        cast(Any, backend.get_all_keyring).reset()
    core.init_backend()
