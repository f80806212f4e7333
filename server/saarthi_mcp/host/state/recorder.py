"""Writes the call history, masked, and in batches so that a call never waits for the disk."""

import asyncio

from saarthi_mcp import wire
from saarthi_mcp.host.state.kept_arguments import differences, few, masks_in, shortened
from saarthi_mcp.host.views import PastCall
from saarthi_mcp.masking import Masker
from saarthi_mcp.storage.history import History
from saarthi_mcp.storage.paths import Paths

_BATCH_SECONDS = 0.05
_LONGEST_NAME = 200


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
        return [self._as_shown(call) for call in calls]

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
        # Masked first, as half of a secret might escape masking.
        masked = self._masker.value(call["arguments"])
        kept = shortened(masked)
        names = {"server": call["server"][:_LONGEST_NAME], "tool": call["tool"][:_LONGEST_NAME]}
        inexact = differences(call["arguments"], kept)
        return wire.encode(
            {**call, **names, "arguments": kept, "argumentsCut": kept != masked, "inexact": inexact}
        ).decode()

    def _as_shown(self, call: PastCall) -> PastCall:
        stored, inexact = call["arguments"], call.pop("inexact", None)
        if inexact is None:
            # An earlier release kept of long arguments only the start of their JSON.
            inexact = [[]] if call["argumentsCut"] else list(masks_in(stored, []))
        # Again, for secrets that have become known since.
        call["arguments"] = self._masker.value(stored)
        if inexact := few(inexact + differences(stored, call["arguments"])):
            call["inexact"] = inexact
        return call
