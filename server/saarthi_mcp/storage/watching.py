"""Notices changes to files and folders, also to ones that are replaced by a rename or do not exist yet."""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator, Callable, Collection
from contextlib import aclosing
from pathlib import Path
from typing import Any

from saarthi_mcp.storage.files import Signature, signature

_QUIET_MILLISECONDS = 50
_POLL_SECONDS = 2


class Watcher:
    """For files, events only say when to look. What changed comes from comparing signatures."""

    def __init__(self, on_change: Callable[[set[Path]], None]) -> None:
        self._on_change = on_change
        self._seen: dict[Path, Signature] = {}
        self._look_again = asyncio.Event()
        self._trees: dict[Path, Signature] = {}
        self._trees_task: asyncio.Task[None] | None = None

    def watch(self, paths: Collection[Path]) -> None:
        """Call before reading the paths, so that no change falls between."""
        if set(paths) != self._seen.keys():
            self._seen = {path: self._seen[path] if path in self._seen else _signature(path) for path in paths}
            self._look_again.set()

    async def run(self) -> None:
        # Setting up a watch takes a while, and start-up should not wait for it. The first look misses nothing.
        await asyncio.sleep(_QUIET_MILLISECONDS / 1000)
        try:
            while True:
                self._look_again = stop = asyncio.Event()
                waiting = asyncio.create_task(self._wait_for_files(stop))
                try:
                    # Lets the watch begin before the look, so a change in between is seen by one or the other.
                    await asyncio.sleep(0)
                    self._look()
                    await stop.wait()
                finally:
                    stop.set()
                    await asyncio.wait([waiting])
        finally:
            if self._trees_task:
                self._trees_task.cancel()

    def _look(self) -> None:
        before, self._seen = self._seen, {path: _signature(path) for path in self._seen}
        trees = {path: found for path, found in self._seen.items() if os.path.isdir(path)}
        if trees != self._trees:
            if self._trees_task:
                self._trees_task.cancel()
            self._trees, self._trees_task = trees, asyncio.create_task(self._follow_trees(trees)) if trees else None
        self._report({path for path in before if before[path] != self._seen[path]})

    def _report(self, changed: set[Path]) -> None:
        try:
            if changed:
                self._on_change(changed)
        except Exception:
            logging.getLogger(__name__).exception("A file change could not be applied")

    async def _wait_for_files(self, stop: asyncio.Event) -> None:
        paths = {each for path in self._seen for each in (path, Path(os.path.realpath(path)))}
        on_the_way = {str(each) for path in paths for each in (path, *path.parents)}
        folders = {next(filter(os.path.isdir, path.parents), path.parent) for path in paths}
        async with aclosing(_events(folders, stop, recursive=False)) as batches:
            async for events in batches:
                if any(path in on_the_way for _, path in events):
                    break
        stop.set()

    async def _follow_trees(self, trees: Collection[Path]) -> None:
        from watchfiles import DefaultFilter

        by_real_path, is_source = {Path(os.path.realpath(tree)): tree for tree in trees}, DefaultFilter()
        async for events in _events(by_real_path, asyncio.Event(), recursive=True):
            inside = (
                (change, path, each) for change, path in events for each in Path(path).parents if each in by_real_path
            )
            self._report(
                {by_real_path[tree] for change, path, tree in inside if is_source(change, os.path.relpath(path, tree))}
            )


async def _events(
    folders: Collection[Path], stop: asyncio.Event, *, recursive: bool
) -> AsyncGenerator[set[tuple[Any, str]]]:
    from watchfiles import awatch

    options: dict[str, Any] = {"step": _QUIET_MILLISECONDS, "debounce": 500, "ignore_permission_denied": True}
    try:
        async for events in awatch(*folders, watch_filter=None, recursive=recursive, stop_event=stop, **options):
            yield events
    except (OSError, RuntimeError):
        # A folder vanished, or the system is out of watches: look again soon rather than go blind.
        await asyncio.sleep(_POLL_SECONDS if all(map(os.path.isdir, folders)) else 0)


def _signature(path: Path) -> Signature:
    """A folder's is only its identity, as what happens inside it is followed by events."""
    found = signature(path)
    return found[:1] if found and os.path.isdir(path) else found
