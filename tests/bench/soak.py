"""Many calls at once from several front ends, to shared servers and over all three transports, while things break."""

import json
import time
from collections import Counter
from functools import partial

import psutil

from devtools.lsp_client import PATIENCE_SECONDS
from tests.bench.soak_faults import Faults
from tests.bench.soak_front_ends import Failed
from tests.bench.soak_machine import SHARED, UNSHARED, Machine
from tests.bench.soak_traffic import Traffic
from tests.support.world import assert_gone

# Most faults start processes, which costs as much as hundreds of calls. A long run spaces them further, so that a
# million calls fit in about 20 minutes on two cores. A short run still gets each kind.
CALLS_BETWEEN_FAULTS, LEAST_FAULTS, MOST_FAULTS = 500, 20, 500
CALLS_BETWEEN_OUTAGES, FIRST_OUTAGE = 50_000, 500
# The allocator's own ups and downs. In a million calls it is 20 bytes for each that the broker passes on meanwhile.
BROKER_SLACK_BYTES = 3_000_000


class Soak:
    def __init__(self, world, calls, seed):
        self.machine = Machine(world)
        self.traffic, self.faults = Traffic(self.machine, seed), Faults(self.machine, seed)
        self._made = 0
        self._between_faults = max(1, calls // MOST_FAULTS, min(calls // LEAST_FAULTS, CALLS_BETWEEN_FAULTS))

    def run_until(self, calls):
        while self._made < calls:
            self.traffic.begin_call()
            self._made += 1
            if self._made % self._between_faults == self._between_faults // 2:
                self.faults.break_something()
            if self._made % CALLS_BETWEEN_OUTAGES == FIRST_OUTAGE:
                self.faults.begin_outage()
        self.traffic.finish()
        self.faults.check_the_last()

    def require_recovery(self, servers):
        """Nothing restarts a failed server here. The first call may yet meet a connection that was cut."""
        for server in servers:
            for front_end in self.machine.front_ends.values():
                _wait_until(partial(_may_run, server, front_end), f"{front_end.name} still blocks {server}")
            pids = {role: _pid_of(server, each) for role, each in self.machine.front_ends.items()}
            if server in SHARED:
                assert pids["first"] == pids["second"] == pids["gateway"] != pids["other version"], (server, pids)
                assert_gone(each for each in self.machine.processes(server) if each.pid not in pids.values())

    def backend_at_rest(self):
        """What the first language server holds once every server is switched off."""
        editor = self.machine.editor
        backend = psutil.Process(editor.process.pid)
        editor.rpc("updateSettings", set={"enabled": False})
        held = {
            "tasks": editor.rpc("countTasks")["tasks"],
            "descriptors": backend.num_fds(),
            "children": len(backend.children()),
        }
        memory = backend.memory_info().rss
        editor.rpc("updateSettings", set={"enabled": True})
        return held, memory

    def run_with_one_broker_until(self, calls):
        """The broker is measured with each front end connected to each of its servers, before and after."""
        self.require_recovery(SHARED)
        self.faults.spares_usual_broker = True
        broker, steady = self.machine.broker(), _pid_of("steady", self.machine.editor)
        descriptors, memory = broker.num_fds(), broker.memory_info().rss
        self.run_until(calls)
        self.faults.end_outage()
        self.require_recovery([*UNSHARED, *SHARED])
        assert _pid_of("steady", self.machine.editor) == steady, "another's fault ended a shared server"
        _wait_until(lambda: broker.num_fds() <= descriptors, f"the broker has more than its {descriptors} descriptors")
        growth = broker.memory_info().rss - memory
        assert growth < BROKER_SLACK_BYTES, f"the broker grew by {growth} bytes"

    def require_clean_end(self):
        self.require_recovery(SHARED)
        for front_end in self.machine.front_ends.values():
            front_end.close()
            front_end.require_own_messages()
        stopped = self.machine.world.cli_json("stop")["stopped"]
        assert sorted(each["name"] for each in stopped) == sorted(2 * SHARED), stopped
        assert_gone(self.machine.processes())
        # A reaper starts its last process only as its owner ends.
        assert_gone(self.machine.processes())
        assert self.machine.world.cli_json("ps")["processes"] == []


def _pid_of(server, front_end):
    reply, _ = front_end.begin_soak_call(server, "where", {})
    reply.exception(PATIENCE_SECONDS)
    return front_end.read(reply)["pid"]


def _may_run(server, front_end):
    """It takes a front end a moment to hear that another has given trust, or switched the servers on."""
    try:
        _pid_of(server, front_end)
    except Failed as failure:
        return not any(state in str(failure) for state in ("(untrusted)", "(disabled)"))
    return True


def _wait_until(holds, otherwise):
    """For what no message announces."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline, otherwise
        time.sleep(0.1)


def soak(world, calls, seed=1):
    """Fails on any broken promise. Gives the outcomes, the faults, and the memory after a tenth and at the end."""
    run = Soak(world, calls, seed)
    run.run_until(calls // 10)
    held_before, memory_before = run.backend_at_rest()
    run.run_until(calls // 2)
    run.run_with_one_broker_until(calls)
    held_after, memory_after = run.backend_at_rest()
    assert all(held_after[kind] <= held_before[kind] for kind in held_before), (held_before, held_after)
    run.require_clean_end()
    outcomes = run.traffic.outcomes
    # Those of "guarded" are mostly cancelled, as its calls that hang leave doubt whose they are.
    assert 2 * outcomes["answered"] > outcomes["unanswered"], f"too few questions were answered: {outcomes}"
    assert max(Counter(run.machine.ledger.read_text().split()).values()) == 1, "a call ran twice"
    assert not run.machine.overlaps.exists(), f"calls overlapped: {run.machine.overlaps.read_text()}"
    comment, _, config = world.global_file.read_text().partition("\n")
    assert comment == "// keep me"
    assert list(json.loads(config)["mcpServers"]) == [*UNSHARED, "steady", "single"]
    return outcomes, run.faults.counts, (memory_before, memory_after)
