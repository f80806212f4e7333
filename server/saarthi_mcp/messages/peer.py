"""One side of a JSON-RPC conversation, with MCP's cancellation and progress."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from itertools import count
from sys import float_info
from typing import Any, NamedTuple

from saarthi_mcp.messages import jsonrpc
from saarthi_mcp.messages.jsonrpc import PeerGone, RequestId, RpcError, id_key
from saarthi_mcp.messages.spec import CONNECTION_CLOSED, INTERNAL_ERROR
from saarthi_mcp.wire import Json

OnProgress = Callable[[float, float | None, str | None], Awaitable[None]]
OnRequest = Callable[[RequestId, str, Json], Awaitable[Json]]
OnNotification = Callable[[str, Json], Coroutine[Any, Any, None]]
Send = Callable[[Json], None]


class _Sent(NamedTuple):
    reply: asyncio.Future[Json]
    on_progress: OnProgress | None


class Peer:
    def __init__(self, send: Send, on_request: OnRequest, on_notification: OnNotification) -> None:
        self._send, self._on_request, self._on_notification = send, on_request, on_notification
        self._ids = count(1)
        self._sent: dict[RequestId | None, _Sent] = {}
        self._answering: dict[RequestId | None, asyncio.Task[None]] = {}
        self.tasks: set[asyncio.Task[None]] = set()
        self._hears_no_more = False

    async def request(
        self,
        method: str,
        params: Json,
        on_progress: OnProgress | None = None,
        *,
        cancellable: bool = True,
        send: Send | None = None,
    ) -> Json:
        """Cancelling it tells the other side, if it is `cancellable`."""
        if self._hears_no_more:
            raise _gone()
        number, reply = next(self._ids), asyncio.get_running_loop().create_future()
        params = jsonrpc.with_progress_token(params, number) if on_progress else params
        self._sent[number] = _Sent(reply, on_progress)
        try:
            (send or self._send)({"jsonrpc": "2.0", "id": number} | jsonrpc.notification(method, params or None))
            return await reply
        except asyncio.CancelledError:
            if cancellable and reply.cancelled():
                self.notify("notifications/cancelled", {"requestId": number, "reason": "caller cancelled"})
            raise
        finally:
            del self._sent[number]

    def notify(self, method: str, params: Json | None = None) -> None:
        self._send(jsonrpc.notification(method, params))

    def receive(self, message: Json) -> None:
        """Takes what `jsonrpc.is_message` accepts. Handlers begin in the order of their messages."""
        method, params, request_id = message.get("method"), message.get("params") or {}, message.get("id")
        if method is None:
            result = message.get("result")
            self.settle(request_id, result if isinstance(result, dict) else RpcError.of(message["error"]))
        elif request_id is not None and jsonrpc.is_id(request_id):
            self._answering[id_key(request_id)] = self._spawn(self._answer(request_id, method, params))
        elif method == "notifications/cancelled":
            if task := self._answering.pop(id_key(params.get("requestId")), None):
                task.cancel()
        elif method == "notifications/progress" and (sent := self._sent.get(id_key(params.get("progressToken")))):
            if sent.on_progress and (said := read_progress(params)):
                self._spawn(sent.on_progress(*said))
        else:
            self._spawn(self._on_notification(method, params))

    def settle(self, request_id: RequestId | None, outcome: Json | Exception) -> bool:
        """False if nobody waits for it."""
        sent = self._sent.get(id_key(request_id))
        if sent is None or sent.reply.done():
            return False
        if isinstance(outcome, Exception):
            sent.reply.set_exception(outcome)
        else:
            sent.reply.set_result(outcome)
        return True

    def end_input(self) -> None:
        """Own requests fail from now on. The other side's are still answered."""
        self._hears_no_more = True
        for number in list(self._sent):
            self.settle(number, _gone())

    def close(self) -> None:
        self.end_input()
        for task in self.tasks:
            task.cancel()

    async def _answer(self, request_id: RequestId, method: str, params: Json) -> None:
        try:
            reply = jsonrpc.reply(request_id, await self._on_request(request_id, method, params))
        except RpcError as error:
            reply = error.reply_to(request_id)
        except Exception:
            logging.getLogger(__name__).exception("%r could not be answered", method)
            reply = RpcError(INTERNAL_ERROR, "Saarthi failed to answer. Its stderr says why.").reply_to(request_id)
        finally:
            # Scripts often use one id for several requests.
            if self._answering.get(id_key(request_id)) is asyncio.current_task():
                del self._answering[id_key(request_id)]
        self._send(reply)

    def _spawn(self, work: Awaitable[None]) -> asyncio.Task[None]:
        task = asyncio.ensure_future(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task


def read_progress(params: Json) -> tuple[float, float | None, str | None] | None:
    progress, message = _number(params.get("progress")), params.get("message")
    if progress is None:
        return None
    return progress, _number(params.get("total")), message if isinstance(message, str) else None


def _gone() -> PeerGone:
    return PeerGone(CONNECTION_CLOSED, "Connection closed")


def _number(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and abs(value) <= float_info.max else None
