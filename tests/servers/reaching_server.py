"""A server that reaches for whatever it is told to, and reports the system's error as a real one would."""

import json
import os
import socket
import sys
import urllib.request
from pathlib import Path

from behaviour import Behaviour, text


def connect(address):
    with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as client:
        client.connect(address if isinstance(address, str) else tuple(address))
        return "connected"


ACTIONS = {
    "read": lambda path: Path(path).read_text(),
    "write": lambda path: Path(os.path.expandvars(path)).write_text("written"),
    "mkdir": os.makedirs,
    "rename": lambda paths: os.rename(*paths),
    "connect": connect,
    "fetch": lambda url: urllib.request.urlopen(url).read().decode(),
    "environment": lambda _: dict(os.environ),
}


class Reaching(Behaviour):
    def tool_reach(self, call, arguments):
        [(action, subject)] = arguments.items()
        try:
            return text(ACTIONS[action](subject))
        except OSError as error:
            return text(str(error)) | {"isError": True}


behaviour = Reaching()
for line in sys.stdin.buffer:
    behaviour.handle(json.loads(line), lambda answer: print(answer, flush=True))
