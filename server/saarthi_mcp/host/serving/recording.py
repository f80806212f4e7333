"""One call's record, from before it is sent until it has ended."""

import secrets
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.views import PastCall, with_optional
from saarthi_mcp.storage.history import Row
from saarthi_mcp.wire import Json


class Recording:
    def __init__(self, host: Host, server: str, name: str, arguments: Json, caller: Caller) -> None:
        self._host = host
        self._row: Row | None = None
        self.record: PastCall = {
            "id": secrets.token_hex(8),
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "origin": caller.origin,
            "server": server,
            "tool": name,
            "arguments": arguments,
            "defaulted": [],
            "argumentsCut": False,
            "decision": "none",
            "outcome": "cancelled",
            "duration": 0,
        }
        project = str(host.workspace.folders[0]) if host.workspace.folders else None
        with_optional(self.record, agent=caller.agent or None, client=caller.name, project=project)

    async def whole(self, call: Callable[[], Awaitable[Json]]) -> Json:
        """Records how the call ends, whichever way."""
        try:
            result = await call()
            self.record["outcome"] = "toolError" if result.get("isError") else "ok"
            return result
        except SaarthiError as error:
            self.record["outcome"] = error.kind
            raise
        finally:
            self._host.recorder.record(self.record, self._row)

    async def sent(self, send: Callable[[], Awaitable[Json]]) -> Json:
        """Records the call first, so that no crash can hide it."""
        self._row = self._host.recorder.note_sending(self.record, self._row)
        started = time.perf_counter()
        try:
            return await send()
        finally:
            self.record["duration"] = round(time.perf_counter() - started, 6)
