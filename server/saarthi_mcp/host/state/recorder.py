"""Writes the call history, masked, and in batches so that a call never waits for the disk."""

import asyncio

from saarthi_mcp import wire
from saarthi_mcp.host.views import PastCall
from saarthi_mcp.limits import HISTORY_ARGUMENT_CHARACTERS
from saarthi_mcp.masking import Masker
from saarthi_mcp.storage.history import History
from saarthi_mcp.storage.paths import Paths

_BATCH_SECONDS = 0.05


class Recorder:
    def __init__(self, paths: Paths, masker: Masker) -> None:
        self._history, self._masker = History(paths), masker
        self._unwritten: list[PastCall] = []

    def record(self, call: PastCall) -> None:
        if not self._unwritten:
            asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._write)
        self._unwritten.append(call)

    def calls(self, server: str | None = None, limit: int | None = None) -> list[PastCall]:
        self._write()
        calls = [call for call in self._history.newest_first() if server in (None, call["server"])][:limit]
        # Again, for secrets that have become known since.
        for call in calls:
            call["arguments"] = self._masker.value(call["arguments"])
        return calls

    def clear(self) -> None:
        self._unwritten.clear()
        self._history.clear()

    def close(self) -> None:
        self._write()
        self._history.close()

    def _write(self) -> None:
        calls, self._unwritten = self._unwritten, []
        if calls:
            self._history.add([self._as_text(call) for call in calls])

    def _as_text(self, call: PastCall) -> str:
        arguments = self._masker.value(call["arguments"])
        text = wire.encode({**call, "arguments": arguments})
        if len(text) > HISTORY_ARGUMENT_CHARACTERS:
            start = wire.encode(arguments)[: HISTORY_ARGUMENT_CHARACTERS // 2].decode()
            names = {"server": call["server"][:200], "tool": call["tool"][:200]}
            text = wire.encode({**call, **names, "arguments": {"start": start}, "argumentsCut": True})
        return text.decode()
