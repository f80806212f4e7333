"""Keeps a server's catalog current."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mcp.shared.inbound import find_invalid_x_mcp_header
from mcp_types import INVALID_PARAMS, METHOD_NOT_FOUND, Tool
from pydantic import ValidationError

from saarthi_mcp.connections.catalog import Catalog, Kind
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.sdk.pages import read_pages
from saarthi_mcp.connections.sdk.session import Session
from saarthi_mcp.wire import Json

KINDS: tuple[Kind, ...] = ("tools", "resources", "prompts")
_ACKNOWLEDGE_SECONDS = 1.0
_RELIST_PAUSE_SECONDS = 0.1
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
        self.catalog = Catalog(instructions=instructions if isinstance(instructions, str) else None)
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
        session.link.on_gap = lambda: self.mark_stale(*KINDS)
        session.on_notification = self._on_notification
        self.mark_stale(*KINDS)

    def offers(self, capability: str) -> bool:
        return self._capabilities.get(capability) is not None

    def mark_stale(self, *kinds: Kind) -> None:
        for kind in filter(self.offers, kinds):
            self._stale[kind].set()

    async def list_tools_first(self) -> None:
        # Listening begins before listing, so that no change falls between.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._listening.wait(), _ACKNOWLEDGE_SECONDS)
        if self.offers("tools"):
            self._stale["tools"].clear()
            await self._list("tools")

    def expire(self, kind: Kind, *, for_call: bool = False) -> None:
        """Marks a list stale if its `ttlMs` has run out, or if its last listing failed and may be tried again."""
        if self._locks[kind].locked():
            return
        age, ttl, fault = time.monotonic() - self._asked_at[kind], self._ttls.get(kind), self.faults.get(kind)
        if fault:
            ttl = max(fault.retry_after, _FRESH_FOR_LISTING_SECONDS)
        elif ttl == 0:
            ttl = _FRESH_FOR_CALLS_SECONDS if for_call else _FRESH_FOR_LISTING_SECONDS
        if ttl is not None and age >= ttl:
            self.mark_stale(kind)

    @property
    def unconfirmed_tools(self) -> Failure | None:
        """Why the tools could not be listed after the server announced a change to them."""
        return self.faults.get("tools") if self._tools_announced else None

    async def settle(self, kind: Kind) -> None:
        """Returns once any announced change has been listed. If that fails, the old list stands until the next try."""
        if not (self._stale[kind].is_set() or self._locks[kind].locked()):
            return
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

    async def follow(self, kind: Kind) -> None:
        try:
            while await self._stale[kind].wait():
                await self.settle(kind)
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
        lists = {key: await read_pages(self._session, method, key, self._seconds()) for method, key in _LISTS[kind]}
        if kind == "tools":
            found = self._sort_tools(lists["tools"].items)
            self._tools_announced &= self._stale["tools"].is_set()
        elif kind == "prompts":
            found = {"prompts": _having("name", lists["prompts"].items)}
        else:
            resources, templates = lists["resources"].items, lists["resourceTemplates"].items
            found = {"resources": _having("uri", resources), "templates": _having("uriTemplate", templates)}
        ttl = min((each for listed in lists.values() for each in listed.ttls), default=None)
        self._asked_at[kind], self._ttls[kind], self._failures[kind] = time.monotonic(), ttl, 0
        # Agents that list only once hear of a change only if Saarthi looks by itself.
        self._list_again_in(kind, max(ttl, _FRESH_FOR_CALLS_SECONDS) if ttl else None)
        catalog = replace(self.catalog, **found)
        if self.faults.pop(kind, None) or catalog != self.catalog:
            self.catalog = catalog
            self.on_change()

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
            self._timers[kind] = asyncio.get_running_loop().call_later(seconds, self.mark_stale, kind)

    def _sort_tools(self, listed: list[Any]) -> Json:
        tools: dict[str, Json] = {}
        set_aside: dict[str, str] = {}
        for number, tool in enumerate(listed, 1):
            if fault := self._tool_fault(tool):
                name = str(tool.get("name") or "")[:200] if isinstance(tool, dict) else ""
                set_aside[name or f"number {number}"] = fault
            else:
                tools.setdefault(tool["name"], tool)
        for name in set_aside.keys() - self.catalog.set_aside.keys():
            self._session.context.log.write("saarthi", f'The tool "{name}" is set aside: {set_aside[name]}.')
        return {"tools": tools, "set_aside": set_aside}

    def _tool_fault(self, tool: Any) -> str | None:
        try:
            schema = Tool.model_validate(tool, by_name=False).input_schema
        except ValidationError as invalid:
            error = invalid.errors()[0]
            return f"{'.'.join(map(str, error['loc'])) or 'its definition'}: {error['msg'].lower()}"
        if schema.get("type", "object") != "object" or not isinstance(schema.get("properties", {}), dict):
            return "its inputSchema does not describe an object"
        return find_invalid_x_mcp_header(schema) if self._session.modern and self._session.link.pid is None else None


def _having(key: str, items: list[Any]) -> list[Json]:
    return list(
        {item[key]: item for item in items if isinstance(item, dict) and isinstance(item.get(key), str)}.values()
    )
