"""What each server offered last time, by its launch fields. Losing it costs only time."""

import os
import time
from contextlib import suppress
from pathlib import Path

from saarthi_mcp import wire
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.masking import Masker
from saarthi_mcp.storage.files import discard, replace_file
from saarthi_mcp.storage.paths import Paths

_FOLDER = "catalogs-1"
_KEEP_SECONDS = 90 * 24 * 3600


class CatalogCache:
    def __init__(self, paths: Paths, masker: Masker) -> None:
        self._paths, self._masker = paths, masker
        self._pruned = False

    def get(self, fingerprint: str) -> wire.Json | None:
        path = self._paths.state / _FOLDER / fingerprint
        with suppress(OSError, ValueError, TypeError):
            data = path.read_bytes()
            if not self._has_secret(data):
                return dict(wire.decode(data))
            discard(path)
        return None

    def put(self, fingerprint: str, catalog: wire.Json) -> None:
        """A catalog in which the server repeats a secret is not kept."""
        data = wire.encode(catalog)
        if self._has_secret(data):
            return
        with suppress(OSError, SaarthiError):
            folder = self._paths.private_folder(_FOLDER)
            replace_file(folder / fingerprint, data, durable=False, may_overwrite=False)
            if not self._pruned:
                _remove_old_files(folder)
                self._pruned = True

    def listed_at(self, fingerprint: str) -> float:
        """When a server last gave these lists, or 0."""
        with suppress(OSError):
            return (self._paths.state / _FOLDER / fingerprint).stat().st_mtime
        return 0

    def confirm(self, fingerprint: str) -> None:
        with suppress(OSError):
            os.utime(self._paths.state / _FOLDER / fingerprint)

    def was_mute(self, fingerprint: str) -> bool:
        return os.path.exists(self._mute_mark(fingerprint))

    def note_mute(self, fingerprint: str) -> None:
        with suppress(OSError):
            self._paths.private_folder(_FOLDER)
            self._mute_mark(fingerprint).touch(0o600)

    def note_answered(self, fingerprint: str) -> None:
        discard(self._mute_mark(fingerprint))

    def _mute_mark(self, fingerprint: str) -> Path:
        return self._paths.state / _FOLDER / f"{fingerprint}.mute"

    def _has_secret(self, data: bytes) -> bool:
        text = data.decode()
        return self._masker.distinctive.text(text) != text


def _remove_old_files(folder: Path) -> None:
    oldest_kept = time.time() - _KEEP_SECONDS
    for path in folder.iterdir():
        # Another process may have removed the file, or hold it.
        with suppress(OSError):
            if path.stat().st_mtime < oldest_kept:
                path.unlink()
