"""Keeps paths into the VS Code extension's Python environments working. It runs this once its backend has started.

Commands for other agents go through the link `current`. Their configs may also hold a path into any one environment,
and can be anywhere. So an old environment is not only removed, but replaced by a link to the current one.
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
_LASTING_NAME = "current"
_SET_ASIDE = ".old"
_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")
_INTERPRETERS = ("bin/python", "Scripts/python.exe")
# An install runs no process between its steps, so only its age shows that it was cut off.
_ABANDONED_SECONDS = 24 * 3600


def lasting_path(environment: Path) -> Path | None:
    """The link that outlives updates, made now if need be. None unless the environment is the extension's."""
    environment = environment.resolve()
    if not _FOLDER_NAME.fullmatch(environment.name) or _install_time(environment) is None:
        return None
    link = environment.with_name(_LASTING_NAME)
    try:
        if not _runs(link):
            _make_current(environment)
    except OSError:
        # Where no link can be made, no environment is removed either.
        return environment
    return link


def _make_current(environment: Path) -> None:
    """Leaves the link on a newer version, which also runs what this one writes. The reverse may not hold."""
    link = environment.with_name(_LASTING_NAME)
    with filelock.FileLock(link.with_suffix(".lock")):
        environment = environment.with_name(environment.resolve().name)
        if not _runs(environment) or link.resolve() == environment.resolve():
            return
        if _runs(link) and _version(link) > _version(environment):
            return
        draft = link.with_suffix(".new")
        draft.unlink(missing_ok=True)
        _make_link(draft, environment)
        if sys.platform == "win32":
            # Windows renames nothing over a junction.
            link.unlink(missing_ok=True)
        draft.replace(link)


def _runs(folder: Path) -> bool:
    """The interpreter is a link, which dangles once the Python that it was made from is uninstalled."""
    return _install_time(folder) is not None and any((folder / python).exists() for python in _INTERPRETERS)


def tidy(environment: Path) -> Iterator[str]:
    """Yields lines for the log."""
    try:
        _make_current(environment)
    except OSError as error:
        yield f"The link {environment.with_name(_LASTING_NAME)} could not be made: {error}"
    yield from remove_old_environments(environment)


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
    for line in tidy(Path(sys.argv[1])):
        # The extension reads UTF-8, which is not the default for a pipe on Windows.
        sys.stdout.buffer.write(f"{line}\n".encode(errors="replace"))
