"""JSON-RPC on pygls, changed so that JSON passes through untouched and every request gets one clean reply."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any

from lsprotocol import types
from pydantic import ValidationError
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

from saarthi_mcp import wire
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.pipes import Write
from saarthi_mcp.protocol.table import REQUEST_FAILED

# pygls logs whole messages, secrets included.
logging.getLogger("pygls").setLevel(logging.CRITICAL)
_CONTENT_LENGTH = re.compile(rb"content-length:\s*(\d{1,10})", re.IGNORECASE)
_LEADING_ID = re.compile(rb'\s*\{(?:\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(\d{1,15}|"[\w-]*")')
Codes = types.ErrorCodes


class Rpc(LanguageServerProtocol):
    """pygls serves the standard methods. It would turn the params of Saarthi's own into namedtuples."""

    write: Write
    # Gives the reply to one of Saarthi's own requests, or None for any other method.
    own_request: Callable[[str, Any], Awaitable[Any] | None]
    mask: Callable[[str], str]

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.initialized = False
        self._ids = count(1)
        self._answers: dict[Any, asyncio.Future[wire.Json]] = {}
        self._own_requests: dict[Any, asyncio.Future[Any]] = {}

    async def read_until_exit(self, reader: asyncio.StreamReader) -> int:
        """Returns the exit status that LSP prescribes."""
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = _CONTENT_LENGTH.search(await reader.readuntil(b"\r\n\r\n"))
                if length and self._receive(await reader.readexactly(int(length[1]))) == types.EXIT:
                    return 0 if self._shutdown else 1
        return 0

    def cancel_requests(self) -> None:
        for task in self._own_requests.values():
            task.cancel()

    def send(self, method: str, params: Any) -> None:
        self._send_data({"jsonrpc": "2.0", "method": method, "params": params})

    async def ask(self, method: str, params: Any) -> wire.Json:
        """The client's whole response. Giving up on it tells the client, so that a stale prompt closes."""
        request_id = f"saarthi-{next(self._ids)}"
        answer = self._answers[request_id] = asyncio.get_running_loop().create_future()
        self._send_data(
            {"jsonrpc": "2.0", "id": request_id, "method": method, **({"params": params} if params else {})}
        )
        try:
            return await answer
        except asyncio.CancelledError:
            self.send(types.CANCEL_REQUEST, {"id": request_id})
            raise
        finally:
            del self._answers[request_id]

    def _receive(self, body: bytes) -> str | None:
        try:
            message = wire.decode(body)
        except (ValueError, RecursionError):
            found = _LEADING_ID.match(body)
            self._fail(
                found and wire.decode(found[1]), Codes.ParseError, "The message is not JSON, or nests too deeply."
            )
            return None
        match message:
            case {"method": str() as method, "id": int() | str() as request_id}:
                self._request(request_id, method, message)
            case {"method": str() as method}:
                self._notification(method, message)
                return method
            case {"id": str() as request_id} if request_id in self._answers:
                if not self._answers[request_id].done():
                    self._answers[request_id].set_result(message)
            case {"result": _} | {"error": _}:
                pass
            case _:
                request_id = message.get("id") if isinstance(message, dict) else None
                self._fail(request_id, Codes.InvalidRequest, "The message is not a JSON-RPC request.")
        return None

    def _request(self, request_id: int | str, method: str, message: wire.Json) -> None:
        if self._shutdown or (self.initialized and method == types.INITIALIZE):
            self._fail(request_id, Codes.InvalidRequest, f"{method} comes too late. Start a new server.")
        elif not self.initialized and method != types.INITIALIZE:
            self._fail(request_id, Codes.ServerNotInitialized, "Send initialize first.")
        elif work := self.own_request(method, message.get("params")):
            task = self._own_requests[request_id] = asyncio.ensure_future(work)
            task.add_done_callback(lambda _: self._send_handler_result(task, msg_id=request_id))
        elif method not in self.fm.features and method not in self.fm.builtin_features:
            self._fail(request_id, Codes.MethodNotFound, f"There is no method {method}.")
        else:
            try:
                params = self.structure_message({**message, "jsonrpc": "2.0"}).params  # pyright: ignore[reportAttributeAccessIssue]
            except JsonRpcException:
                self._fail(request_id, Codes.InvalidParams, f"The params of {method} do not follow LSP.")
            else:
                if isinstance(params, types.InitializeParams) and params.capabilities.general:
                    # Positions are in UTF-16, which every client must support.
                    params.capabilities.general.position_encodings = None
                self._handle_request(request_id, method, params)

    def _notification(self, method: str, message: wire.Json) -> None:
        match method, message.get("params"):
            case types.CANCEL_REQUEST, {"id": int() | str() as request_id} if request_id in self._own_requests:
                self._own_requests[request_id].cancel()
            case _ if self.initialized and method != types.EXIT and self.get_message_type(method):
                with suppress(JsonRpcException):
                    self.handle_message(self.structure_message({"params": {}, **message, "jsonrpc": "2.0"}))  # pyright: ignore[reportArgumentType]

    def _send_handler_result(self, future: Future[Any] | asyncio.Future[Any], *, msg_id: int | str) -> None:
        self._request_futures.pop(msg_id, None)
        self._own_requests.pop(msg_id, None)
        try:
            self._send_data({"jsonrpc": "2.0", "id": msg_id, "result": future.result()})
        except SaarthiError as error:
            self._fail(msg_id, REQUEST_FAILED, self.mask(error.message), {"kind": error.kind, **error.details})
        except ValidationError as invalid:
            faults = (f"{'.'.join(map(str, each['loc'])) or 'params'}: {each['msg']}" for each in invalid.errors())
            self._fail(msg_id, Codes.InvalidParams, f"Invalid params. {'; '.join(faults)}")
        except JsonRpcException as error:
            self._fail(msg_id, error.code, error.message)
        except BaseException as error:
            if future.cancelled():
                self._fail(msg_id, types.LSPErrorCodes.RequestCancelled, "The request was cancelled.")
            else:
                logging.getLogger(__name__).exception("A request failed")
                self._fail(
                    msg_id, Codes.InternalError, self.mask(f"Saarthi failed unexpectedly: {error!r}. See its log.")
                )

    def _fail(self, request_id: Any, code: int, message: str, data: wire.Json | None = None) -> None:
        error = {"code": int(code), "message": message, **({"data": data} if data else {})}
        self._send_data({"jsonrpc": "2.0", "id": request_id, "error": error})

    def _send_data(self, data: Any) -> None:
        body = wire.encode(data, self._serialize_message)
        self.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
