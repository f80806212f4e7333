"""Each measure gives Saarthi's figure and its peer's, taken in turns."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

from devtools.lsp_client import LspClient
from tests.support.world import SAARTHI, Editor, mock

PEERS = Path(__file__).with_name("peers.py")
EMPTY_PYGLS = "from pygls.lsp.server import LanguageServer; LanguageServer('empty', '1').start_io()"
TRIVIAL = mock(options={"many": 1})
CALLS = 1000


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(ours, theirs, rounds):
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return tuple(statistics.median(side) for side in zip(*pairs, strict=True))


def peer(python, *arguments):
    name, *rest = arguments
    return json.loads(subprocess.check_output([python, PEERS, name, json.dumps(rest)], stderr=subprocess.DEVNULL))


def fleet(count):
    return {f"s{number}": mock(str(number), options={"many": 50}) for number in range(count)}


def warm_editor(world, servers):
    world.configure({"mode": "auto"}, **fleet(servers))
    editor = world.editor()
    assert len(editor.rpc("listTools", wait=True)["tools"]) == 50 * servers
    return editor


def start(world, _peers, servers=20):
    warm_editor(world, servers).__exit__()

    def ours():
        started = time.perf_counter()
        with Editor([SAARTHI, "serve"], world.env) as editor:
            editor.initialize([world.project])
            assert len(editor.rpc("listTools")["tools"]) == 50 * servers
            return time.perf_counter() - started

    def theirs():
        started = time.perf_counter()
        with LspClient([sys.executable, "-c", EMPTY_PYGLS], world.env) as client:
            client.initialize([world.project])
            return time.perf_counter() - started

    return in_turns(ours, theirs, 25)


def call(world, peers):
    world.configure({"mode": "auto"}, a={**TRIVIAL, "alwaysAllow": ["t0"]})
    backend = world.spawn([SAARTHI, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=False)

    def request(method, **params):
        """In one thread, like the peer's client."""
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        backend.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        backend.stdin.flush()
        length = int(backend.stdout.readline().partition(b":")[2])
        return json.loads(backend.stdout.read(len(b"\r\n") + length))["result"]

    def ours():
        arguments = {"server": "a", "tool": "t0", "arguments": {"path": "x"}}
        return statistics.median(seconds(lambda: request("saarthi/callTool", **arguments)) for _ in range(CALLS))

    request("initialize", processId=None, capabilities={})
    return in_turns(ours, lambda: peer(peers, "median_call", TRIVIAL, "t0", CALLS), 9)


def gateway_entry(world):
    """The SDK's client passes on few variables by itself."""
    env = {name: world.env[name] for name in ("HOME", "SAARTHI_HOME", "TMPDIR", "PYTHONPATH") if name in world.env}
    return {"command": str(SAARTHI), "args": ["gateway"], "env": env, "cwd": str(world.project)}


def gateway_call(world, peers):
    world.configure({"mode": "auto"}, a={**TRIVIAL, "alwaysAllow": ["t0"]})
    ours = gateway_entry(world)
    theirs = {"command": peers, "args": [str(PEERS), "proxy", json.dumps([TRIVIAL])]}
    return in_turns(
        lambda: peer(peers, "median_call", ours, "a_t0", CALLS),
        lambda: peer(peers, "median_call", theirs, "t0", CALLS // 4),
        3,
    )


def typist(editor, path, servers):
    """Gives a function that types one more character into a file of that many servers, and the file's text."""
    entry = {"command": "env", "args": ["-y", "@scope/server", "${projectDir}"], "alwaysAllow": ["read", "list"]}
    entries = {f"s{number}": {**entry, "env": {"LEVEL": "info", "PORT": str(number)}} for number in range(servers)}
    entries[f"s{servers // 2}"]["description"] = "HERE"
    text, versions = json.dumps({"mcpServers": entries}, indent=2), iter(range(2, 10**9))
    editor.open(path, text)

    def keystroke():
        version = next(versions)
        typed = text.replace("HERE", "x" * version)
        started, seen = time.perf_counter(), len(editor.inbox)
        editor.type(path, typed, version)
        editor.until(lambda: any(each["params"].get("version") == version for each in editor.inbox[seen:]))
        return time.perf_counter() - started

    return keystroke, text


def keystroke(world, _peers, servers=200):
    world.configure({"mode": "auto"})
    type_one, text = typist(world.editor(), world.global_file, servers)
    return in_turns(type_one, lambda: min(seconds(lambda: json.loads(text)) for _ in range(3)), 41)


def large_result(world, _peers, megabytes=10):
    arguments = {"count": megabytes * 21_000}
    world.configure(a=(entry := mock()))
    editor = world.editor()
    raw = world.spawn([entry["command"], *entry["args"]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=False)
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "rows", "arguments": arguments}}

    def through_a_raw_pipe():
        raw.stdin.write(json.dumps(request).encode() + b"\n")
        raw.stdin.flush()
        assert len(json.loads(raw.stdout.readline())["result"]["structuredContent"]["rows"]) == arguments["count"]

    return in_turns(
        lambda: seconds(lambda: editor.call("a", "rows", arguments)), lambda: seconds(through_a_raw_pipe), 7
    )


def memory(world, _peers, servers=20):
    """Saarthi's reaper counts; the servers do not."""
    editor = warm_editor(world, servers)
    editor.call("s0", "t0")
    theirs = world.spawn(
        [sys.executable, "-c", "import pygls.lsp.server, mcp; print(flush=True); input()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    theirs.stdout.readline()
    backend, theirs_pids = psutil.Process(editor.process.pid), {each["pid"] for each in editor.servers().values()}
    helpers = sum(child.memory_full_info().uss for child in backend.children() if child.pid not in theirs_pids)
    return backend.memory_info().rss + helpers, psutil.Process(theirs.pid).memory_info().rss


def idle_share_of_a_core(world):
    backend = psutil.Process(warm_editor(world, 20).process.pid)
    backend.cpu_percent(interval=2)
    return backend.cpu_percent(interval=10) / 100


def keystroke_under_load(world):
    """The median and the worst keystroke in a 200-server file while 200 servers start and list 10,000 tools."""
    world.configure({"mode": "auto"}, **fleet(200))
    editor = world.editor()
    type_one, _ = typist(editor, world.root / "elsewhere/.saarthi/mcp.json", 200)
    _, listed = editor.begin("saarthi/listTools", {"wait": True})
    times = []
    while not listed.done():
        times.append(type_one())
    return statistics.median(times), max(times)
