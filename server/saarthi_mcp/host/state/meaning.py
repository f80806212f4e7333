"""Search by meaning: keeps an embedder in step with the settings and the servers' tools."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from saarthi_mcp.host.state.changes import Changes
from saarthi_mcp.host.state.search_model import LACKS_PACKAGES, SearchModel, has_packages
from saarthi_mcp.host.state.tool_catalog import Similarities, ToolsByServer
from saarthi_mcp.host.views import MeaningState, MeaningStatus
from saarthi_mcp.storage.paths import Paths

if TYPE_CHECKING:
    from saarthi_mcp.host.state.embedder import Embedder

_SECONDS_BETWEEN_TRIES = 60
_QUERY_SECONDS = 5
_MESSAGES = {
    "off": "Search by meaning is off. Turn it on with: saarthi-mcp meaning on",
    "idle": "Search by meaning is on. {} is loaded for the first search.",
    "loading": "{} is being loaded, and downloaded if need be. Until then, tools are found by their words.",
    "indexing": "{} is reading the tools. Those that it has not reached are found by their words.",
    "on": "Search by meaning is on, with {}.",
}


class Meaning:
    def __init__(self, paths: Paths, changes: Changes, tools: Callable[[], ToolsByServer]) -> None:
        self._paths, self._changes, self._tools = paths, changes, tools
        self.model: SearchModel | None = None
        self._embedder: Embedder | None = None
        self._is_wanted = False
        self._started_at = 0.0
        self._runs: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._announced: MeaningState = "off"

    @property
    def fault(self) -> str | None:
        return self._embedder.fault if self._embedder else None

    @property
    def state(self) -> MeaningState:
        if not self._embedder:
            return "idle" if self.model else "off"
        if self.fault:
            return "failed"
        if not self._embedder.is_loaded:
            return "loading"
        return "indexing" if self._embedder.is_indexing else "on"

    def status(self) -> MeaningStatus:
        message = self.fault or _MESSAGES[self.state].format(self.model and self.model.name)
        return {"state": self.state, "message": message}

    def use(self, model: SearchModel | None) -> None:
        if model != self.model:
            self.model = model
            self._restart()
        self.follow_tools()

    def keep_ready(self) -> None:
        """For a front end that searches. No other pays for the model."""
        if not self._is_wanted:
            self._is_wanted = True
            self._restart()

    def follow_tools(self) -> None:
        if self._embedder and self._embedder.is_loaded:
            self._embedder.index(self._tools())
        self._changed.set()
        if self.state != self._announced:
            self._announced = self.state
            self._changes.add([])

    async def settle(self) -> None:
        """Tries again after a failure, and waits until all tools are indexed or it has failed."""
        if self.fault:
            self._restart()
        self.keep_ready()
        while self.state in ("loading", "indexing"):
            self._changed.clear()
            await self._changed.wait()

    async def similarities(self, query: str) -> Similarities:
        """Of the tools that are indexed by now. It waits for neither the model nor the index."""
        self.keep_ready()
        if self.fault and time.monotonic() - self._started_at > _SECONDS_BETWEEN_TRIES:
            self._restart()
        self.follow_tools()
        if (embedder := self._embedder) and embedder.is_loaded:
            try:
                return await asyncio.wait_for(embedder.compare(query), _QUERY_SECONDS)
            except TimeoutError:
                self._started_at = time.monotonic()
                embedder.fail(
                    f"The model's process gave no answer in {_QUERY_SECONDS} s. A later search starts it again."
                )
        return {}

    async def close(self) -> None:
        self.use(None)
        await asyncio.gather(*self._runs)

    def _restart(self) -> None:
        if self._embedder:
            self._embedder.stop()
        self._embedder, self._started_at = None, time.monotonic()
        if self.model and self._is_wanted:
            from saarthi_mcp.host.state.embedder import Embedder

            self._embedder = Embedder(self.model, self.follow_tools)
            if fault := self.model.folder_fault() if has_packages() else LACKS_PACKAGES:
                self._embedder.fail(fault)
            else:
                self._runs.add(run := asyncio.create_task(self._embedder.run(self._paths)))
                run.add_done_callback(self._runs.discard)
        self.follow_tools()
