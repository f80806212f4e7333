"""Clients' subscriptions to single resources, in either protocol generation."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway.relays import wait_for_list
from saarthi_mcp.gateway.requests import ClientRequest
from saarthi_mcp.gateway.resources import Resources
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving.following import following
from saarthi_mcp.limits import SUBSCRIPTIONS
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.messages.spec import INVALID_PARAMS
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json

UPDATED = "notifications/resources/updated"
_TOO_MANY = f"A client may follow up to {SUBSCRIPTIONS} resources. Unsubscribe from one first."


class Subscriptions:
    def __init__(self, host: Host, options: GatewayOptions, resources: Resources) -> None:
        self._host, self._options, self._resources = host, options, resources
        # Before 2026-07-28 a subscription belongs to the client's connection. Its future says when it stands.
        self._by_client: dict[Hashable, dict[str, tuple[asyncio.Task[None], asyncio.Future[None]]]] = {}
        self.by_method = {"resources/subscribe": self._subscribe, "resources/unsubscribe": self._unsubscribe}

    @asynccontextmanager
    async def following_all(self, wanted: object, tell: Callable[[str], Awaitable[None]]) -> AsyncIterator[list[str]]:
        """Gives the addresses that are followed, which leaves out those whose server refuses."""
        addresses = list(dict.fromkeys(map(str, wanted))) if isinstance(wanted, list) else []
        if len(addresses) > SUBSCRIPTIONS:
            raise RpcError(INVALID_PARAMS, _TOO_MANY)
        async with AsyncExitStack() as stack:
            begun = [self._begin(each, tell) for each in addresses]
            for job, _ in begun:
                stack.callback(job.cancel)
            outcomes = await asyncio.gather(*(stands for _, stands in begun), return_exceptions=True)
            yield [address for address, outcome in zip(addresses, outcomes, strict=True) if outcome is None]

    async def _subscribe(self, request: ClientRequest) -> Json:
        address, own = _address(request), self._of(request)
        if address not in own:
            if len(own) >= SUBSCRIPTIONS:
                raise RpcError(INVALID_PARAMS, _TOO_MANY)
            own[address] = self._begin(address, lambda uri: request.client.notify(UPDATED, {"uri": uri}))
        try:
            await asyncio.shield(own[address][1])
        except SaarthiError:
            own.pop(address, None)
            raise
        return {}

    async def _unsubscribe(self, request: ClientRequest) -> Json:
        if begun := self._of(request).pop(_address(request), None):
            begun[0].cancel()
        return {}

    def _of(self, request: ClientRequest) -> dict[str, tuple[asyncio.Task[None], asyncio.Future[None]]]:
        client = request.client
        if client.connection not in self._by_client:
            self._by_client[client.connection] = {}
            client.when_closed(partial(self._forget, client.connection))
        return self._by_client[client.connection]

    def _forget(self, connection: Hashable) -> None:
        for job, _ in self._by_client.pop(connection).values():
            job.cancel()

    def _begin(
        self, address: str, tell: Callable[[str], Awaitable[None]]
    ) -> tuple[asyncio.Task[None], asyncio.Future[None]]:
        stands: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        async def follow() -> None:
            await wait_for_list(self._host, "resources")
            server, uri = self._resources.owner(address)
            async with following(self._host, server, uri, self._options.profile) as follower:
                if follower.fault:
                    raise follower.fault
                stands.set_result(None)
                while await follower.news.wait():
                    follower.news.clear()
                    if not follower.fault:
                        with suppress(Exception):  # Its client has gone.
                            await tell(address)

        def settle(job: asyncio.Task[None]) -> None:
            error = None if job.cancelled() else job.exception()
            if not stands.done():
                stands.set_exception(error) if error else stands.set_result(None)

        job = asyncio.create_task(follow())
        job.add_done_callback(settle)
        return job, stands


def _address(request: ClientRequest) -> str:
    if not isinstance(uri := request.params.get("uri"), str):
        raise RpcError(INVALID_PARAMS, '"uri" is missing or has the wrong type.')
    return uri
