"""Lets a process show others that it is still there. The system releases a lock however its holder ends."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.files import discard
from saarthi_mcp.storage.paths import Paths

_FOLDER = "presence"


@contextmanager
def presence(paths: Paths) -> Iterator[str]:
    """Gives a token for which `is_present` holds meanwhile."""
    import filelock

    token = secrets.token_hex(8)
    try:
        lock = filelock.FileLock(paths.private_folder(_FOLDER) / token, mode=0o600)
        lock.acquire(timeout=0)
    except OSError as error:
        message = f"{paths.state} cannot be written: {error.strerror}. Check its access and space."
        raise SaarthiError("invalidConfig", message) from error
    try:
        yield token
    finally:
        lock.release()
        discard(paths.state / _FOLDER / token)


def is_present(paths: Paths, token: str) -> bool:
    import filelock

    path = paths.state / _FOLDER / token
    try:
        if path.exists():
            with filelock.FileLock(path, mode=0o600).acquire(timeout=0):
                pass
            discard(path)
    except OSError as error:
        return isinstance(error, filelock.Timeout)
    return False
