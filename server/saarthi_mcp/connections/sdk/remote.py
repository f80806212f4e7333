"""A link over one of the SDK's HTTP transports."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from mcp.client.oauth import OAuthError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp_types import PARSE_ERROR, JSONRPCError, JSONRPCResponse
from pydantic import ValidationError

from saarthi_mcp import wire
from saarthi_mcp.config.format.models import Transport
from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.failure import TOO_DEEP, TOO_LARGE, Failure
from saarthi_mcp.connections.link import Link
from saarthi_mcp.connections.replies import reply_id, unreadable
from saarthi_mcp.connections.sdk.channel import SdkChannel
from saarthi_mcp.connections.sdk.http_faults import oauth_fault
from saarthi_mcp.connections.sdk.link import Stream, own_error
from saarthi_mcp.connections.sdk.mcp_http import ExplainingClient
from saarthi_mcp.connections.sdk.oauth import background_auth
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.limits import MESSAGE_BYTES, MESSAGE_DEPTH


class _ScreenedStream(Stream):
    """Holds what the SDK parsed to Saarthi's limits, and turns an unreadable reply into an error for its request."""

    def screen(self, item: SessionMessage | Exception) -> SessionMessage | Exception:
        if isinstance(item, ValidationError):
            sent = min(item.errors(), key=lambda error: (error["type"] != "missing", len(error["loc"])))["input"]
            data = sent.encode(errors="replace") if isinstance(sent, str) else wire.encode(sent)
            request_id = reply_id(data)
            too_deep = wire.nests_deeper(data, MESSAGE_DEPTH)
            return item if request_id is None else _refusal(request_id, too_deep, sent)
        match item:
            case SessionMessage(JSONRPCResponse(id=request_id, result=result)):
                if wire.nests_deeper(wire.encode(result), MESSAGE_DEPTH - 1):
                    return _refusal(request_id, too_deep=True)
            case SessionMessage(JSONRPCError(id=int() as request_id, error=error)):
                if error.code == PARSE_ERROR and error.message.startswith("Failed to parse"):
                    return _refusal(request_id, "recursion limit" in error.message)
                if error.message.startswith("SSE stream failed") and _is_size_error(error.message):
                    return own_error(request_id, "tooLarge", TOO_LARGE)
        return item


def _refusal(request_id: int | str, too_deep: bool, reply: object = None) -> SessionMessage:
    if too_deep:
        return own_error(request_id, "tooLarge", TOO_DEEP)
    return own_error(request_id, "serverError", unreadable(reply))


def _is_size_error(message: str) -> bool:
    return str(MESSAGE_BYTES) in message


@asynccontextmanager
async def remote_link(launch: RemoteLaunch, transport: Transport, context: Context) -> AsyncIterator[Link]:
    link = Link(transport)
    try:
        auth = await background_auth(launch, context.tokens, context.log.masker)
        client = ExplainingClient(launch, link, auth, context.log.clean)
    except OAuthError as error:
        raise oauth_fault(error) from error
    except Failure:
        raise
    except SaarthiError as error:
        raise Failure("sign-in", f"The saved sign-in cannot be read. {error.message}") from error
    async with AsyncExitStack() as stack:
        stack.callback(client.abandon_posts)
        if transport == "sse":
            opening = sse_client(
                launch.url, httpx_client_factory=lambda *_, **__: client, max_sse_event_size=MESSAGE_BYTES
            )
        else:
            await stack.enter_async_context(client)
            opening = streamable_http_client(launch.url, http_client=client, max_sse_event_size=MESSAGE_BYTES)
        incoming, outgoing = await stack.enter_async_context(opening)
        link.incoming, link.outgoing = _ScreenedStream(incoming, context.log), Stream(outgoing, context.log)
        link.channel = SdkChannel(link)
        yield link
