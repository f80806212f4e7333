"""How soon a gateway answers, and what it costs while nobody uses it."""

import json
import subprocess
import time
from contextlib import ExitStack, contextmanager

import psutil

from tests.bench.real_servers import real_servers
from tests.bench.speed import PEERS, fleet, in_turns
from tests.support.line_client import hello, line
from tests.support.world import SAARTHI, mock

GATEWAY = {"command": str(SAARTHI), "args": ["gateway"]}
AGENTS = 3
IDLE_SECONDS = 10


class Agent:
    """A client that costs next to nothing, and is the same for the gateway and for its peers."""

    def __init__(self, process):
        self.process = process
        self.request("initialize", **hello())
        self.send(method="notifications/initialized")

    def send(self, **message):
        self.process.stdin.write(line(**message))
        self.process.stdin.flush()

    def request(self, method, **params):
        self.send(id=method, method=method, params=params)
        return next(each for each in map(json.loads, self.process.stdout) if each.get("id") == method)["result"]

    def listed(self, kind):
        page = self.request(f"{kind}/list")
        found = page[kind]
        while cursor := page.get("nextCursor"):
            page = self.request(f"{kind}/list", cursor=cursor)
            found += page[kind]
        return found


@contextmanager
def agent_of(world, entry):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    process = world.spawn([entry["command"], *entry["args"]], env=world.env | entry.get("env", {}), **pipes)
    try:
        yield Agent(process)
    finally:
        # Gone before the next one is measured.
        process.stdin.close()
        process.wait(60)


def fill_cache(world, servers):
    """Gives the number of tools."""
    world.configure({"mode": "auto", "serverCreation": False}, **servers)
    with world.editor() as editor:
        tools = editor.rpc("listTools", wait=True)["tools"]
        editor.rpc("listPrompts", wait=True)
        editor.rpc("listResources", wait=True)
    assert {each["server"] for each in tools} == set(servers)
    return len(tools)


def start(world, peers):
    count = fill_cache(world, fleet(10))
    proxy = {"command": peers, "args": [str(PEERS), "proxy", json.dumps([mock(options={"many": 50})])]}

    def until_listed(entry, tools):
        started = time.perf_counter()
        with agent_of(world, entry) as agent:
            assert len(agent.listed("tools")) >= tools
            return time.perf_counter() - started

    return in_turns(lambda: until_listed(GATEWAY, count), lambda: until_listed(proxy, 50), 11)


def memory(world, _peers):
    servers = real_servers(world)
    count = fill_cache(world, servers)

    with ExitStack() as running:
        gateways = [running.enter_context(agent_of(world, GATEWAY)) for _ in range(AGENTS)]
        for gateway in gateways:
            assert len(gateway.listed("tools")) >= count
            gateway.listed("prompts")
            gateway.listed("resources")
        ours = idle_memory(gateways)
    with ExitStack() as running:
        return ours, idle_memory(
            [running.enter_context(agent_of(world, each)) for each in [*servers.values()] * AGENTS]
        )


def idle_memory(agents):
    """Proportional set size, which counts a page that several processes share once."""
    time.sleep(IDLE_SECONDS)
    roots = [psutil.Process(each.process.pid) for each in agents]
    return sum(each.memory_full_info().pss for root in roots for each in (root, *root.children(recursive=True)))
