"""All of a broker's servers, and the front ends that ask for them."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from saarthi_mcp.broker.server import SharedServer
from saarthi_mcp.broker.user import User
from saarthi_mcp.connections.local.broker_socket import BrokerSocket
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.running import OwnRecord
from saarthi_mcp.wire import Json

# Whoever started the broker has this long to come. It is also the time between looks at the address file.
_LOOK_SECONDS = 5


class Servers:
    def __init__(self, paths: Paths, address_file: Path) -> None:
        self._record, self._address_file = OwnRecord(paths), address_file
        self._servers: list[SharedServer] = []
        self._sockets: set[BrokerSocket] = set()
        self._jobs: set[asyncio.Task[None]] = set()
        self._something_left = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._publish()
        return self

    async def __aexit__(self, *_: object) -> None:
        for job in self._jobs:
            job.cancel()
        await self._stop(list(self._servers), "was stopped, as its broker was ended", restart=False)
        self._record.withdraw()

    def welcome(self, socket: BrokerSocket) -> None:
        def hear(message: Json) -> None:
            self._begin(self._attach(socket, message) if "attach" in message else self._answer_stop(socket, message))

        def forget(_: object) -> None:
            self._sockets.remove(socket)
            self._something_left.set()

        self._sockets.add(socket)
        socket.on_message = hear
        socket.closed.add_done_callback(forget)

    async def until_unneeded(self, is_reachable: Callable[[], bool]) -> None:
        """Nobody could find or stop the servers of a broker whose folder was deleted."""
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._something_left.wait(), _LOOK_SECONDS)
            self._something_left.clear()
            if not (self._servers or self._sockets) or not is_reachable():
                return

    async def _attach(self, socket: BrokerSocket, request: Json) -> None:
        user, key = User(socket, request["pid"], request["label"]), request["attach"]
        while not socket.closed.done():
            namesakes = (each for each in self._servers if key == each.key or request["name"] == each.name)
            # It may still hold a port or a lock.
            if leaving := [each.gone for each in namesakes if each.ending.is_set()]:
                await asyncio.wait(leaving)
                continue
            server = next((each for each in self._servers if each.key == key), None)
            if server and server.handshake is None:
                await server.settled.wait()
                continue
            if server:
                server.add(user, request)
            _connect(user, server or self._start(user, request))
            return

    def _start(self, user: User, request: Json) -> SharedServer:
        server = SharedServer(user, request, self._publish)

        def forget(_: object) -> None:
            self._servers.remove(server)
            self._publish()
            self._something_left.set()

        self._servers.append(server)
        server.gone.add_done_callback(forget)
        return server

    async def _answer_stop(self, socket: BrokerSocket, request: Json) -> None:
        servers = [each for each in self._servers if each.id in request["stop"]]
        await self._stop(servers, request["why"], restart=request["restart"])
        socket.send({"stopped": [each.id for each in servers]})

    async def _stop(self, servers: list[SharedServer], why: str, *, restart: bool) -> None:
        for server in servers:
            server.end({"dismissed": why, "restart": restart})
        if servers:
            await asyncio.wait([each.gone for each in servers])

    def _publish(self) -> None:
        started = [view for each in self._servers if (view := each.describe())["pid"]]
        self._record.publish(
            {
                "pid": os.getpid(),
                "role": "broker",
                "label": "broker",
                "servers": started,
                "address": str(self._address_file),
            }
        )

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        job = asyncio.create_task(work)
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)


def _connect(user: User, server: SharedServer) -> None:
    user.socket.on_message = lambda message: server.hear(user, message)
    user.socket.closed.add_done_callback(lambda _: server.remove(user))
