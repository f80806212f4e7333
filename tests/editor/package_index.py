"""A package index on loopback with the packages "part" and "extra", and the bundle of an extension that needs them."""

import hashlib
import io
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PART_WHEEL = "part-1.0-py3-none-any.whl"
EXTRA_WHEEL = "extra-1.0-py3-none-any.whl"


def wheel(name):
    files = {
        f"{name}.py": "",
        f"{name}-1.0.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{name}-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-1.0.dist-info/RECORD": "",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return packed.getvalue()


_PART, _EXTRA = wheel("part"), wheel("extra")


def write_bundle(folder):
    folder.mkdir()
    (folder / "backend-1.0-py3-none-any.whl").write_bytes(wheel("backend"))
    part = f"part==1.0 --hash=sha256:{hashlib.sha256(_PART).hexdigest()}\n"
    (folder / "runtime.txt").write_text(part)
    (folder / "semantic.txt").write_text(f"{part}extra==1.0 --hash=sha256:{hashlib.sha256(_EXTRA).hexdigest()}\n")
    return folder


class PackageIndex(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/simple"
        self.files = [PART_WHEEL, EXTRA_WHEEL]
        self.status = 200
        self.asked = threading.Event()
        self._hold_next = False
        self._released = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self.shutdown()
        self.server_close()

    def hold_next_request(self):
        self._hold_next = True

    def release(self):
        self._released.set()

    def wait_if_held(self):
        held, self._hold_next = self._hold_next, False
        self.asked.set()
        if held:
            self._released.wait()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(405)

    def do_GET(self):
        index = self.server
        index.wait_if_held()
        page = "".join(f'<a href="/files/{name}">{name}</a>' for name in index.files).encode()
        is_file = self.path.startswith("/files/")
        file = _EXTRA if self.path.endswith(EXTRA_WHEEL) else _PART
        body = file if is_file else page
        with suppress(ConnectionError):
            self.send_response(index.status)
            self.send_header("Content-Type", "application/octet-stream" if is_file else "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
