"""A link to a server that is this process's child."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.link import Link
from saarthi_mcp.connections.local.channel import LocalChannel
from saarthi_mcp.connections.local.command import command_for
from saarthi_mcp.connections.local.process import ServerProcess


@asynccontextmanager
async def own_link(launch: StdioLaunch, context: Context) -> AsyncIterator[Link]:
    link = Link("stdio")
    channel = LocalChannel(link, context.log, context.witness)
    process = ServerProcess(channel)

    def last_words() -> str:
        process.flush_stderr()
        return channel.last_words()

    channel.write, link.channel, link.last_words = process.send, channel, last_words
    async with process.running(command_for(launch, context, os.environ)):
        link.pid = process.pid
        yield link
