"""A server's process as two of the SDK's streams. Released programs may use it; Saarthi itself does not."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.link import Link
from saarthi_mcp.connections.local.channel import LocalChannel
from saarthi_mcp.connections.local.own import own_link
from saarthi_mcp.connections.sdk.link import Stream
from saarthi_mcp.wire import Json


class _Pipes:
    def __init__(self, write: Callable[[Json], None]) -> None:
        self._write = write
        self.received: asyncio.Queue[Json | None] = asyncio.Queue()

    async def __anext__(self) -> SessionMessage:
        if (message := await self.received.get()) is None:
            raise StopAsyncIteration
        return SessionMessage(jsonrpc_message_adapter.validate_python(message))

    async def send(self, item: SessionMessage) -> None:
        self._write(item.message.model_dump(exclude_unset=True))


@asynccontextmanager
async def stdio_link(launch: StdioLaunch, context: Context) -> AsyncIterator[Link]:
    async with own_link(launch, context) as link:
        channel, link.channel = link.channel, None
        assert isinstance(channel, LocalChannel)
        pipes = _Pipes(channel.write)
        channel.deliver_to(pipes.received.put_nowait)
        link.ended.add_done_callback(lambda _: pipes.received.put_nowait(None))
        link.incoming, link.outgoing = Stream(pipes, context.log), Stream(pipes, context.log)
        yield link
