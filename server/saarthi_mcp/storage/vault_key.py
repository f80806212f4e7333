"""The key to the vault and the sign-ins: in the OS keyring, or in an owner-only file. It is never replaced."""

from contextlib import suppress

from pydantic import BaseModel

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.files import Signature, signature
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.store import Store

_KEYRING_SERVICE = "saarthi-mcp"


class _KeyRecord(BaseModel, defer_build=True):
    in_keyring: bool = False
    key: str | None = None


class KeyringAway(SaarthiError):
    def __init__(self) -> None:
        message = "The vault's key is in the OS keyring, which is locked or out of reach. Unlock it and try again."
        super().__init__("unavailable", message)


class VaultKey:
    def __init__(self, paths: Paths) -> None:
        self.store = Store(paths, "key.json", _KeyRecord)
        self._use_keyring = paths.use_keyring
        self._found: tuple[Signature, str] | None = None

    def find(self, *, afresh: bool = False) -> str | None:
        """Writes nothing. None if there is no key, and `KeyringAway` if that cannot be told."""
        now = signature(self.store.path)
        if afresh or self._found is None or self._found[0] != now:
            record = self.store.read()
            # The keyring still has the key when only the note of that is gone.
            key = record.key or (self._from_keyring() if record.in_keyring or self._use_keyring else None)
            self._found = (now, key) if key else None
        return self._found and self._found[1]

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
                # It may hold a key that a backup needs, so the new one goes to the file.
                record.key = Fernet.generate_key().decode()
                return record.key
            key = kept or Fernet.generate_key().decode()
            record.in_keyring = bool(kept) or (self._use_keyring and self._put_in_keyring(key))
            record.key = None if record.in_keyring else key
            return key

    def restore_note(self) -> None:
        """For a key that was found in the keyring without key.json, which tells a locked keyring from a lost key."""
        record = self.store.read()
        if not (record.key or record.in_keyring or self.store.fault):
            with self.store.change() as record:
                record.in_keyring = not record.key

    def _put_in_keyring(self, key: str) -> bool:
        import keyring

        with suppress(Exception):  # Each backend fails with its own exceptions.
            keyring.set_password(_KEYRING_SERVICE, str(self.store.path), key)
            return self._from_keyring() == key
        return False

    def _from_keyring(self) -> str | None:
        import keyring
        from keyring.errors import NoKeyringError

        try:
            return keyring.get_password(_KEYRING_SERVICE, str(self.store.path))
        except (NoKeyringError, FileNotFoundError) as error:
            if self.store.read().in_keyring:
                raise KeyringAway from error
            return None
        except Exception as error:
            raise KeyringAway from error
