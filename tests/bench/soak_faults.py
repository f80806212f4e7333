"""What the soak breaks. A fault may return a check, which runs after more calls and before the next fault."""

import random
import threading
from collections import Counter
from contextlib import suppress
from itertools import cycle

import psutil

from tests.bench.soak_machine import UNSHARED
from tests.support.world import assert_gone

# Longer than all the quick retries together.
OUTAGE_SECONDS = 15
# Each round has each once. The first keeps this order, so that a short run has the same faults with any seed.
KINDS = (
    *("kill", "kill_broker", "cut", "revoke", "kill_editor", "forget", "change_secret", "rewrite"),
    *("kill_shared", "edit", "stop", "kill_gateway", "restart", "change_entry", "restart_shared"),
)
_BREAKABLE = ("guarded", "single")


class Faults:
    def __init__(self, machine, seed):
        self.machine, self.editor, self.random = machine, machine.editor, random.Random(seed)
        self.counts = Counter()
        # The usual broker has to live long for its leaks to show.
        self.spares_usual_broker = False
        self._due, self._check, self._outage = list(KINDS), None, None
        self._editors, self._other_version = cycle(["second", "other version"]), cycle([False, True])

    def break_something(self):
        self.check_the_last()
        self._due = self._due or self.random.sample(KINDS, len(KINDS))
        self.counts[kind := self._due.pop(0)] += 1
        self._check = getattr(self, kind)()

    def check_the_last(self):
        check, self._check = self._check, None
        if check:
            check()

    def kill(self):
        if pid := self.editor.servers()["stdio"].get("pid"):
            _kill(each for each in psutil.Process(self.editor.process.pid).children() if each.pid == pid)

    def cut(self):
        self.random.choice(self.machine.remotes).cut_connections()

    def forget(self):
        self.machine.remotes[0].sessions.clear()

    def rewrite(self):
        self.machine.revisions["stdio"] = self.random.randrange(3)
        self.machine.write_config()

    def edit(self):
        server = self.random.choice([*UNSHARED, "single"])
        self.editor.rpc("updateServer", server=server, set={"timeout": self.random.randint(60, 99)})

    def restart(self):
        self.editor.rpc("restartServer", server=self.random.choice(UNSHARED))

    def revoke(self):
        self._any_editor().rpc("revokeTrust", server="guarded")

        def check():
            # Also one that a front end started before it heard of the revocation.
            assert_gone(self.machine.processes("guarded"))
            self._any_editor().rpc("trust", server="guarded")

        return check

    def change_secret(self):
        self.machine.change_secret()
        return lambda: assert_gone(filter(self._has_old_secret, self.machine.processes("guarded")))

    def change_entry(self):
        old = str(self.machine.revisions["single"])
        self.machine.revisions["single"] += 1
        self.machine.write_config()
        return lambda: assert_gone(self.machine.processes(old, "single"))

    def kill_editor(self):
        return self._replace(next(self._editors))

    def kill_gateway(self):
        return self._replace("gateway")

    def kill_broker(self):
        broker = self.machine.broker(of_other_version=next(self._other_version) or self.spares_usual_broker)
        children = broker.children() if broker else []
        _kill(filter(None, [broker]))
        return lambda: assert_gone(children)

    def kill_shared(self):
        _kill(self.machine.processes(self.random.choice(_BREAKABLE)))

    def stop(self):
        stopped = self._any_editor().rpc("stopServers", server=(name := self.random.choice(_BREAKABLE)))["stopped"]
        left = {each.pid for each in self.machine.processes(name)} & {each["pid"] for each in stopped}
        assert not left, "stop answered before its servers had gone"

    def restart_shared(self):
        self._any_editor().rpc("restartServer", server=self.random.choice(_BREAKABLE))

    def begin_outage(self):
        """A remote server goes away while the calls go on, and comes back without its sessions."""
        self.end_outage()
        self.counts["outage"] += 1
        remotes, index = self.machine.remotes, self.random.randrange(2)

        def bring_back():
            remotes[index] = self.machine.new_remote(remotes[index].server_port)

        remotes[index].__exit__()
        self._outage = threading.Timer(OUTAGE_SECONDS, bring_back)
        self._outage.start()

    def end_outage(self):
        if self._outage:
            self._outage.join()

    def _any_editor(self):
        return self.machine.front_ends[self.random.choice(["first", "second", "other version"])]

    def _replace(self, role):
        old = self.machine.front_ends[role]
        own = psutil.Process(old.process.pid).children()
        old.kill()
        old.require_own_messages()
        self.machine.start(role)
        return lambda: assert_gone(own)

    def _has_old_secret(self, process):
        with suppress(psutil.Error):
            return process.environ().get("API_TOKEN") != self.machine.secret
        return False


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
