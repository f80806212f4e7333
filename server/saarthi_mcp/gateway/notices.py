"""Tells each client when a list is no longer what that client was given."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial

from saarthi_mcp.gateway.clients import draws_apps
from saarthi_mcp.gateway.requests import ClientRequest
from saarthi_mcp.gateway.subscriptions import UPDATED, Subscriptions
from saarthi_mcp.host.state.changes import Changes
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.messages.spec import INVALID_PARAMS, SUBSCRIPTION_ID_META_KEY
from saarthi_mcp.wire import Json

_KINDS = ("tools", "prompts", "resources")
_SEND_SECONDS = 2


@dataclass(eq=False)
class _Audience:
    draws_apps: bool
    # Gets the kind of list that changed.
    send: Callable[[str], Awaitable[None]]
    # What it was last given or told of, by method.
    known: dict[str, list[Json]] = field(default_factory=dict)

    async def tell(self, current: dict[str, list[Json]]) -> None:
        changed = (method for method, items in current.items() if self.known.get(method, items) != items)
        kinds = {method.partition("/")[0] for method in changed}
        self.known |= current
        for kind in kinds:
            with suppress(Exception):  # Its client has gone.
                await asyncio.wait_for(self.send(kind), _SEND_SECONDS)


@dataclass(eq=False)
class _Subscription:
    draws_apps: bool
    kinds: list[str]
    unsent: set[str] = field(default_factory=set)
    updated: set[str] = field(default_factory=set)
    has_news: asyncio.Event = field(default_factory=asyncio.Event)

    async def note_update(self, address: str) -> None:
        self.updated.add(address)
        self.has_news.set()


class Notices:
    def __init__(self, current: Callable[[str, bool], list[Json]]) -> None:
        """`current` gives a method's list, for a client that draws apps or for one that does not."""
        self._current = current
        self._by_connection: dict[Hashable, _Audience] = {}
        self._subscriptions: set[_Subscription] = set()
        # Since 2026-07-28 a request does not say whose it is, so all clients that get the same lists are one audience.
        self._listeners = {draws: _Audience(draws, partial(self._publish, draws)) for draws in (False, True)}

    async def give(self, request: ClientRequest) -> list[Json]:
        """The list that the request asks for. From now on its client hears of changes to it."""
        items = self._current(request.method, draws_apps(request))
        if request.is_modern:
            # This client may be the first to see a change, and the others still have to hear of it.
            await self._listeners[draws_apps(request)].tell({request.method: items})
        else:
            self._audience_of(request).known[request.method] = items
        return items

    async def listen(self, request: ClientRequest, resources: Subscriptions) -> Json:
        """Runs until it is cancelled."""
        if not isinstance(wanted := request.params.get("notifications"), dict):
            raise RpcError(INVALID_PARAMS, '"notifications" is missing or has the wrong type.')
        subscription = _Subscription(draws_apps(request), [each for each in _KINDS if wanted.get(f"{each}ListChanged")])
        meta = {"_meta": {SUBSCRIPTION_ID_META_KEY: request.request_id}}
        notify = partial(request.client.notify, related=True)
        self._subscriptions.add(subscription)
        following = resources.following_all(wanted.get("resourceSubscriptions"), subscription.note_update)
        try:
            async with following as followed:
                honoured: Json = {f"{kind}ListChanged": True for kind in subscription.kinds}
                honoured |= {"resourceSubscriptions": followed} if followed else {}
                await notify("notifications/subscriptions/acknowledged", {**meta, "notifications": honoured})
                while True:
                    await subscription.has_news.wait()
                    subscription.has_news.clear()
                    while subscription.unsent:
                        await notify(_notice(subscription.unsent.pop()), meta)
                    while subscription.updated:
                        await notify(UPDATED, {**meta, "uri": subscription.updated.pop()})
        finally:
            self._subscriptions.remove(subscription)

    @asynccontextmanager
    async def following(self, changes: Changes) -> AsyncIterator[None]:
        changed = asyncio.Event()

        async def announce() -> None:
            while await changed.wait():
                changed.clear()
                await self._announce()

        changes.listeners.append(lambda _: changed.set())
        task = asyncio.create_task(announce())
        try:
            yield
        finally:
            task.cancel()

    async def _announce(self) -> None:
        current = cache(self._current)
        await asyncio.gather(
            *(
                each.tell({method: current(method, each.draws_apps) for method in each.known})
                for each in [*self._listeners.values(), *self._by_connection.values()]
            )
        )

    async def _publish(self, draws: bool, kind: str) -> None:
        for each in self._subscriptions:
            if each.draws_apps == draws and kind in each.kinds:
                each.unsent.add(kind)
                each.has_news.set()

    def _audience_of(self, request: ClientRequest) -> _Audience:
        client = request.client
        if client.connection not in self._by_connection:
            audience = _Audience(draws_apps(request), lambda kind: client.notify(_notice(kind)))
            self._by_connection[client.connection] = audience
            client.when_closed(partial(self._by_connection.pop, client.connection))
        return self._by_connection[client.connection]


def _notice(kind: str) -> str:
    return f"notifications/{kind}/list_changed"
