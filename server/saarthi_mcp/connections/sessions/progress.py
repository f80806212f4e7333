"""One call's progress, from the server's notifications and from its task's status."""

import asyncio

from saarthi_mcp.connections.calls import Call, Clock

# Progress has to rise, though a status counts nothing.
_STATUS_STEP = 1e-6


class Progress:
    def __init__(self, call: Call, clock: Clock) -> None:
        self._call, self._clock = call, clock
        # Keeps the reports in their order, and ahead of the result.
        self.reporting = asyncio.Lock()
        self._done, self._total, self._message = 0.0, None, None
        self._has_status = False

    async def report(self, done: float, total: float | None, message: str | None) -> None:
        self._clock.restart()
        if self._has_status:
            done = max(done, self._done + _STATUS_STEP)
        self._done, self._total, self._message = done, total, message
        async with self.reporting:
            if self._call.on_progress and self._clock.running:
                await self._call.on_progress(done, total, message)

    async def report_status(self, message: str | None) -> None:
        """None repeats the last report."""
        self._has_status = True
        await self.report(self._done, self._total, message or self._message)
