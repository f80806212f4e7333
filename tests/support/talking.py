"""Config entries for the servers that speak one protocol version."""

import subprocess
import sys
from contextlib import contextmanager

from tests.support.world import SERVERS

OLDER, NEWER = "2025-11-25", "2026-07-28"


@contextmanager
def talking_server(transport, version):
    """Gives the entry. Over HTTP the server runs meanwhile."""
    arguments = [str(SERVERS / "talking_server.py"), transport, version]
    if transport == "stdio":
        yield {"command": sys.executable, "args": arguments}
        return
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield {"url": f"http://127.0.0.1:{process.stdout.readline().strip()}/mcp"}
        finally:
            process.kill()


def task_server(version, **fields):
    """An entry for tests/servers/task_server.py."""
    return {"command": sys.executable, "args": ["-S", str(SERVERS / "task_server.py"), version], **fields}


def notes_server(version, **fields):
    """Its tool "write" changes its resource mock://note."""
    if version == OLDER:
        return task_server(OLDER, **fields)
    return {"command": sys.executable, "args": [str(SERVERS / "notes_server.py")], **fields}
