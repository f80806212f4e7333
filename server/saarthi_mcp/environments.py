"""Removes the VS Code extension's old Python environments. The extension runs this once its backend has started.

Other agents' configs may hold a path into any environment, and those configs can be anywhere. So an old environment
is replaced by a link to the current one, and every such path keeps working.
"""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import filelock
import psutil

_FOLDER_NAME = re.compile(r"python-[0-9a-f]{12}")
# The extension writes the marker last. Version 0.1.0 called it "ready".
_MARKERS = ("installed", "ready")
_SET_ASIDE = ".old"
_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")
# An install runs no process between its steps, so only its age shows that it was cut off.
_ABANDONED_SECONDS = 24 * 3600


def remove_old_environments(current: Path) -> Iterator[str]:
    """Yields a line for the log about each environment beside `current` that was, or could not be, removed."""
    storage = current.parent
    with filelock.FileLock(storage / "cleanup.lock"):
        # Another window may have replaced this one's environment already.
        current = storage / current.resolve().name
        if _install_time(current) is None:
            return
        for folder in _environments(storage):
            try:
                if _is_old(folder, current) and not _is_in_use(folder):
                    _replace_by_link(folder, current)
                    yield f"Removed the old environment {folder}."
            except OSError as error:
                yield f"Kept the old environment {folder}: {error}"
        for folder in _environments(storage):
            try:
                _finish_removal(folder, current)
            except OSError as error:
                yield f"The old environment {folder} is not fully removed: {error}"


def _environments(storage: Path) -> list[Path]:
    """The path of every environment, whether it is a folder, a link or only set aside."""
    names = {path.name.removesuffix(_SET_ASIDE) for path in storage.iterdir()}
    return [storage / name for name in sorted(names) if _FOLDER_NAME.fullmatch(name)]


def _install_time(folder: Path) -> float | None:
    markers = (folder / name for name in _MARKERS)
    return next((marker.stat().st_mtime for marker in markers if marker.exists()), None)


def _is_old(folder: Path, current: Path) -> bool:
    if _link_target(folder) or not folder.is_dir():
        return False
    installed = _install_time(folder)
    if installed is None:
        return time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS
    # Two editor profiles may run two versions, which would otherwise remove each other's environment in turn.
    return installed < (_install_time(current) or 0) and _version(folder) <= _version(current)


def _version(folder: Path) -> list[int]:
    records = (record for packages in _SITE_PACKAGES for record in folder.glob(f"{packages}/saarthi_mcp-*.dist-info"))
    return [int(number) for record in records for number in re.findall(r"\d+", record.name)][:3]


def _is_in_use(folder: Path) -> bool:
    """Whether any process mentions the folder, or a link to it.

    A command line is not enough: an activated shell runs plain `python`, and a framework Python on macOS restarts
    itself from another path. Both keep the folder in an environment variable.
    """
    names = [each.name for each in _environments(folder.parent) if each.resolve() == folder.resolve()]
    for process in psutil.process_iter(["cmdline", "environ", "exe", "cwd"]):
        mentions = str(process.info)
        if any(name in mentions for name in names):
            return True
    return False


def _replace_by_link(folder: Path, current: Path) -> None:
    """Renames before it deletes, so that no program starts from half an environment."""
    set_aside = folder.with_suffix(_SET_ASIDE)
    folder.rename(set_aside)
    try:
        _make_link(folder, current)
    except OSError:
        set_aside.rename(folder)
        raise


def _finish_removal(folder: Path, current: Path) -> None:
    """Also completes what an earlier run left halfway, and keeps links from forming ever longer chains."""
    target = _link_target(folder)
    if target and (_link_target(target) or not target.exists()):
        folder.unlink()
    if not os.path.lexists(folder):
        _make_link(folder, current)
    set_aside = folder.with_suffix(_SET_ASIDE)
    if set_aside.exists() and _link_target(folder):
        shutil.rmtree(set_aside)


def _link_target(path: Path) -> Path | None:
    # `is_symlink` does not see a Windows junction.
    try:
        return path.parent / path.readlink()
    except (OSError, ValueError):
        return None


def _make_link(link: Path, target: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        try:
            # Unlike a symbolic link, a junction needs no privilege.
            _winapi.CreateJunction(str(target), str(link))
        except FileExistsError:
            raise
        except OSError:
            # On a volume without junctions, the attempt leaves an empty folder behind.
            with suppress(OSError):
                link.rmdir()
            raise
    else:
        link.symlink_to(target.name)


if __name__ == "__main__":
    for line in remove_old_environments(Path(sys.argv[1])):
        # The extension reads UTF-8, which is not the default for a pipe on Windows.
        sys.stdout.buffer.write(f"{line}\n".encode(errors="replace"))
