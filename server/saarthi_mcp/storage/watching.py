"""Notices changes to files and folders, also to ones that are replaced by a rename or do not exist yet."""

import asyncio
import logging
import os
import time
from collections.abc import AsyncGenerator, Callable, Collection, Iterable, Iterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from saarthi_mcp.config.held_files import is_held
from saarthi_mcp.storage.files import Signature, signature

_QUIET_MILLISECONDS = 50
_POLL_SECONDS = 2


class _Route(NamedTuple):
    # For each path, the nearest folder above it that exists.
    folders: set[Path]
    # The paths, their links' targets, and every folder above those, as `os.path.normcase` spells them.
    steps: set[str]


class Watcher:
    """For files, events only say when to look, and signatures say what changed. A watched folder is called a tree."""

    def __init__(self, on_change: Callable[[set[Path]], None]) -> None:
        self._on_change = on_change
        self._seen: dict[Path, Signature] = {}
        # Files that could not be read when they last changed, because another program held them.
        self._held: set[Path] = set()
        self._look_again = asyncio.Event()
        self._trees: dict[Path, Signature] = {}
        self._trees_task: asyncio.Task[None] | None = None

    def watch(self, paths: Collection[Path]) -> None:
        """Call before reading the paths, so that no change falls between."""
        if set(paths) != self._seen.keys():
            self._held.update(filter(is_held, set(paths) - self._seen.keys()))
            self._seen = {path: self._seen[path] if path in self._seen else _signature(path) for path in paths}
            self._look_again.set()

    async def run(self) -> None:
        # Setting up a watch takes a while, and start-up should not wait for it. The first look misses nothing.
        await asyncio.sleep(_QUIET_MILLISECONDS / 1000)
        try:
            while True:
                self._look_again = stop = asyncio.Event()
                route = _route_to(self._seen)
                waiting = asyncio.create_task(_wait_for_files(route, stop))
                try:
                    # Lets the watch begin before the look, so a change in between is seen by one or the other.
                    await asyncio.sleep(0)
                    self._look()
                    # A folder or link that came before the watch began gives no event, and needs a watch of its own.
                    if route == _route_to(self._seen):
                        await self._wait_for(stop)
                finally:
                    stop.set()
                    await asyncio.wait([waiting])
        finally:
            if self._trees_task:
                self._trees_task.cancel()

    async def _wait_for(self, stop: asyncio.Event) -> None:
        """No event tells that a program has let go of a file, so held files are polled meanwhile."""
        while self._held and not stop.is_set():
            await _pause(stop)
            released = {path for path in self._held if not is_held(path)}
            self._held -= released
            self._report(released & self._seen.keys())
        await stop.wait()

    def _look(self) -> None:
        before = self._seen
        self._seen = {path: _signature(path) for path in before}
        trees = {path: found for path, found in self._seen.items() if os.path.isdir(path)}
        if trees != self._trees:
            if self._trees_task:
                self._trees_task.cancel()
            self._trees = trees
            self._trees_task = asyncio.create_task(self._follow_trees(trees)) if trees else None
        changed = {path for path in before if before[path] != self._seen[path]}
        self._held.update(filter(is_held, changed))
        self._report(changed)

    def _report(self, changed: set[Path]) -> None:
        try:
            if changed:
                self._on_change(changed)
        except Exception:
            logging.getLogger(__name__).exception("A file change could not be applied")

    async def _follow_trees(self, trees: Collection[Path]) -> None:
        """Whenever the watch breaks it is set up again, and what happened meanwhile is found by file times."""
        from watchfiles import Change

        by_real_path = {Path(os.path.realpath(tree)): tree for tree in trees}
        seen_until = time.time_ns()
        while True:
            present = [tree for tree in by_real_path if os.path.isdir(tree)]
            async with aclosing(_events(present, asyncio.Event(), recursive=True)) as batches:
                async for events in batches:
                    seen_until = time.time_ns()
                    self._report({by_real_path[tree] for tree in _touched_trees(by_real_path, events)})
                    # A folder that is made again may get its old inode, but not its old watch.
                    if any(change == Change.deleted and Path(path) in by_real_path for change, path in events):
                        break
            since, seen_until = seen_until, time.time_ns()
            changed = await asyncio.to_thread(_changed_trees, by_real_path, since)
            self._report({by_real_path[tree] for tree in changed})


def _touched_trees(trees: Collection[Path], events: set[tuple[Any, str]]) -> Iterator[Path]:
    """The trees that were deleted, or in which a source file changed. Caches and the like do not count."""
    from watchfiles import Change, DefaultFilter

    is_source = DefaultFilter()
    for change, path in events:
        if change == Change.deleted and Path(path) in trees:
            yield Path(path)
        for folder in Path(path).parents:
            if folder in trees and is_source(change, os.path.relpath(path, folder)):
                yield folder


def _route_to(watched: Collection[Path]) -> _Route:
    paths = {each for path in watched for each in (path, Path(os.path.realpath(path)))}
    folders = {next(filter(os.path.isdir, path.parents), path.parent) for path in paths}
    return _Route(folders, {os.path.normcase(each) for path in paths for each in (path, *path.parents)})


async def _wait_for_files(route: _Route, stop: asyncio.Event) -> None:
    async with aclosing(_events(route.folders, stop, recursive=False)) as batches:
        async for events in batches:
            if any(os.path.normcase(path) in route.steps for _, path in events):
                break
    stop.set()


async def _events(
    folders: Collection[Path], stop: asyncio.Event, *, recursive: bool
) -> AsyncGenerator[set[tuple[Any, str]]]:
    """Ends, after a pause, if the watch breaks."""
    from watchfiles import awatch

    options: dict[str, Any] = {"step": _QUIET_MILLISECONDS, "debounce": 500, "ignore_permission_denied": True}
    # A folder vanished, a name is not Unicode, or the system is out of watches. Some come as exception groups.
    with suppress(Exception):
        if folders:
            async for events in awatch(*folders, watch_filter=None, recursive=recursive, stop_event=stop, **options):
                yield events
    if all(map(os.path.isdir, folders)):
        await _pause(stop)


async def _pause(stop: asyncio.Event) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(stop.wait(), _POLL_SECONDS)


def last_change(paths: Iterable[Path]) -> float:
    """When a file among or below them last changed. A time in the future would make a server outdated for ever."""
    times: list[int] = []
    # A folder's time also moves for caches and editors' swap files.
    for path in paths:
        times += _change_times(path, of_folders=False) if os.path.isdir(path) else (signature(path) or ())[2:]
    return max((each for each in times if each <= time.time_ns()), default=0) / 1e9


def _changed_trees(trees: Collection[Path], since_ns: int) -> list[Path]:
    return [tree for tree in trees if any(changed > since_ns for changed in _change_times(tree))]


def _change_times(tree: Path, *, of_folders: bool = True) -> Iterator[int]:
    """A folder's own time tells of a file that was removed from it."""
    from watchfiles import Change, DefaultFilter

    is_source = DefaultFilter()
    for folder, folders, files in os.walk(tree):
        folders[:] = [name for name in folders if is_source(Change.modified, name)]
        sources = [name for name in files if is_source(Change.modified, name)]
        for name in ["", *sources] if of_folders else sources:
            if found := signature(Path(folder, name)):
                _inode, _size, modified, status_changed = found
                yield max(modified, status_changed)


def _signature(path: Path) -> Signature:
    """A folder's signature is only its inode, as what happens inside it is followed by events."""
    found = signature(path)
    return found[:1] if found and os.path.isdir(path) else found
