"""What the soak runs on: the config, the remote servers, the front ends, and their processes."""

import json
import sys
from contextlib import suppress
from itertools import count

import psutil

from saarthi_mcp.connections.local.broker_socket import PROTOCOL
from tests.bench.soak_front_ends import SoakEditor, SoakGateway
from tests.servers.http_mock import HttpMock
from tests.support.world import SERVERS, mock

UNSHARED = ("stdio", "http", "sse")
# No fault is aimed at "steady". "guarded" is a project's, and has a secret. "single" takes one call at a time.
SHARED = ("steady", "guarded", "single")
_FRONT_ENDS = {
    "first": SoakEditor,
    "second": SoakEditor,
    "gateway": SoakGateway,
    "other version": lambda world, name: SoakEditor(world, name, "soak_other_version.py"),
}


class Machine:
    def __init__(self, world):
        self.world, self.ledger, self.overlaps = world, world.root / "ledger", world.root / "overlaps"
        self.remotes = [self.new_remote(), self.new_remote()]
        self.revisions = {"stdio": 0, "single": 0}
        self.front_ends, self._starts = {}, count()
        self.write_config()
        world.configure_project(guarded=self._shared("guarded", env={"API_TOKEN": "${secret:TOKEN}"}))
        self.start("first")
        # It is never killed, so that its leaks add up.
        self.editor = self.front_ends["first"]
        self.change_secret()
        self.editor.rpc("trust", server="guarded")
        for role in list(_FRONT_ENDS)[1:]:
            self.start(role)

    def start(self, role):
        self.front_ends[role] = _FRONT_ENDS[role](self.world, f"{role} {next(self._starts)}")

    def new_remote(self, port=0):
        return self.world.enter_context(HttpMock(port=port, ledger=str(self.ledger), forgetful=True))

    def change_secret(self):
        self.secret = f"soak-secret-{next(self._starts):08}"
        self.editor.rpc("setSecret", name="TOKEN", value=self.secret)

    def write_config(self):
        servers = {
            "stdio": mock(str(self.revisions["stdio"]), options={"ledger": str(self.ledger), "forgetful": True}),
            "http": {"url": self.remotes[0].url},
            "sse": {"type": "sse", "url": self.remotes[1].sse_url},
            "steady": self._shared("steady"),
            "single": self._shared("single", {"overlaps": str(self.overlaps)}, concurrency=1),
        }
        config = json.dumps({"settings": {"mode": "full"}, "mcpServers": servers})
        self.world.write(self.world.global_file, f"// keep me\n{config}")

    def processes(self, *last_arguments):
        """Found by their home folder, as an orphan has no parent to find it by, and Saarthi's records may miss it."""
        found = []
        for process in map(_if_running, psutil.pids()):
            with suppress(psutil.Error):
                words = process.cmdline() if process else []
                fits = words and tuple(words[len(words) - len(last_arguments) :]) == last_arguments
                if fits and process.environ().get("HOME") == str(self.world.home):
                    found.append(process)
        return found

    def broker(self, *, of_other_version=False):
        """None while there is none."""
        for path in self.world.state.glob(f"broker/{PROTOCOL + of_other_version}-*.json"):
            with suppress(FileNotFoundError):
                pid = json.loads(path.read_text())["pid"]
                return next((each for each in self.processes(str(path)) if each.pid == pid), None)
        return None

    def _shared(self, name, options=None, **fields):
        options = {"ledger": str(self.ledger), "forgetful": True, **(options or {})}
        arguments = ["-S", str(SERVERS / "soak_mock.py"), json.dumps(options), str(self.revisions.get(name)), name]
        return {"command": sys.executable, "args": arguments, "shared": True, **fields}


def _if_running(pid):
    """Not `process_iter`, whose cache takes a new process for an old one of the same id."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid)
    return None
