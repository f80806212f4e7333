"""Notices changes to files, also to ones that are replaced by a rename or do not exist yet."""

import asyncio
import logging
import os
from collections.abc import Callable, Collection
from pathlib import Path

from saarthi_mcp.storage.files import Signature, signature

_QUIET_MILLISECONDS = 50
_POLL_SECONDS = 2


class Watcher:
    """Events only say when to look. What changed comes from comparing file signatures."""

    def __init__(self, on_change: Callable[[set[Path]], None]) -> None:
        self._on_change = on_change
        self._seen: dict[Path, Signature] = {}
        self._trees: set[Path] = set()
        self._changed_trees: set[Path] = set()
        self._look_again = asyncio.Event()

    def watch(self, paths: Collection[Path]) -> None:
        """Call before reading the paths, so that no change falls between."""
        if set(paths) != self._seen.keys():
            self._seen = {path: self._seen[path] if path in self._seen else signature(path) for path in paths}
            self._look_again.set()

    async def run(self) -> None:
        while True:
            self._look_again = stop = asyncio.Event()
            self._trees = {path for path in self._seen if os.path.isdir(path)}
            folders = {_nearest_folder(each) for path in self._seen for each in (path, Path(os.path.realpath(path)))}
            try:
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._wait(folders, stop, recursive=False))
                    tasks.create_task(self._wait(self._trees, stop, recursive=True))
                    # Lets both watches begin before the look, so a change in between is seen by one or the other.
                    await asyncio.sleep(0)
                    self._look()
                    await stop.wait()
            finally:
                stop.set()

    def _look(self) -> None:
        now = {path: signature(path) for path in self._seen}
        changed = {
            path for path in now if now[path] != self._seen[path] and not (path in self._trees and self._seen[path])
        }
        changed, self._changed_trees, self._seen = changed | self._changed_trees, set(), now
        if changed:
            try:
                self._on_change(changed)
            except Exception:
                logging.getLogger(__name__).exception("A file change could not be applied")

    async def _wait(self, folders: Collection[Path], stop: asyncio.Event, *, recursive: bool) -> None:
        if not folders:
            return
        from watchfiles import DefaultFilter, awatch

        # macOS reports real paths, whatever path was watched.
        wanted = {os.path.realpath(path): path for path in (self._trees if recursive else self._seen)}
        on_the_way = {str(each) for path in (*self._seen, *map(Path, wanted)) for each in (path, *path.parents)}
        try:
            async for events in awatch(
                *folders,
                watch_filter=None,
                recursive=recursive,
                step=_QUIET_MILLISECONDS,
                debounce=500,
                stop_event=stop,
                ignore_permission_denied=True,
            ):
                if not recursive:
                    if any(path in on_the_way for _, path in events):
                        stop.set()
                    continue
                is_source = DefaultFilter()
                for change, path in events:
                    inside = {wanted[str(each)] for each in Path(os.path.realpath(path)).parents if str(each) in wanted}
                    self._changed_trees |= {tree for tree in inside if is_source(change, os.path.relpath(path, tree))}
                self._look()
        except (OSError, RuntimeError):
            # A folder vanished, or the system is out of watches: look again soon rather than go blind.
            await asyncio.sleep(_POLL_SECONDS if all(map(os.path.isdir, folders)) else 0)
            stop.set()


def _nearest_folder(path: Path) -> Path:
    return next((folder for folder in path.parents if os.path.isdir(folder)), path.parent)
