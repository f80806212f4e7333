"""What a shared server saves a command, and what it adds to a call."""

import subprocess
import sys

from tests.bench.speed import CALLS, TRIVIAL, gateway_entry, in_turns, peer, seconds
from tests.support.world import SAARTHI

ALLOWED = {**TRIVIAL, "alwaysAllow": ["t0"]}


def command(world, _peers):
    world.configure({"mode": "auto"}, a={**ALLOWED, "shared": True})
    world.callback(world.cli, "stop")

    def until_exit(*words):
        # With a timeout, Python would poll for the exit, and see it late.
        options = {"env": world.env, "cwd": world.project, "stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        return seconds(lambda: subprocess.run(words, check=True, **options))

    def ours():
        return until_exit(SAARTHI, "call", "a", "t0", "path=x")

    # Starts the server, which then stays.
    ours()
    return in_turns(ours, lambda: until_exit(sys.executable, "-c", "import mcp"), 15)


def call(world, peers):
    world.callback(world.cli, "stop")

    def median_call(**fields):
        world.configure({"mode": "auto"}, a={**ALLOWED, **fields})
        return peer(peers, "median_call", gateway_entry(world), "a_t0", CALLS)

    return in_turns(lambda: median_call(shared=True), median_call, 5)
