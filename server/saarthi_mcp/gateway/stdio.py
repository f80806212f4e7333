"""The gateway on this process's stdin and stdout."""

import asyncio
from typing import Any

from saarthi_mcp import wire
from saarthi_mcp.gateway.conversation import Conversation
from saarthi_mcp.gateway.problems import reporting_problems
from saarthi_mcp.gateway.roots import ClientRoots
from saarthi_mcp.gateway.service import Service
from saarthi_mcp.host.host import Host
from saarthi_mcp.messages.jsonrpc import RpcError, is_id, is_message
from saarthi_mcp.messages.peer import Peer, Send
from saarthi_mcp.messages.spec import INVALID_REQUEST, PARSE_ERROR
from saarthi_mcp.pipes import standard_streams
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json


async def serve_stdio(host: Host, options: GatewayOptions) -> None:
    unread = asyncio.Event()
    async with standard_streams(unread) as (reader, write), host.running(serve=True), reporting_problems(host, options):

        def send(message: Json) -> None:
            write(wire.encode(message) + b"\n")

        async def converse() -> None:
            async for line in reader:
                _take(line, conversation.peer, send)
            await conversation.finish()

        service, client = Service(host, options), host.workspace.client
        conversation = Conversation(service, send, ClientRoots(host) if client and client.gives_folders else None)
        async with service.announcing_changes():
            jobs = [asyncio.create_task(converse()), asyncio.create_task(unread.wait())]
            try:
                done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
                done.pop().result()
            finally:
                for job in jobs:
                    job.cancel()
                conversation.peer.close()
                # Cancelled calls tell their servers, and are recorded.
                await asyncio.wait([*jobs, *conversation.peer.tasks])


def _take(line: bytes, peer: Peer, send: Send) -> None:
    """What is not JSON, or cannot be a request, gets no reply."""
    try:
        content = wire.decode(line)
    except RecursionError:
        send(RpcError(PARSE_ERROR, "The message nests too deeply.").reply_to(None))
    except ValueError:
        pass
    else:
        if is_message(content) and not _has_unusable_id(content):
            peer.receive(content)
        elif isinstance(content, dict) and {"id", "method"} <= content.keys():
            request_id = content["id"] if is_id(content["id"]) else None
            send(RpcError(INVALID_REQUEST, "This is not a JSON-RPC 2.0 request.").reply_to(request_id))


def _has_unusable_id(message: Any) -> bool:
    is_request = "id" in message and not message.get("method", "notifications/").startswith("notifications/")
    return is_request and not is_id(message["id"])
