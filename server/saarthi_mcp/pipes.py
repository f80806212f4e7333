"""This process's stdin, stdout and stop signals, for the front ends that speak a protocol on them."""

import asyncio
import os
import signal
import stat
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import BinaryIO

_LONGEST_LINE = 256 * 1024 * 1024
_READ_BYTES = 64 * 1024
_FLUSH_SECONDS = 2

Write = Callable[[bytes], object]


class _WritePipe(asyncio.Protocol):
    def __init__(self, closed: asyncio.Event) -> None:
        self.closed = closed

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


@asynccontextmanager
async def standard_streams(unread: asyncio.Event | None = None) -> AsyncIterator[tuple[asyncio.StreamReader, Write]]:
    """Writing never blocks the event loop, and a stray `print` goes to stderr rather than into the protocol.

    `unread` is set once nobody reads the output. On Windows that shows only at the next write.
    """
    source, sink = open(os.dup(0), "rb", buffering=0), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)
    # A child that inherited stdin could read the protocol's messages. On Windows it could also hang as it starts,
    # because any use of the pipe waits for Saarthi's pending read.
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    reader = asyncio.StreamReader(limit=_LONGEST_LINE)
    pollable = _is_pollable(source.fileno()) and _is_pollable(sink.fileno())
    connect = _through_the_loop if pollable else _through_threads
    async with connect(source, sink, reader, unread or asyncio.Event()) as write:
        yield reader, write


@asynccontextmanager
async def _through_the_loop(
    source: BinaryIO, sink: BinaryIO, reader: asyncio.StreamReader, unread: asyncio.Event
) -> AsyncIterator[Write]:
    loop = asyncio.get_running_loop()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), source)
    transport, pipe = await loop.connect_write_pipe(lambda: _WritePipe(unread), sink)

    def write(data: bytes) -> None:
        if not transport.is_closing():
            transport.write(data)

    try:
        yield write
    finally:
        transport.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(pipe.closed.wait(), _FLUSH_SECONDS)


@asynccontextmanager
async def _through_threads(
    source: BinaryIO, sink: BinaryIO, reader: asyncio.StreamReader, unread: asyncio.Event
) -> AsyncIterator[Write]:
    """For files, terminals and Windows' pipes, which the event loop cannot wait for."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        # The event loop may have closed meanwhile.
        with suppress(RuntimeError):
            # A pipe that breaks has ended too.
            with suppress(OSError):
                while data := source.read(_READ_BYTES):
                    loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    def write(data: bytes) -> None:
        try:
            sink.write(data)
            sink.flush()
        except OSError:
            loop.call_soon_threadsafe(unread.set)

    threading.Thread(target=read, daemon=True).start()
    with ThreadPoolExecutor(max_workers=1) as writer:
        yield lambda data: writer.submit(write, data)


def _is_pollable(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def cancel_on_signals() -> None:
    """Turns a request to terminate into cancelling the current task, so that its clean-up runs."""
    task = asyncio.current_task()

    def cancel_once() -> None:
        # A second signal must not cut the clean-up short.
        if task and not task.cancelling():
            task.cancel()

    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGHUP):
            # As under nohup.
            if signal.getsignal(number) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, cancel_once)
