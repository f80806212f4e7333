"""A Hugging Face hub on loopback, which serves a folder as every model of the owner "acme"."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelHub(ThreadingHTTPServer):
    def __init__(self, folder, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.folder, self.url = folder, f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        # The headers of each request.
        self.requests = []
        self.refuses = False
        self.asked, self.open = threading.Event(), threading.Event()
        self.open.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.open.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.headers)
        hub.asked.set()
        hub.open.wait()
        model, _, rest = self.path.partition("/resolve/")
        file = hub.folder / rest.partition("/")[2]
        if hub.refuses:
            self._reply(403)
        elif not model.startswith("/acme/"):
            self._reply(404, {"X-Error-Code": "RepoNotFound"})
        elif not file.is_file():
            # As a mirror does, without the hub's own header.
            self._reply(404)
        else:
            body = file.read_bytes()
            self._reply(200, {"ETag": f'"{hashlib.sha256(body).hexdigest()}"', "X-Repo-Commit": "a" * 40}, body)

    do_HEAD = do_GET

    def _reply(self, status, headers=(), body=b""):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**dict(headers), "Content-Length": str(len(body))}.items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

    def log_message(self, *_):
        pass
