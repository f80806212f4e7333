"""Tells each client when a list is no longer what that client was given."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cache

import mcp_types as types
from mcp.server.apps import client_supports_apps
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    PromptsListChanged,
    ResourcesListChanged,
    ServerEvent,
    ToolsListChanged,
)
from mcp.shared.subscriptions import event_to_notification
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from saarthi_mcp.gateway.asking import RequestContext
from saarthi_mcp.host.state.changes import Changes
from saarthi_mcp.wire import Json

_EVENTS: dict[str, ServerEvent] = {
    "tools/list": ToolsListChanged(),
    "prompts/list": PromptsListChanged(),
    "resources/list": ResourcesListChanged(),
    "resources/templates/list": ResourcesListChanged(),
}
_SEND_SECONDS = 2


@dataclass(eq=False)
class _Audience:
    draws_apps: bool
    send: Callable[[ServerEvent], Awaitable[None]]
    # What it was last given or told of, by method.
    known: dict[str, list[Json]] = field(default_factory=dict)

    async def tell(self, current: dict[str, list[Json]]) -> None:
        events = {_EVENTS[method] for method, items in current.items() if self.known.get(method, items) != items}
        self.known |= current
        for event in events:
            with suppress(Exception):  # Its client has gone.
                await asyncio.wait_for(self.send(event), _SEND_SECONDS)


class Notices:
    def __init__(self, current: Callable[[str, bool], list[Json]]) -> None:
        """`current` gives a method's list, for a client that draws apps or for one that does not."""
        self._current = current
        self._by_connection: dict[object, _Audience] = {}
        # Since 2026-07-28 a request does not say whose it is, so all clients that get the same lists are one audience.
        buses = {draws_apps: InMemorySubscriptionBus() for draws_apps in (False, True)}
        self._listeners = {draws_apps: _Audience(draws_apps, bus.publish) for draws_apps, bus in buses.items()}
        self._streams = {draws_apps: ListenHandler(bus) for draws_apps, bus in buses.items()}

    async def give(self, context: RequestContext) -> list[Json]:
        """The list that the request asks for. From now on its client hears of changes to it."""
        draws_apps = client_supports_apps(context)
        items = self._current(context.method, draws_apps)
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            # This client may be the first to see a change, and the others still have to hear of it.
            await self._listeners[draws_apps].tell({context.method: items})
        else:
            self._audience_of(context).known[context.method] = items
        return items

    async def listen(
        self, context: RequestContext, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        # Updates to single resources are not relayed, so the acknowledgement must not promise them.
        params.notifications.resource_subscriptions = None
        return await self._streams[client_supports_apps(context)](context, params)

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

    def _audience_of(self, context: RequestContext) -> _Audience:
        # The SDK makes a session for every request. Only its connection lasts as long as the client.
        session = context.session
        connection = session._connection  # pyright: ignore[reportPrivateUsage]
        if connection not in self._by_connection:
            self._by_connection[connection] = _Audience(
                client_supports_apps(context), lambda event: session.send_notification(event_to_notification(event, {}))
            )
            connection.exit_stack.callback(self._by_connection.pop, connection)
        return self._by_connection[connection]
