"""What each server offered last time, by its launch fields. Losing it costs only time."""

import time
from contextlib import suppress

from saarthi_mcp import wire
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.files import replace_file
from saarthi_mcp.storage.paths import Paths

_FOLDER = "catalogs-1"
_KEEP_SECONDS = 90 * 24 * 3600


class CatalogCache:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._pruned = False

    def get(self, fingerprint: str) -> wire.Json | None:
        try:
            return dict(wire.decode((self._paths.state / _FOLDER / fingerprint).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def put(self, fingerprint: str, catalog: wire.Json) -> None:
        with suppress(OSError, SaarthiError):
            folder = self._paths.private_folder(_FOLDER)
            replace_file(folder / fingerprint, wire.encode(catalog), durable=False)
            for path in () if self._pruned else folder.iterdir():
                if path.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    path.unlink()
            self._pruned = True
