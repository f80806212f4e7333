"""Writes the call history and the audit file, masked. A call is on the disk before it is sent."""

import asyncio
import logging
from collections.abc import Callable

from saarthi_mcp import wire
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state import audit
from saarthi_mcp.host.state.kept_arguments import differences, few, masks_in, shortened
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.host.views import PastCall
from saarthi_mcp.masking import Masker
from saarthi_mcp.storage.history import History, Row
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.wire import Json

_BATCH_SECONDS = 0.05
_LONGEST_NAME = 200
_LONGEST_ADDRESS = 2_000


class Recorder:
    def __init__(self, paths: Paths, masker: Masker, current: Callable[[], Resolution] | None = None) -> None:
        self._paths, self._history, self._masker, self._current = paths, History(paths), masker, current
        # How a call ended is written in batches, so that its answer does not wait for the history.
        self._unwritten: list[str] = []
        self._begun: list[Row | None] = []
        self._batch: asyncio.TimerHandle | None = None

    def note_sending(self, call: PastCall, earlier: Row | None) -> Row | None:
        """Raises if the audit file does not take it. `earlier` is the row of an attempt that never ran."""
        kept = self._kept(call) | {"outcome": "sent"}
        self._audit(kept)
        return earlier or self._history.begin(wire.encode(kept).decode())

    def record(self, call: PastCall, row: Row | None = None) -> None:
        """`row` is the one that `note_sending` gave."""
        kept = self._kept(call)
        try:
            self._audit(kept)
        except SaarthiError as error:
            logging.getLogger(__name__).warning(error.message)
        self._batch = self._batch or asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._write_batch)
        self._unwritten.append(wire.encode(kept).decode())
        self._begun.append(row)

    def calls(
        self, server: str | None = None, limit: int | None = None, agent: str | None = None, outcome: str | None = None
    ) -> list[PastCall]:
        def is_wanted(call: PastCall) -> bool:
            callers = [each.lower() for each in (call.get("agent"), call.get("client")) if each] or [call["origin"]]
            outcomes = (call["outcome"], call["decision"], "failed" if call["outcome"] != "ok" else "ok")
            return (
                server in (None, call["server"])
                and (agent is None or agent.lower() in callers)
                and outcome in (None, *outcomes)
            )

        self._write()
        return [self._as_shown(call) for call in list(filter(is_wanted, self._history.newest_first()))[:limit]]

    def clear(self) -> None:
        self._unwritten, self._begun = [], []
        self._history.clear()

    def close(self) -> None:
        self._write()
        self._history.close()

    def _audit(self, kept: Json) -> None:
        if self._current and self._current().audit_file:
            audit.append(self._paths, self._current(), kept)

    def _write_batch(self) -> None:
        self._batch = None
        self._write()

    def _write(self) -> None:
        calls, begun, self._unwritten, self._begun = self._unwritten, self._begun, [], []
        if calls:
            self._history.add(calls, begun)

    def _kept(self, call: PastCall) -> Json:
        # Masked first, as half of a secret might escape masking.
        masked = self._masker.value(call["arguments"])
        kept = shortened(masked)
        tool = self._masker.text(call["tool"])[:_LONGEST_ADDRESS] if "kind" in call else call["tool"][:_LONGEST_NAME]
        names = {"server": call["server"][:_LONGEST_NAME], "tool": tool}
        inexact = differences(call["arguments"], kept)
        return {**call, **names, "arguments": kept, "argumentsCut": kept != masked, "inexact": inexact}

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
