"""Server-sent event streams, changed so that one fault does not end them for good."""

from collections.abc import AsyncIterator, Callable

import httpx2

from saarthi_mcp.connections.failure import TOO_LARGE
from saarthi_mcp.connections.lines import LineSplitter
from saarthi_mcp.connections.replies import reply_id
from saarthi_mcp.connections.sdk.link import own_error
from saarthi_mcp.limits import MESSAGE_BYTES


class EndingQuietly(httpx2.AsyncByteStream):
    """A stream that is cut ends as if the server had closed it, after which the SDK always opens it again."""

    def __init__(self, response: httpx2.Response, on_cut: Callable[[], None]) -> None:
        self._response, self._on_cut = response, on_cut

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._response.aiter_bytes():
                yield chunk
        except httpx2.RequestError:
            self._on_cut()

    async def aclose(self) -> None:
        await self._response.aclose()


class BoundedEvents(httpx2.AsyncByteStream):
    """On SSE all replies share one stream. An oversized one must fail its request, not end the stream."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        ready: list[bytes] = []

        def refuse(part: bytes) -> None:
            if (request_id := reply_id(part.removeprefix(b"data:"))) is not None:
                ready.append(
                    b"data: %b\n\n" % own_error(request_id, "tooLarge", TOO_LARGE).message.model_dump_json().encode()
                )

        lines = LineSplitter(MESSAGE_BYTES, lambda line: ready.append(bytes(line) + b"\n"), refuse)
        async for chunk in self._response.aiter_bytes():
            lines.feed(chunk)
            yield b"".join(ready)
            ready.clear()

    async def aclose(self) -> None:
        await self._response.aclose()
