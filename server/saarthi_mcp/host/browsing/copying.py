"""Keeps the local copy of each registry up to date."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from saarthi_mcp.config.registry.records import Record, is_older
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.browsing.registries import client_for, fetch_latest, listed, read_record, registries, within
from saarthi_mcp.host.browsing.views import CopyStatus
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.views import with_optional
from saarthi_mcp.limits import REGISTRY_SERVERS
from saarthi_mcp.messages.peer import OnProgress
from saarthi_mcp.storage.registry_copy import Progress, RegistryCopy
from saarthi_mcp.wire import digest
from saarthi_mcp.wording import counted

if TYPE_CHECKING:
    from saarthi_mcp.connections.sdk.registry_client import RegistryClient

HOUR, DAY = 3600, 24 * 3600
# A registry may drop a server without listing that as a change.
_SECONDS_BETWEEN_WHOLE_PASSES = 30 * DAY
# A change may be listed a while after the time that it is given.
_OVERLAP_SECONDS = 300
_MOST_EMPTY_PAGES = 100
_LOCK_POLL_SECONDS = 0.2


def is_younger(since: float | None, seconds: float) -> bool:
    """A time in the future comes from a clock that was wrong."""
    return since is not None and 0 <= time.time() - since < seconds


def status_of(host: Host, registry: str, fault: str | None = None) -> CopyStatus:
    copy = RegistryCopy(host.paths)
    progress, count = copy.progress(registry), copy.count(registry)
    servers = f"{count:,} server{'s' * (count != 1)} from {registry}"
    if progress.copied_at:
        summary = f"{servers}, as of {age_of(progress.copied_at)}."
    else:
        summary = f"{servers} so far. The copy is not complete." if count else f"There is no copy of {registry} yet."
    if progress.unreadable:
        summary += f" Left out {counted(progress.unreadable, 'malformed record')}."
    status: CopyStatus = {"registry": registry, "count": count, "summary": summary}
    return with_optional(status, copiedAt=progress.copied_at, fault=fault)


def age_of(moment: float) -> str:
    seconds = time.time() - moment
    units = ((DAY, "day"), (HOUR, "hour"), (60, "minute"))
    return next((f"{counted(int(seconds // size), unit)} ago" for size, unit in units if seconds >= size), "just now")


async def refresh(
    host: Host, *, force: bool, seconds: float | None, on_progress: OnProgress | None
) -> list[CopyStatus]:
    """A registry that is away is no error, as its copy still serves. `seconds` counts only where there is one."""
    counts: dict[str, int] = {}

    async def refresh_one(registry: str) -> CopyStatus:
        async def report() -> None:
            counts[registry] = await asyncio.to_thread(RegistryCopy(host.paths).count, registry)
            if on_progress:
                await on_progress(total := sum(counts.values()), None, f"{total:,} servers")

        try:
            patience = seconds if RegistryCopy(host.paths).progress(registry).copied_at else None
            await within(patience, registry, _Copier(host, registry, report).run(force=force))
        except SaarthiError as error:
            return await asyncio.to_thread(status_of, host, registry, error.message)
        return await asyncio.to_thread(status_of, host, registry)

    return await asyncio.gather(*map(refresh_one, registries(host)))


class _Copier:
    def __init__(self, host: Host, registry: str, report: Callable[[], Awaitable[None]]) -> None:
        self._host, self._registry, self._report = host, registry, report
        self._copy = RegistryCopy(host.paths)

    async def run(self, *, force: bool) -> None:
        before = self._copy.progress(self._registry)
        if not force and is_younger(before.copied_at, HOUR):
            return
        async with self._alone():
            progress = self._copy.progress(self._registry)
            if progress.copied_at != before.copied_at and not force:
                return
            async with client_for(self._host, self._registry) as client:
                await self._resume(client, progress)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Another window or command may be copying. Its pages show here as they come."""
        import filelock

        try:
            lock = filelock.FileLock(self._host.paths.private_folder("locks") / digest(self._registry)[:32], mode=0o600)
            while not lock.is_locked:
                try:
                    lock.acquire(timeout=0)
                except filelock.Timeout:
                    await self._report()
                    await asyncio.sleep(_LOCK_POLL_SECONDS)
        except OSError as error:
            message = f"{self._host.paths.state} cannot be written: {error.strerror}. Check its access and space."
            raise SaarthiError("unavailable", message) from error
        try:
            yield
        finally:
            lock.release()

    async def _resume(self, client: "RegistryClient", progress: Progress) -> None:
        from saarthi_mcp.connections.sdk.registry_client import Refused

        if progress.cursor:
            try:
                progress = await self._pass(client, progress)
            except Refused:
                # A cursor may not last.
                progress = self._copy.progress(self._registry)
            else:
                if is_younger(progress.copied_at, HOUR):
                    return
        is_whole = not is_younger(progress.whole_at, _SECONDS_BETWEEN_WHOLE_PASSES)
        unreadable = 0 if is_whole else progress.unreadable
        fresh = replace(progress, began_at=time.time(), began_there=None, cursor=None)
        await self._pass(client, replace(fresh, is_whole=is_whole, unreadable=unreadable))

    async def _pass(self, client: "RegistryClient", progress: Progress) -> Progress:
        cursors, records, empty_pages = {progress.cursor}, 0, 0
        while True:
            page = await client.page(progress.cursor, None if progress.is_whole else progress.changes_since)
            records, empty_pages = records + len(page.records), empty_pages + (not page.records)
            if records > REGISTRY_SERVERS:
                message = f"{self._registry} lists more than {REGISTRY_SERVERS:,} records. Use a smaller registry."
                raise SaarthiError("tooLarge", message)
            if page.next_cursor and (page.next_cursor in cursors or empty_pages > _MOST_EMPTY_PAGES):
                raise SaarthiError("unavailable", f"The list of {self._registry} never ends. Tell its operator.")
            cursors.add(page.next_cursor)
            progress = replace(progress, began_there=progress.began_there or page.sent_at)
            for name in await asyncio.to_thread(self._take, page.records, progress):
                await fetch_latest(self._host, client, self._registry, name)
            progress = replace(progress, cursor=page.next_cursor)
            progress = await asyncio.to_thread(self._note, progress)
            await self._report()
            if not page.next_cursor:
                return progress

    def _take(self, given: list[Any], progress: Progress) -> list[str]:
        """Stores a page. Gives the servers whose copied version was deleted, and so may have an earlier one."""
        records = list(filter(None, map(read_record, given)))
        # Changes overlap, so one would be counted again and again.
        progress.unreadable += len(given) - len(records) if progress.is_whole else 0
        held = self._held(records)
        kept: dict[str, Record | None] = {}
        orphans = []
        for record in records:
            name, version, standing = record.server.name, record.server.version, record.standing
            is_deleted = standing.status == "deleted"
            if is_deleted and version == held.get(name) and not standing.is_latest:
                kept[name] = None
                orphans.append(name)
            elif standing.is_latest or (standing.is_latest is None and not is_older(version, held.get(name, ""))):
                kept[name], held[name] = None if is_deleted else record, version
        present = [listed(each) for each in kept.values() if each]
        self._copy.store(self._registry, present, list(kept), time.time())
        return [name for name in orphans if not kept[name]]

    def _held(self, records: list[Record]) -> dict[str, str]:
        """The copied versions of those servers that are not plainly replaced."""
        names = list({each.server.name for each in records if not each.standing.is_latest})
        return {name: each["server"]["version"] for name, each in self._copy.records(self._registry, names).items()}

    def _note(self, progress: Progress) -> Progress:
        if progress.cursor is None:
            assert progress.began_at
            assert progress.began_there
            if progress.is_whole:
                self._copy.drop_unseen(self._registry, progress.began_at)
            progress = Progress(
                copied_at=progress.began_at,
                changes_since=progress.began_there - _OVERLAP_SECONDS,
                whole_at=progress.began_at if progress.is_whole else progress.whole_at,
                unreadable=progress.unreadable,
            )
        self._copy.note(self._registry, progress)
        return progress
