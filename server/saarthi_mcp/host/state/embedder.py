"""One run of the process that holds the model, as its front end sees it."""

import asyncio
import os
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.local.process import Command, ServerProcess
from saarthi_mcp.host.state.search_model import FOLDER, SearchModel
from saarthi_mcp.host.state.tool_catalog import Similarities, ToolsByServer
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.wire import Json

_LONGEST_TEXT = 1_000
_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
    # That transfer has its own TLS, which knows no "caFile", and two small files do not need it.
    "HF_HUB_DISABLE_XET": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class _Sent(NamedTuple):
    tools: dict[str, Json]
    texts: list[tuple[str, str]]


class Embedder:
    def __init__(self, model: SearchModel, on_change: Callable[[], None]) -> None:
        self.model, self._on_change = model, on_change
        self.is_loaded = False
        self.fault: str | None = None
        self._process = ServerProcess(self)
        self._ended = asyncio.Event()
        self._sent: dict[str, _Sent] = {}
        self._revision = self._indexed_revision = 0
        self._ids = count()
        self._replies: dict[int, asyncio.Future[Json]] = {}
        self._last_line = ""

    @property
    def is_indexing(self) -> bool:
        return self._indexed_revision != self._revision

    async def run(self, paths: Paths) -> None:
        """Until the process fails, or `stop`."""
        try:
            async with self._process.running(self._command(paths.private_folder(FOLDER))):
                await self._ended.wait()
        except OSError as error:
            self.fail(f"{paths.state / FOLDER} cannot be used ({error.strerror}). Check the access to it.")
        except Failure as failure:
            self.fail(failure.message)

    def stop(self) -> None:
        self.is_loaded = False
        self._ended.set()
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result({})

    def fail(self, message: str) -> None:
        if not self._ended.is_set():
            self.fault = message
            self.stop()
            self._on_change()

    def index(self, tools: ToolsByServer) -> None:
        """Sends only the servers that have changed."""
        changed: dict[str, list[tuple[str, str]]] = {server: [] for server in self._sent.keys() - tools.keys()}
        before, self._sent = self._sent, {}
        for server, offered in tools.items():
            known = before.get(server)
            sent = self._sent[server] = known if known and known.tools is offered else _Sent(offered, _texts(offered))
            if sent is not known and sent.texts != (known.texts if known else []):
                changed[server] = sent.texts
        if changed:
            self._revision += 1
            self._send(method="index", params={"revision": self._revision, "servers": changed})

    async def compare(self, query: str) -> Similarities:
        # The process answers for what it was sent before the query, whatever has been sent since.
        sent, request_id = self._sent, next(self._ids)
        reply = self._replies[request_id] = asyncio.get_running_loop().create_future()
        self._send(id=request_id, method="compare", params={"query": query[:_LONGEST_TEXT]})
        try:
            found = await reply
        finally:
            del self._replies[request_id]
        return {server: dict(zip(sent[server].tools, values, strict=True)) for server, values in found.items()}

    def on_message(self, message: Json) -> None:
        if self._ended.is_set():
            return
        match message:
            case {"id": request_id, "result": result}:
                if (reply := self._replies.get(request_id)) and not reply.done():
                    reply.set_result(result)
            case {"method": "loaded"}:
                self.is_loaded = True
                self._on_change()
            case {"method": "indexed", "params": {"revision": revision}}:
                self._indexed_revision = revision
                self._on_change()
            case {"method": "failed", "params": {"message": text}}:
                self.fail(text)

    def on_line(self, source: str, text: str) -> None:
        self._last_line = text

    def on_end(self, fate: str, *, killed: bool) -> None:
        if killed or not self._last_line:
            self.fail(f"The model's process {fate}. A later search starts it again.")
        else:
            self.fail(f"The model's process {fate} ({self._last_line}). Install saarthi-mcp[semantic] again.")

    def _command(self, folder: Path) -> Command:
        source = [self.model.name, str(self.model.ca_file or "")] if self.model.is_from_hub else []
        words = [sys.executable, "-P", "-m", "saarthi_mcp.embedder", str(folder), str(self.model.folder), *source]
        # Not the state folder, which Windows would then not let the user delete.
        return Command(sys.executable, words, folder.anchor, {**os.environ, **_ENVIRONMENT})

    def _send(self, **message: object) -> None:
        self._process.send({"jsonrpc": "2.0", **message})


def _texts(tools: dict[str, Json]) -> list[tuple[str, str]]:
    return [
        (name[:_LONGEST_TEXT], (tool.get("description") or tool.get("title") or "")[:_LONGEST_TEXT])
        for name, tool in tools.items()
    ]
