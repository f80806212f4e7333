"""Keeps a server's catalog current."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from saarthi_mcp.connections.catalog import Catalog, Kind
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.sessions.pages import Listed, read_pages
from saarthi_mcp.connections.sessions.session import Session
from saarthi_mcp.connections.sessions.sorting import catalog_fields
from saarthi_mcp.messages.spec import INVALID_PARAMS, METHOD_NOT_FOUND
from saarthi_mcp.messages.tasks import CORE_VERSION, runs_as_task
from saarthi_mcp.wire import Json

KINDS: tuple[Kind, ...] = ("tools", "resources", "prompts")
_ACKNOWLEDGE_SECONDS = 1.0
_RELIST_PAUSE_SECONDS = 0.1
_REFRESH_SECONDS = 1.0
_LONGEST_LISTEN_PAUSE = 60
_LONGEST_RELIST_PAUSE = 300
# A `ttlMs` of 0 is the SDKs' default. Taken at its word, it would double the cost of every call.
_FRESH_FOR_LISTING_SECONDS, _FRESH_FOR_CALLS_SECONDS = 1, 10
_LISTS: dict[Kind, list[tuple[str, str]]] = {
    "tools": [("tools/list", "tools")],
    "prompts": [("prompts/list", "prompts")],
    "resources": [("resources/list", "resources"), ("resources/templates/list", "resourceTemplates")],
}


class Lister:
    def __init__(self, session: Session, introduction: Json, seconds: Callable[[], float]) -> None:
        capabilities, instructions = introduction.get("capabilities"), introduction.get("instructions")
        self._capabilities = capabilities if isinstance(capabilities, dict) else {}
        instructions = instructions if isinstance(instructions, str) else None
        unlisted: list[Kind] = [kind for kind in KINDS if kind != "tools" and self.offers(kind)]
        self.catalog = Catalog(instructions=instructions, serves_resources=self.offers("resources"), unlisted=unlisted)
        self.on_change: Callable[[], None] = lambda: None
        self._session, self._seconds = session, seconds
        self._stale = {kind: asyncio.Event() for kind in KINDS}
        self._locks = {kind: asyncio.Lock() for kind in KINDS}
        self._listening = asyncio.Event()
        # Why a list is out of date.
        self.faults: dict[Kind, Failure] = {}
        self._failures = dict.fromkeys(KINDS, 0)
        self._asked_at = dict.fromkeys(KINDS, 0.0)
        self._ttls: dict[Kind, float | None] = {}
        self._timers: dict[Kind, asyncio.TimerHandle] = {}
        self._tools_announced = False
        # Lists that are being fetched only because of their age, which nobody has to wait for.
        self._routine: set[Kind] = set()
        self._listed = {kind: asyncio.Event() for kind in KINDS}
        session.link.on_gap = self._note_gap
        session.on_notification = self._on_notification
        self.mark_stale(*KINDS)

    def offers(self, capability: str) -> bool:
        return self._capabilities.get(capability) is not None

    @property
    def offers_subscriptions(self) -> bool:
        return isinstance(resources := self._capabilities.get("resources"), dict) and bool(resources.get("subscribe"))

    def runs_as_task(self, name: str) -> bool:
        tool = self.catalog.tools.get(name, {})
        return self._session.version == CORE_VERSION and runs_as_task(tool, self._capabilities)

    def _note_gap(self) -> None:
        self.mark_stale(*KINDS)
        self._session.subscriptions.note_gap()

    def offers_extension(self, name: str) -> bool:
        return isinstance(extensions := self._capabilities.get("extensions"), dict) and name in extensions

    def keep_until_listed(self, earlier: Catalog) -> None:
        """A server is ready once its tools are listed. Its other lists must not seem empty until they come."""
        if self.offers("resources"):
            self.catalog = replace(self.catalog, resources=earlier.resources, templates=earlier.templates)
        if self.offers("prompts"):
            self.catalog = replace(self.catalog, prompts=earlier.prompts)
        unlisted = [kind for kind in self.catalog.unlisted if kind in earlier.unlisted]
        self.catalog = replace(self.catalog, unlisted=unlisted)

    def mark_stale(self, *kinds: Kind) -> None:
        for kind in filter(self.offers, kinds):
            self._stale[kind].set()
            self._routine.discard(kind)

    async def list_tools_first(self) -> None:
        # Listening begins before listing, so that no change falls between.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._listening.wait(), _ACKNOWLEDGE_SECONDS)
        if self.offers("tools"):
            self._stale["tools"].clear()
            await self._list("tools")

    def expire(self, kind: Kind, *, for_call: bool = False) -> bool:
        """Begins to fetch a list again if its `ttlMs` has run out, or if it failed and may be tried again."""
        age, ttl, fault = time.monotonic() - self._asked_at[kind], self._ttls.get(kind), self.faults.get(kind)
        if fault:
            ttl = max(fault.retry_after, _FRESH_FOR_LISTING_SECONDS)
        elif ttl == 0:
            ttl = _FRESH_FOR_CALLS_SECONDS if for_call else _FRESH_FOR_LISTING_SECONDS
        return ttl is not None and age >= ttl and self._begin_routine(kind)

    async def refresh(self, kind: Kind, *, for_call: bool = False) -> None:
        """Does `expire`, and waits a moment for the list. A busy server must not hold up what the old one serves."""
        if self.expire(kind, for_call=for_call):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._listed[kind].wait(), _REFRESH_SECONDS)

    def _begin_routine(self, kind: Kind) -> bool:
        if self._is_listing(kind):
            return False
        self._stale[kind].set()
        self._listed[kind].clear()
        self._routine.add(kind)
        return True

    @property
    def is_busy(self) -> bool:
        return any(self._is_listing(kind) and kind not in self._routine for kind in KINDS)

    def _is_listing(self, kind: Kind) -> bool:
        return self._stale[kind].is_set() or self._locks[kind].locked()

    @property
    def unconfirmed_tools(self) -> Failure | None:
        """Why the tools could not be listed after the server announced a change to them."""
        return self.faults.get("tools") if self._tools_announced else None

    async def settle(self, kind: Kind) -> None:
        """Returns once any announced change has been listed. If that fails, the old list stands until the next try."""
        if self._is_listing(kind) and kind not in self._routine:
            await self._list_if_stale(kind)

    async def _list_if_stale(self, kind: Kind) -> None:
        async with self._locks[kind]:
            if self._stale[kind].is_set():
                self._stale[kind].clear()
                try:
                    await self._list(kind)
                except Failure as failure:
                    self._note_fault(kind, failure)
                except asyncio.CancelledError:
                    self._stale[kind].set()
                    raise
                self._routine.discard(kind)
                self._listed[kind].set()

    async def follow(self, kind: Kind) -> None:
        try:
            while await self._stale[kind].wait():
                await self._list_if_stale(kind)
                await asyncio.sleep(_RELIST_PAUSE_SECONDS)
        finally:
            self._list_again_in(kind, None)

    async def listen(self) -> None:
        """Since 2026-07-28 a server announces changes only while this request is open."""
        announced = [
            kind for kind in KINDS if isinstance(each := self._capabilities.get(kind), dict) and each.get("listChanged")
        ]
        pause = 0.5
        while self._session.modern and announced:
            try:
                wanted = {f"{kind}ListChanged": True for kind in announced}
                await self._session.send("subscriptions/listen", {"notifications": wanted})
            except Failure as failure:
                if failure.code in (METHOD_NOT_FOUND, INVALID_PARAMS):
                    break
                pause = max(pause, failure.retry_after)
            self._listening.set()
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_LISTEN_PAUSE)
        self._listening.set()

    def _on_notification(self, method: str) -> None:
        if method == "notifications/subscriptions/acknowledged":
            if self._listening.is_set():
                self.mark_stale(*KINDS)
            self._listening.set()
        for kind in KINDS:
            if method == f"notifications/{kind}/list_changed":
                self._tools_announced |= kind == "tools"
                self.mark_stale(kind)

    async def _list(self, kind: Kind) -> None:
        lists = {key: Listed([], []) for _, key in _LISTS[kind]}
        try:
            for method, key in _LISTS[kind]:
                await read_pages(self._session, method, key, self._seconds(), lists[key])
        except Failure:
            # The fault is reported, and a part is better than nothing. A part of the tools fails the start instead.
            # A server that has gone has said nothing about its list, and the cache must not take it for empty.
            if kind != "tools" and kind not in self._ttls and not self._session.link.ended.done():
                self.catalog = replace(self.catalog, **self._sorted(kind, lists))
            raise
        found = self._sorted(kind, lists)
        if kind == "tools":
            self._tools_announced &= self._stale["tools"].is_set()
        ttl = min((each for listed in lists.values() for each in listed.ttls), default=None)
        self._asked_at[kind], self._ttls[kind], self._failures[kind] = time.monotonic(), ttl, 0
        # Agents that list only once hear of a change only if Saarthi looks by itself.
        self._list_again_in(kind, max(ttl, _FRESH_FOR_CALLS_SECONDS) if ttl else None)
        catalog = replace(self.catalog, **found)
        if self.faults.pop(kind, None) or catalog != self.catalog:
            self.catalog = catalog
            self.on_change()

    def _sorted(self, kind: Kind, lists: dict[str, Listed]) -> Json:
        session, items = self._session, {key: listed.items for key, listed in lists.items()}
        found = catalog_fields(kind, items, check_headers=session.modern and session.link.pid is None)
        for name in found.get("set_aside", {}).keys() - self.catalog.set_aside.keys():
            session.context.log.write("saarthi", f'The tool "{name}" is set aside: {found["set_aside"][name]}.')
        return found | {"unlisted": [each for each in self.catalog.unlisted if each != kind]}

    def _note_fault(self, kind: Kind, failure: Failure) -> None:
        earlier, self.faults[kind] = self.faults.get(kind), failure
        self._asked_at[kind] = time.monotonic()
        pause = min(2 ** min(self._failures[kind], 16), _LONGEST_RELIST_PAUSE)
        self._failures[kind] += 1
        self._list_again_in(kind, max(pause, failure.retry_after))
        if earlier is None:
            self._session.context.log.write("saarthi", f"Could not list {kind}. {failure.message}")
            self.on_change()

    def _list_again_in(self, kind: Kind, seconds: float | None) -> None:
        if timer := self._timers.pop(kind, None):
            timer.cancel()
        if seconds is not None:
            self._timers[kind] = asyncio.get_running_loop().call_later(seconds, self._begin_routine, kind)
