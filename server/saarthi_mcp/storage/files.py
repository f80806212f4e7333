"""Writes that survive a crash and a second writer."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.wire import digest

_LOCK_SECONDS = 10
Signature = tuple[int, ...] | None


@contextmanager
def locked(paths: Paths, path: Path) -> Iterator[None]:
    """Holds off other Saarthi processes. The lock lives in the state folder, never beside a project's file."""
    import filelock

    try:
        lock = filelock.FileLock(paths.private_folder("locks") / digest(os.path.realpath(path))[:32], mode=0o600)
        with lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.005):
            yield
    except filelock.Timeout as error:
        raise SaarthiError("conflict", f"Another Saarthi process keeps {path} locked. Try again.") from error
    except OSError as error:
        message = f"{path} cannot be written: {error.strerror}. It is unchanged; check its folder's access and space."
        raise SaarthiError("invalidConfig", message) from error


def replace_file(path: Path, data: bytes, new_mode: int = 0o600, *, durable: bool = True) -> None:
    """Writes beside a symlink's target and renames, so readers see the old file or the new one."""
    target = Path(os.path.realpath(path))
    old = target.stat() if target.exists() else None
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise SaarthiError("invalidConfig", f"{path} is read-only, so it was left alone. Make it writable first.")
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(descriptor)
        if old and sys.platform != "win32":
            with suppress(PermissionError):
                os.chown(temporary, old.st_uid, old.st_gid)
        os.chmod(temporary, stat.S_IMODE(old.st_mode) if old else new_mode)
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)


def signature(path: Path) -> Signature:
    """Changes whenever the file does."""
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
