"""Writes that survive a crash and a second writer."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from saarthi_mcp.config.held_files import CHANGE_SECONDS, FileHeld, once_free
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
        lock_name = digest(os.path.realpath(path))[:32]
        lock = filelock.FileLock(paths.private_folder("locks") / lock_name, mode=0o600)
        with lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.005):
            yield
    except filelock.Timeout as error:
        raise SaarthiError("conflict", f"Another Saarthi process keeps {path} locked. Try again.") from error
    except OSError as error:
        message = f"{path} cannot be written: {error.strerror}. It is unchanged; check its folder's access and space."
        raise SaarthiError("invalidConfig", message) from error


def replace_file(
    path: Path, data: bytes, new_mode: int = 0o600, *, durable: bool = True, may_overwrite: bool = True
) -> None:
    """Writes beside a symlink's target and renames, so readers see the old file or the new one.

    Windows refuses the rename while another program has the file open. If that lasts, `may_overwrite` lets the
    file be written in place, as editors do. A reader may then see it half written.
    """
    target = Path(os.path.realpath(path))
    before = signature(target)
    old = target.stat() if target.exists() else None
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise SaarthiError("invalidConfig", f"{path} is read-only, so it was left alone. Make it writable first.")
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")

    def rename() -> None:
        # While Saarthi waits for the file, the program that holds it may save it.
        if sys.platform == "win32" and signature(target) != before:
            raise SaarthiError("conflict", f"Another program changed {path} meanwhile. Its change was kept; try again.")
        os.replace(temporary, target)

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
        try:
            once_free(path, rename, CHANGE_SECONDS)
        except FileHeld:
            if not (old and may_overwrite):
                raise
            # The new copy stays on the disk until this is done, in case the machine stops halfway.
            once_free(path, lambda: _overwrite(target, data), seconds=0)
    finally:
        discard(Path(temporary))


def _overwrite(path: Path, data: bytes) -> None:
    """Puts the old content back if the new one cannot be written whole."""

    def write(content: bytes) -> None:
        with path.open("r+b") as file:
            file.write(content)
            file.truncate()
            os.fsync(file.fileno())

    old_data = path.read_bytes()
    try:
        write(data)
    except OSError:
        if path.read_bytes() != old_data:
            write(old_data)
        raise


def discard(path: Path) -> None:
    """Removes a file that nothing needs. If it has to stay, that is no reason to fail."""
    with suppress(OSError, FileHeld):
        once_free(path, path.unlink, CHANGE_SECONDS)


def discard_if_damaged(database: Path, error: Exception) -> bool:
    """For a SQLite file that can be made anew. Says whether the error was one of damage."""
    is_damaged = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
    for ending in ("", "-wal", "-shm") if is_damaged else ():
        discard(database.with_name(database.name + ending))
    return is_damaged


def signature(path: Path) -> Signature:
    """Changes whenever the file does."""
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
