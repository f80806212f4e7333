"""Keeps a server's catalog current."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mcp.shared.inbound import find_invalid_x_mcp_header
from mcp_types import METHOD_NOT_FOUND, Tool
from pydantic import ValidationError

from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.catalog import Catalog, Kind
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.sdk.session import Session
from saarthi_mcp.limits import ITEMS_PER_LIST
from saarthi_mcp.wire import Json

KINDS: tuple[Kind, ...] = ("tools", "resources", "prompts")
_ACKNOWLEDGE_SECONDS = 1.0
_RELIST_PAUSE_SECONDS = 0.1
_LONGEST_LISTEN_PAUSE = 60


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

    async def settle(self, kind: Kind) -> None:
        """Returns once any announced change has been listed. If that fails, the old list stands."""
        if not (self._stale[kind].is_set() or self._locks[kind].locked()):
            return
        async with self._locks[kind]:
            if self._stale[kind].is_set():
                self._stale[kind].clear()
                try:
                    await self._list(kind)
                except Failure as failure:
                    self._session.context.log.write("saarthi", f"Could not list {kind}. {failure.message}")
                except asyncio.CancelledError:
                    self._stale[kind].set()
                    raise

    async def follow(self, kind: Kind) -> None:
        while await self._stale[kind].wait():
            await self.settle(kind)
            await asyncio.sleep(_RELIST_PAUSE_SECONDS)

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
                if failure.code is not None:
                    break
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
                self.mark_stale(kind)

    async def _list(self, kind: Kind) -> None:
        if kind == "tools":
            found = self._sort_tools(await self._pages("tools/list", "tools"))
        elif kind == "prompts":
            found = {"prompts": _having("name", await self._pages("prompts/list", "prompts"))}
        else:
            resources = await self._pages("resources/list", "resources")
            templates = await self._pages("resources/templates/list", "resourceTemplates")
            found = {"resources": _having("uri", resources), "templates": _having("uriTemplate", templates)}
        self.catalog = replace(self.catalog, **found)
        self.on_change()

    async def _pages(self, method: str, key: str) -> list[Any]:
        items: list[Any] = []
        cursors: set[str] = set()
        params: Json = {}
        while True:
            try:
                page = await self._session.request(method, params, Call(self._seconds()))
            except Failure as failure:
                if failure.code == METHOD_NOT_FOUND or (items and failure.code is not None):
                    return items
                raise
            listed, cursor = page.get(key), page.get("nextCursor")
            items += listed if isinstance(listed, list) else ()
            if max(len(items), len(cursors)) > ITEMS_PER_LIST:
                message = f"The server lists more than the limit of {ITEMS_PER_LIST:,} {key}. Narrow what it offers."
                raise Failure("tools", message, kind="tooLarge")
            if not isinstance(cursor, str) or cursor in cursors or (not cursor and not listed):
                return items
            cursors.add(cursor)
            params = {"cursor": cursor}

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
