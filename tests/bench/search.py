"""Recall at 10: the share of a task's tools among the first ten results, averaged over tasks."""

import json
import statistics

from tests.bench.speed import peer
from tests.support.world import mock


def recall(world, peers, catalog_file, tasks_file):
    """The catalog maps a server's name to its tool definitions. Each task has a query and the names of its tools."""
    catalog, tasks = (json.loads(each.read_text(encoding="utf-8")) for each in (catalog_file, tasks_file))
    queries = [task["query"] for task in tasks]
    world.configure(**{name: mock(options={"many": 0, "tools": tools}) for name, tools in catalog.items()})
    editor = world.editor()
    editor.tools()
    ours = [[tool["name"] for tool in editor.rpc("searchTools", query=query)["tools"]] for query in queries]
    world.write(given := world.root / "search.json", [catalog, queries])

    def score(results):
        return statistics.mean(
            len(set(task["tools"]) & set(found)) / len(set(task["tools"]))
            for task, found in zip(tasks, results, strict=True)
        )

    return score(ours), score(peer(peers, "search", str(given)))
