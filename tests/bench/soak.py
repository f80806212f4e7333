"""Many calls at once over all three transports, while things break."""

import itertools
import json
import random
import sys
import threading
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from pathlib import Path

import psutil

from devtools.lsp_client import PATIENCE_SECONDS, RpcError
from tests.servers.http_mock import HttpMock
from tests.support.world import Editor, assert_gone, mock, text_of

AT_ONCE = 32
CALLS_BETWEEN_FAULTS = 150
CALLS_BETWEEN_OUTAGES = 10_000
# Longer than all the quick retries together.
OUTAGE_SECONDS = 15
EXPECTED_FAILURES = {"unavailable", "serverError", "cancelled"}


class Soak:
    def __init__(self, world, seed):
        self.world, self.random, self.numbers = world, random.Random(seed), itertools.count()
        self.ledger = world.root / "ledger"
        self.remotes = [self.new_remote(), self.new_remote()]
        self.outcomes, self.faults, self.processes = Counter(), Counter(), {}
        self.outage = None
        self.write_config(0)
        command = [sys.executable, Path(__file__).with_name("counting_backend.py"), "serve"]
        self.editor = world.enter_context(Editor(command, world.env))
        self.editor.initialize([world.project])
        self.backend = psutil.Process(self.editor.process.pid)

    def write_config(self, revision):
        local = mock(str(revision), options={"ledger": str(self.ledger), "forgetful": True})
        servers = {
            "stdio": local,
            "http": {"url": self.remotes[0].url},
            "sse": {"type": "sse", "url": self.remotes[1].sse_url},
        }
        self.world.write(
            self.world.global_file, "// keep me\n" + json.dumps({"settings": {"mode": "full"}, "mcpServers": servers})
        )

    def run(self, calls):
        in_flight = {}
        for made in range(calls):
            if len(in_flight) == AT_ONCE:
                self.collect(in_flight)
            number, cancel = next(self.numbers), self.random.random() < 0.02
            tool = "hang" if cancel and self.random.random() < 0.5 else "echo"
            request_id, reply = self.editor.begin_call(
                self.random.choice(["stdio", "http", "sse"]), tool, {"n": number}, "agent"
            )
            in_flight[reply] = number
            if cancel:
                self.editor.notify("$/cancelRequest", {"id": request_id})
            if made % CALLS_BETWEEN_FAULTS == CALLS_BETWEEN_FAULTS - 1:
                self.break_something()
            if number % CALLS_BETWEEN_OUTAGES == CALLS_BETWEEN_OUTAGES // 10:
                self.begin_outage()
        while in_flight:
            self.collect(in_flight)

    def collect(self, in_flight):
        done, _ = wait(in_flight, PATIENCE_SECONDS, FIRST_COMPLETED)
        assert done, f"Calls got no reply: {sorted(in_flight.values())}"
        for reply in done:
            number = in_flight.pop(reply)
            try:
                assert json.loads(text_of(reply.result())) == {"n": number}, "a call got another's reply"
                self.outcomes["ok"] += 1
            except RpcError as error:
                self.outcomes[kind := "cancelled" if error.code == -32800 else error.kind] += 1
                if kind not in EXPECTED_FAILURES:
                    raise

    def break_something(self):
        servers = self.editor.servers()
        self.processes |= {child.pid: child for child in self.backend.children()}
        self.faults[fault := self.random.choice(["kill", "cut", "forget", "rewrite", "edit", "restart"])] += 1
        if fault == "kill" and "pid" in servers["stdio"]:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(servers["stdio"]["pid"]).kill()
        elif fault == "cut":
            self.random.choice(self.remotes).cut_connections()
        elif fault == "forget":
            self.remotes[0].sessions.clear()
        elif fault == "rewrite":
            self.write_config(self.random.randrange(3))
        elif fault == "edit":
            self.editor.rpc(
                "updateServer", server=self.random.choice(list(servers)), set={"timeout": self.random.randint(60, 99)}
            )
        elif fault == "restart":
            self.editor.rpc("restartServer", server=self.random.choice(list(servers)))

    def begin_outage(self):
        """A remote server goes away while the calls go on, and comes back without its sessions."""
        self.end_outage()
        self.faults["outage"] += 1
        index = self.random.randrange(2)
        self.remotes[index].__exit__()
        self.outage = threading.Timer(OUTAGE_SECONDS, self.bring_back, [index])
        self.outage.start()

    def bring_back(self, index):
        self.remotes[index] = self.new_remote(self.remotes[index].server_port)

    def end_outage(self):
        if self.outage:
            self.outage.join()

    def new_remote(self, port=0):
        return self.world.enter_context(HttpMock(port=port, ledger=str(self.ledger), forgetful=True))

    def require_recovery(self):
        """Nothing restarts a failed server here. The first call may yet meet a connection that was cut."""
        self.end_outage()
        for name in ("stdio", "http", "sse"):
            with suppress(RpcError):
                self.editor.call(name, "where")
            assert self.editor.value(name, "where")

    def at_rest(self):
        """What the backend holds once every server is switched off."""
        self.editor.rpc("updateSettings", set={"enabled": False})
        held = {
            "tasks": self.editor.rpc("countTasks")["tasks"],
            "descriptors": self.backend.num_fds(),
            "children": len(self.backend.children()),
        }
        memory = self.backend.memory_info().rss
        self.editor.rpc("updateSettings", set={"enabled": True})
        return held, memory


def soak(world, calls, seed=1):
    """Fails on any broken promise. Gives the outcomes, the faults, and the memory after a tenth and at the end."""
    run = Soak(world, seed)
    run.run(calls // 10)
    held_before, memory_before = run.at_rest()
    run.run(calls - calls // 10)
    run.require_recovery()
    held_after, memory_after = run.at_rest()
    assert all(held_after[kind] <= held_before[kind] for kind in held_before), (held_before, held_after)
    assert run.editor.strays == [], "a request got two replies"
    assert max(Counter(run.ledger.read_text().split()).values()) == 1, "a call ran twice"
    comment, _, config = world.global_file.read_text().partition("\n")
    assert comment == "// keep me"
    assert list(json.loads(config)["mcpServers"]) == ["stdio", "http", "sse"]
    run.editor.__exit__()
    assert_gone(run.processes.values())
    return run.outcomes, run.faults, (memory_before, memory_after)
