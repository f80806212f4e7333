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

_LONGEST_LINE = 256 * 1024 * 1024
_FLUSH_SECONDS = 2

Write = Callable[[bytes], object]


class _Ending(asyncio.Protocol):
    def __init__(self) -> None:
        self.closed = asyncio.Event()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


@asynccontextmanager
async def standard_streams() -> AsyncIterator[tuple[asyncio.StreamReader, Write]]:
    """Writing never blocks the event loop, and a stray `print` goes to stderr rather than into the protocol."""
    loop = asyncio.get_running_loop()
    source, sink = open(os.dup(0), "rb", buffering=0), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)
    reader = asyncio.StreamReader(limit=_LONGEST_LINE)
    if _is_pollable(source.fileno()) and _is_pollable(sink.fileno()):
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), source)
        pipe, ending = await loop.connect_write_pipe(_Ending, sink)
        try:
            yield reader, lambda data: pipe.is_closing() or pipe.write(data)
        finally:
            pipe.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(ending.closed.wait(), _FLUSH_SECONDS)
        return

    def read() -> None:
        with suppress(RuntimeError):
            while data := source.read(65536):
                loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=read, daemon=True).start()
    with ThreadPoolExecutor(max_workers=1) as writer:
        yield reader, lambda data: writer.submit(lambda: (sink.write(data), sink.flush()))


def _is_pollable(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def cancel_on_signals() -> None:
    """Turns a request to terminate into cancelling the current task, so that its clean-up runs."""
    task = asyncio.current_task()
    if task and sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGHUP):
            task.get_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
