"""A small blocking client for the language server, shared by the demo, the tests and the benchmarks."""

import json
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")
PATIENCE_SECONDS = 60


class RpcError(Exception):
    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error["message"])
        self.code = error["code"]
        self.message = error["message"]
        self.kind = error.get("data", {}).get("kind")


class LspClient:
    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str], cwd: Path | None = None) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, cwd=cwd
        )
        # Notifications and requests from the server, in order.
        self.inbox: list[dict[str, Any]] = []
        # Replies to no open request, which would mean that a request was answered twice.
        self.strays: list[dict[str, Any]] = []
        self.diagnostics: dict[str, list[dict[str, Any]]] = {}
        # Answers the server's requests by method. Others wait in the inbox for `respond`.
        self.handlers: dict[str, Callable[[Any], Any]] = {}
        self._pending: dict[int, Future[Any]] = {}
        self._ids = count(1)
        self._news, self._writing = threading.Condition(), threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def initialize(self, folders: Sequence[Path], capabilities: Any = None, **options: Any) -> Any:
        workspace = [{"uri": folder.as_uri(), "name": folder.name} for folder in folders]
        params = {"processId": None, "capabilities": capabilities or {}, "workspaceFolders": workspace}
        result = self.request("initialize", {**params, "initializationOptions": options})
        self.notify("initialized", {})
        return result

    def begin(self, method: str, params: Any = None) -> tuple[int, Future[Any]]:
        """Sends a request without waiting. Returns its id and its future reply."""
        request_id = next(self._ids)
        reply = self._pending[request_id] = Future()
        message = {"id": request_id, "method": method}
        if params is not None:
            message["params"] = params
        self.send(message)
        return request_id, reply

    def request(self, method: str, params: Any = None) -> Any:
        return self.begin(method, params)[1].result(PATIENCE_SECONDS)

    def notify(self, method: str, params: Any = None) -> None:
        self.send({"method": method, "params": params})

    def respond(self, request: dict[str, Any], result: Any) -> None:
        self.send({"id": request["id"], "result": result})

    def send(self, message: dict[str, Any]) -> None:
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def send_bytes(self, body: bytes) -> None:
        assert self.process.stdin
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()

    def until(self, look: Callable[[], T]) -> T:
        """Looks again after each message from the server, until the answer is true."""
        while True:
            seen = self._message_count()
            if found := look():
                return found
            self._wait_for_more_than(seen)

    def _message_count(self) -> int:
        return len(self.inbox) + len(self.strays)

    def _wait_for_more_than(self, seen: int) -> None:
        with self._news:
            if not self._news.wait_for(lambda: self._message_count() > seen, PATIENCE_SECONDS):
                raise TimeoutError(f"Waited in vain. The last messages were {self.inbox[-3:]}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self.process.poll() is None:
                self.request("shutdown")
                self.notify("exit")
                self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self._reader.join(PATIENCE_SECONDS)
            # Closing a pipe whose reader has gone fails: with EPIPE, or on Windows with EINVAL.
            with suppress(OSError):
                self.process.__exit__(None, None, None)

    def _read(self) -> None:
        output = self.process.stdout
        assert output
        while length_header := output.readline():
            # The other headers end at an empty line.
            while output.readline().strip():
                pass
            length = int(length_header.removeprefix(b"Content-Length:"))
            self._receive(json.loads(output.read(length)))
        for reply in self._pending.values():
            reply.set_exception(ConnectionError("The language server ended."))

    def _receive(self, message: dict[str, Any]) -> None:
        method = message.get("method")
        if method is None and (reply := self._pending.pop(message["id"], None)):
            if "error" in message:
                reply.set_exception(RpcError(message["error"]))
            else:
                reply.set_result(message["result"])
            return
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        with self._news:
            (self.inbox if method else self.strays).append(message)
            self._news.notify_all()
        if method in self.handlers and "id" in message:
            self.respond(message, self.handlers[method](message.get("params")))
