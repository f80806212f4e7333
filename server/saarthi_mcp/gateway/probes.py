"""Lets a client fall back to `initialize` after `server/discover`.

Claude Code and Codex do that when the answer takes a few seconds. The SDK lets a stream's first request fix its
protocol generation, so each opening probe is served on a stream of its own.
"""

from typing import Any

import anyio
import mcp_types as types
from anyio.abc import ObjectReceiveStream, TaskGroup
from mcp.shared.message import SessionMessage

from saarthi_mcp.gateway.draining import answering_to_the_end
from saarthi_mcp.gateway.server import Gateway


async def serve_streams(gateway: Gateway, incoming: Any, outgoing: Any) -> None:
    async with anyio.create_task_group() as probes:
        await _serve(gateway, _AfterProbes(gateway, incoming, outgoing, probes), outgoing)


async def _serve(gateway: Gateway, incoming: Any, outgoing: Any) -> None:
    await gateway.run(*answering_to_the_end(incoming, outgoing), gateway.create_initialization_options())


class _AfterProbes(ObjectReceiveStream[SessionMessage | Exception]):
    def __init__(self, gateway: Gateway, incoming: Any, outgoing: Any, probes: TaskGroup) -> None:
        self._gateway, self._incoming, self._outgoing, self._probes = gateway, incoming, outgoing, probes
        self._has_begun = False

    async def receive(self) -> SessionMessage | Exception:
        while True:
            match item := await self._incoming.receive():
                case SessionMessage(message=types.JSONRPCRequest(method="server/discover")) if not self._has_begun:
                    self._serve_alone(item)
                    continue
                case SessionMessage(message=types.JSONRPCRequest()):
                    self._has_begun = True
            return item

    def _serve_alone(self, probe: SessionMessage) -> None:
        sender, alone = anyio.create_memory_object_stream[SessionMessage](1)
        with sender:
            sender.send_nowait(probe)
        self._probes.start_soon(_serve, self._gateway, alone, self._outgoing.clone())

    async def aclose(self) -> None:
        await self._incoming.aclose()
