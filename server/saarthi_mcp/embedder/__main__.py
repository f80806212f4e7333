"""Speaks JSON-RPC on stdio. It says `loaded` or `failed`, takes `index` and `compare`, and says `indexed` when idle."""

import os
import sys
import threading
from pathlib import Path
from queue import SimpleQueue

from saarthi_mcp import wire
from saarthi_mcp.embedder.download import download
from saarthi_mcp.embedder.index import VectorIndex
from saarthi_mcp.embedder.model import Model
from saarthi_mcp.embedder.vector_cache import VectorCache
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json


def main(cache_folder: str, model_folder: str, hub_id: str | None = None, ca_file: str | None = None) -> None:
    messages: SimpleQueue[Json] = SimpleQueue()
    # On Windows, a library that looks at stdin as it loads would wait for the read that is under way there.
    source = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_read, args=(source, messages), daemon=True).start()
    try:
        if hub_id:
            download(hub_id, Path(model_folder), Path(ca_file) if ca_file else None)
        model = Model(Path(model_folder))
    except SaarthiError as error:
        _send(method="failed", params={"message": error.message})
        return
    _send(method="loaded")
    _serve(VectorIndex(model, VectorCache(Path(cache_folder))), messages)


def _serve(index: VectorIndex, messages: SimpleQueue[Json]) -> None:
    """Indexes one tool at a time, and only while no message waits."""
    revision = reported = 0
    while True:
        while index.has_work and messages.empty():
            index.work()
        if not index.has_work and reported != revision:
            reported = revision
            _send(method="indexed", params={"revision": revision})
        message = messages.get()
        params = message["params"]
        if message["method"] == "index":
            revision = params["revision"]
            index.update(params["servers"])
        else:
            _send(id=message["id"], result=index.compare(params["query"]))


def _read(source: int, messages: SimpleQueue[Json]) -> None:
    with open(source, "rb") as lines:
        for line in lines:
            messages.put(wire.well_formed(wire.decode(line)))
    # The front end has gone. A download or an index that is cut off here is taken up by the next process.
    os._exit(0)


def _send(**message: object) -> None:
    sys.stdout.buffer.write(wire.encode({"jsonrpc": "2.0", **message}) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
