"""How well and how quickly tools are found.

A catalog maps a server's name to its tool definitions. Each task has a query and the names of its tools.
"""

import json
import statistics
import time
from functools import partial
from itertools import cycle, islice

from tests.bench.speed import in_turns, peer, seconds
from tests.support.meaning import embedder_of
from tests.support.world import mock

SERVERS, TOOLS_EACH = 200, 50
# The ranking by meaning was tuned on LiveMCPBench's first, third, ... task.
HALVES = {"all tasks": slice(None), "1st, 3rd, ...": slice(0, None, 2), "2nd, 4th, ...": slice(1, None, 2)}


def read(*files):
    return (json.loads(each.read_text(encoding="utf-8")) for each in files)


def editor_with(world, catalog):
    servers = {}
    for name, tools in catalog.items():
        world.write(file := world.root / f"tools/{name}.json", tools)
        servers[name] = mock(options={"many": 0, "tools_file": str(file)})
    world.configure(**servers)
    editor = world.editor()
    assert len(editor.rpc("listTools", wait=True)["tools"]) == sum(map(len, catalog.values()))
    return editor


def use_meaning(editor, on):
    editor.rpc("updateSettings", set={"searchByMeaning": on})
    # One request that waits for the index could outlast the client's patience.
    while (status := editor.rpc("meaningStatus"))["state"] in ("loading", "indexing"):
        time.sleep(0.2)
    assert status["state"] == ("on" if on else "off"), status["message"]


def found(editor, query):
    return [tool["name"] for tool in editor.rpc("searchTools", query=query)["tools"]]


def recall(world, peers, catalog_file, tasks_file):
    """Recall at 10: the share of a task's tools among the first ten results, averaged over tasks."""
    catalog, tasks = read(catalog_file, tasks_file)
    queries, editor = [task["query"] for task in tasks], editor_with(world, catalog)
    world.write(given := world.root / "search.json", [catalog, queries])
    results = {}
    for way, on in {"with meaning": True, "by words": False}.items():
        use_meaning(editor, on)
        results[way] = [found(editor, query) for query in queries]
    results["for FastMCP"] = peer(peers, "search", str(given))

    def score(lists, part):
        pairs = zip(tasks[part], lists[part], strict=True)
        return statistics.mean(len(set(task["tools"]) & set(names)) / len(set(task["tools"])) for task, names in pairs)

    return {name: {way: score(lists, part) for way, lists in results.items()} for name, part in HALVES.items()}


def speed(world, catalog_file, tasks_file):
    """The median query among 10,000 tools, which are the catalog's over and over, each under a name of its own."""
    catalog, tasks = read(catalog_file, tasks_file)
    originals = cycle(tool for tools in catalog.values() for tool in tools)
    copies = ({**tool, "name": f"{tool['name']}_{number}"} for number, tool in enumerate(originals))
    editor = editor_with(world, {f"s{number}": list(islice(copies, TOOLS_EACH)) for number in range(SERVERS)})
    use_meaning(editor, True)
    embedder = embedder_of(editor)
    indexing, memory = sum(embedder.cpu_times()[:2]), embedder.memory_info().rss

    def median_query(on):
        use_meaning(editor, on)
        # A word's first use fills the index, which would add the same time to both sides.
        for task in tasks:
            found(editor, task["query"])
        return statistics.median(seconds(partial(found, editor, task["query"])) for task in tasks)

    return *in_turns(partial(median_query, True), partial(median_query, False), 5), indexing, memory
