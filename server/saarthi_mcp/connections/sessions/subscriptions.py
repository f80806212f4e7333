"""Subscriptions to single resources. All who follow one URI share one."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import anyio

from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.wire import Json

if TYPE_CHECKING:
    from saarthi_mcp.connections.sessions.session import Session

_ACKNOWLEDGE_SECONDS = _UNSUBSCRIBE_SECONDS = 2
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 60


@dataclass
class _Subscription:
    followers: list[Callable[[], None]] = field(default_factory=list)
    # Keeps an unsubscribe from overtaking the next subscribe.
    changing: asyncio.Lock = field(default_factory=asyncio.Lock)
    is_made: bool = False
    acknowledged: asyncio.Event = field(default_factory=asyncio.Event)
    listening: asyncio.Task[None] | None = None

    def tell(self) -> None:
        for follower in self.followers:
            follower()


class Subscriptions:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._by_uri: dict[str, _Subscription] = {}

    @asynccontextmanager
    async def following(self, uri: str, on_update: Callable[[], None], seconds: float) -> AsyncIterator[None]:
        subscription = self._by_uri.setdefault(uri, _Subscription())
        subscription.followers.append(on_update)
        try:
            async with subscription.changing:
                if not subscription.is_made:
                    await self._subscribe(uri, subscription, seconds)
                    subscription.is_made = True
            yield
        finally:
            subscription.followers.remove(on_update)
            with anyio.move_on_after(_UNSUBSCRIBE_SECONDS, shield=True):
                await self._end_if_unused(uri, subscription)

    def hear(self, method: str, params: Json) -> bool:
        """True if the notification was about a subscription to a resource."""
        match method, params:
            case "notifications/resources/updated", {"uri": str() as changed}:
                for uri, subscription in self._by_uri.items():
                    # The update may name a part of what was subscribed to.
                    if changed == uri or changed.startswith(f"{uri.rstrip('/')}/"):
                        subscription.tell()
                return True
            case "notifications/subscriptions/acknowledged", {"notifications": {"resourceSubscriptions": [*uris]}} if (
                uris
            ):
                for subscription in (each for uri, each in self._by_uri.items() if uri in uris):
                    if subscription.acknowledged.is_set():
                        subscription.tell()
                    subscription.acknowledged.set()
                return True
        return False

    def note_gap(self) -> None:
        """Updates may have been missed."""
        for subscription in self._by_uri.values():
            subscription.tell()

    async def _subscribe(self, uri: str, subscription: _Subscription, seconds: float) -> None:
        if not self._session.modern:
            await self._session.request("resources/subscribe", {"uri": uri}, Call(seconds))
            return
        if subscription.listening:
            subscription.listening.cancel()
        listening = subscription.listening = asyncio.create_task(self._listen(uri))
        acknowledged = asyncio.create_task(subscription.acknowledged.wait())
        try:
            await asyncio.wait([listening, acknowledged], timeout=_ACKNOWLEDGE_SECONDS, return_when="FIRST_COMPLETED")
        finally:
            acknowledged.cancel()
        if listening.done():
            listening.result()

    async def _listen(self, uri: str) -> None:
        """Since 2026-07-28 a subscription lasts as long as its request, which a proxy may cut."""
        pause, wanted = _FIRST_PAUSE, {"notifications": {"resourceSubscriptions": [uri]}}
        while not self._session.link.ended.done():
            try:
                await self._session.send("subscriptions/listen", wanted)
            except Failure as failure:
                if not failure.transient and not self._by_uri[uri].is_made:
                    raise
                pause = max(pause, failure.retry_after)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def _end_if_unused(self, uri: str, subscription: _Subscription) -> None:
        async with subscription.changing:
            if subscription.followers:
                return
            was_made, subscription.is_made, link = subscription.is_made, False, self._session.link
            subscription.acknowledged.clear()
            if subscription.listening:
                subscription.listening.cancel()
            # A shared server has one subscription for all its users, and another may still need it.
            elif was_made and not link.lease and not link.ended.done():
                with suppress(Failure):
                    await self._session.send("resources/unsubscribe", {"uri": uri})
            if not subscription.followers and self._by_uri.get(uri) is subscription:
                del self._by_uri[uri]
