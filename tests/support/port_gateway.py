"""`saarthi-mcp gateway --port`, as a user starts it."""

import queue
import re
import subprocess
import threading

from devtools.lsp_client import PATIENCE_SECONDS
from tests.support.world import SAARTHI


def printed_token(world, flag="--print-token"):
    return world.cli("gateway", flag).stdout.removesuffix("\n")


class PortGateway:
    def __init__(self, world, *flags, port=0, before=(), **options):
        """`before` is a command that starts it."""
        self._world, self._arriving, self.output = world, queue.Queue(), ""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = world.spawn([*before, SAARTHI, "gateway", "--port", str(port), *flags], **pipes, **options)
        world.callback(self.stop)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self._arriving.put(line)
        self._arriving.put(None)

    def says(self, pattern):
        while not (found := re.search(pattern, self.output)):
            line = self._arriving.get(timeout=PATIENCE_SECONDS)
            assert line is not None, self.output
            self.output += line
        return found

    @property
    def url(self):
        return self.says(r"Serving (\S+)")[1]

    @property
    def port(self):
        return int(self.says(r"Serving http://127.0.0.1:(\d+)/mcp ")[1])

    def endpoint(self):
        return {"url": self.url, "token": printed_token(self._world)}

    def stop(self):
        """Gives all that it printed."""
        self.process.terminate()
        return self.ended()

    def ended(self):
        self.process.wait(PATIENCE_SECONDS)
        self._reader.join(PATIENCE_SECONDS)
        while not self._arriving.empty():
            self.output += self._arriving.get() or ""
        assert "Traceback" not in self.output, self.output
        return self.output
