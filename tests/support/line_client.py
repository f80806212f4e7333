"""An MCP client that writes its own lines, so that it can do what no SDK would."""

import json
import queue
import subprocess
import threading
from itertools import count

from devtools.lsp_client import PATIENCE_SECONDS
from tests.support.world import SAARTHI, text_of

FULL_ACCESS = {"mode": "full", "serverCreation": False}


def hello(**capabilities):
    return {"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": {"name": "t", "version": "1"}}


def line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}) + "\n"


class LineClient:
    """Starts the gateway, and shakes hands with it."""

    def __init__(self, world, *flags, capabilities=None, **options):
        self._ids, self._arriving, self._unread = count(1), queue.Queue(), []
        self._log = world.root / "gateway.log"
        with self._log.open("w") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self.process = world.spawn([SAARTHI, "gateway", *map(str, flags)], **pipes, **options)
        threading.Thread(target=self._read, daemon=True).start()
        self.instructions = self.request("initialize", **hello(**capabilities or {})).get("instructions", "")
        self.send(method="notifications/initialized")

    def _read(self):
        for each in self.process.stdout:
            self._arriving.put(json.loads(each))

    def send(self, **message):
        self.process.stdin.write(line(**message))
        self.process.stdin.flush()

    def take(self, **fields):
        """Waits for a message with these fields."""
        while True:
            for message in self._unread:
                if all(message.get(key) == value for key, value in fields.items()):
                    self._unread.remove(message)
                    return message
            self._unread.append(self._arriving.get(timeout=PATIENCE_SECONDS))

    def begin(self, method, /, **params):
        self.send(id=(number := next(self._ids)), method=method, params=params)
        return number

    def result(self, number):
        return self.take(id=number, method=None)["result"]

    def request(self, method, /, **params):
        return self.result(self.begin(method, **params))

    def names(self, number=None):
        """Of the tools of the user's servers, in a new list or in the one that was begun."""
        tools = self.result(number or self.begin("tools/list"))["tools"]
        return [each["name"] for each in tools if not each["name"].startswith("saarthi_")]

    def wait_until_announced(self, tool):
        while self.take(method="notifications/tools/list_changed") and tool not in self.names():
            pass

    def begin_call(self, tool, /, **arguments):
        return self.begin("tools/call", name=tool, arguments=arguments)

    def said(self, tool, /, **arguments):
        return text_of(self.result(self.begin_call(tool, **arguments)))

    def value(self, tool, /, **arguments):
        return json.loads(self.said(tool, **arguments))

    def close(self):
        """Returns what the gateway wrote to stderr."""
        self.process.stdin.close()
        assert self.process.wait(PATIENCE_SECONDS) == 0
        log = self._log.read_text()
        assert "Traceback" not in log, log
        return log
