"""Puts one stdio gateway behind HTTP, for clients that speak nothing else and come one after another.

It checks nothing and changes no message. Only the HTTP statuses and the session id are its own.
"""

import json
import queue
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.world import SAARTHI

_SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId"
_METHOD_NOT_FOUND = -32601


class StdioBridge(ThreadingHTTPServer):
    def __init__(self, world, *flags):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/mcp"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._gateway = world.spawn([SAARTHI, "gateway", *flags], **pipes, encoding="utf-8")
        self._writing, self._waiting, self._latest, self._greeting = threading.Lock(), {}, queue.Queue(), None
        threading.Thread(target=self._route, daemon=True).start()
        threading.Thread(target=self.serve_forever, daemon=True).start()
        world.callback(self.server_close)
        world.callback(self.shutdown)

    def send(self, message):
        with self._writing:
            print(json.dumps(message), file=self._gateway.stdin, flush=True)

    def ask(self, request):
        """Yields what the gateway sends for this request, with the answer last."""
        if request["method"] == "initialize" and self._greeting:
            # A stream has one handshake, and a gateway for each client would take too long.
            yield self._greeting | {"id": request["id"]}
            return
        arriving = self._waiting[request["id"]] = queue.Queue()
        if request["method"] != "subscriptions/listen":
            self._latest = arriving
        self.send(request)
        while "method" in (message := arriving.get()):
            yield message
        if request["method"] == "initialize" and "result" in message:
            self._greeting = message
        yield message

    def _route(self):
        for message in map(json.loads, self._gateway.stdout):
            meta = message.get("params", {}).get("_meta", {})
            request = meta.get(_SUBSCRIPTION) if "method" in message else message.get("id")
            self._waiting.get(request, self._latest).put(message)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "method" not in message or "id" not in message:
            self.server.send(message)
            self._begin(202)
            return
        replies = self.server.ask(message)
        first = next(replies)
        if "method" not in first:
            self._begin(self._status(first), "application/json")
            self.wfile.write(json.dumps(first).encode())
            return
        self._begin(200, "text/event-stream")
        try:
            self._event(first)
            for each in replies:
                self._event(each)
        except ConnectionError:
            self.server.send(
                {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": message["id"]}}
            )

    def do_GET(self):
        self._begin(405)

    do_DELETE = do_GET

    def log_message(self, *_):
        """Keeps quiet."""

    def _status(self, answer):
        if "error" not in answer or self.headers.get("mcp-session-id"):
            return 200
        return 404 if answer["error"]["code"] == _METHOD_NOT_FOUND else 400

    def _begin(self, status, kind="text/plain"):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("mcp-session-id", "only")
        self.end_headers()

    def _event(self, message):
        self.wfile.write(f"data: {json.dumps(message)}\n\n".encode())
