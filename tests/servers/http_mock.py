"""The misbehaving server on loopback: streamable HTTP at /mcp, and SSE at /sse."""

import copy
import json
import queue
import secrets
import socket
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.servers.behaviour import Behaviour


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.route = urlsplit(self.path).path
        self.server.requests.append(copy.copy(self))
        with suppress(OSError):
            if not self.server.intercept(self):
                self.server.serve_mcp(self)

    do_POST = do_DELETE = do_GET

    @property
    def tool(self):
        return json.loads(self.body)["params"]["name"] if b'"tools/call"' in self.body else None

    def reply(self, status, body="", content_type="application/json", **headers):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.begin(status, content_type=content_type, content_length=len(data), **headers)
        self.wfile.write(data)
        return True

    def begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def begin_events(self, **headers):
        self.begin(200, content_type="text/event-stream", connection="close", **headers)

    def event(self, data, kind="message"):
        self.wfile.write(f"event: {kind}\ndata: {data}\n\n".encode())

    def cut(self):
        self.close_connection = True
        self.connection.shutdown(socket.SHUT_RDWR)
        return True


class HttpMock(ThreadingHTTPServer):
    """Set `intercept` to answer requests in its place: it gets the handler, and returns True if it did."""

    request_queue_size = 128

    def __init__(self, tls=None, port=0, plain_json=False, **options):
        super().__init__(("127.0.0.1", port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.url, self.sse_url = f"{self.origin}/mcp", f"{self.origin}/sse"
        self.behaviour, self.plain_json = Behaviour(**options), plain_json
        self.requests = deque(maxlen=100) if options.get("forgetful") else []
        self.unknown_session = (404,)
        self.sessions, self.streams, self._sockets = set(), {}, set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def intercept(self, request):
        return False

    def handle_error(self, request, client_address):
        pass

    def close_streams(self):
        while self.streams:
            self.streams.popitem()[1].put(None)

    def __exit__(self, *_):
        self.shutdown()
        self.close_streams()
        self.server_close()
        self.cut_connections()

    def process_request_thread(self, request, client_address):
        self._sockets.add(request)
        super().process_request_thread(request, client_address)
        self._sockets.discard(request)

    def cut_connections(self):
        for connection in list(self._sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def serve_mcp(self, request):
        match request.command, request.route:
            case "POST", "/mcp":
                self._streamable(request, json.loads(request.body))
            case "GET", "/sse":
                self._event_stream(request)
            case "POST", "/messages" if stream := self.streams.get(urlsplit(request.path).query):
                request.reply(202)
                threading.Thread(
                    target=self.behaviour.handle, args=(json.loads(request.body), stream.put), daemon=True
                ).start()
            case _:
                request.reply(405 if request.route in ("/mcp", "/sse") else 404)

    def _streamable(self, request, message):
        session = request.headers.get("mcp-session-id")
        if message.get("method") == "initialize":
            self.sessions.add(session := secrets.token_hex(4))
        if session not in self.sessions:
            request.reply(*(self.unknown_session if session else [400]))
        elif "id" not in message or "method" not in message:
            self.behaviour.handle(message, None)
            request.reply(202)
        elif self.plain_json:
            self.behaviour.handle(message, lambda line: request.reply(200, line, mcp_session_id=session))
        else:
            request.begin_events(mcp_session_id=session)
            self.behaviour.handle(message, request.event)
            if request.tool == "hang":
                request.rfile.read()

    def _event_stream(self, request):
        key = secrets.token_hex(4)
        stream = self.streams[key] = queue.Queue()
        request.begin_events()
        request.event(f"/messages?{key}", "endpoint")
        for line in iter(stream.get, None):
            request.event(line)
