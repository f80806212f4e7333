"""Follows a call that the server has made a task of, in either design, until it has a result."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import anyio

from saarthi_mcp.connections.calls import Call, Clock
from saarthi_mcp.connections.failure import Failure, SignInNeeded
from saarthi_mcp.connections.sessions import errors
from saarthi_mcp.connections.sessions.progress import Progress
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.messages.spec import INVALID_PARAMS
from saarthi_mcp.messages.tasks import ENDS
from saarthi_mcp.wire import Json

if TYPE_CHECKING:
    from saarthi_mcp.connections.sessions.session import Session

_SHORTEST_PAUSE, _USUAL_PAUSE, _LONGEST_PAUSE = 0.05, 1, 300
_CANCEL_SECONDS = 2
# Agents give up on a call that reports nothing.
_REPEAT_SECONDS = 5
_WORDS = {"working": "Working", "input_required": "Waiting for an answer"}


class Task:
    def __init__(self, session: "Session", state: Json, call: Call, clock: Clock, progress: Progress) -> None:
        self.id: str = state["taskId"]
        self.call = call
        self._session, self._state, self._clock, self._progress = session, state, clock, progress
        self._has_news = asyncio.Event()
        self._reported, self._reported_at = "", 0.0
        # By their keys. Each poll repeats a question until the server has taken its answer.
        self._answering: dict[str, asyncio.Task[Any]] = {}
        self._fetching: asyncio.Task[Json] | None = None

    def look_now(self) -> None:
        self._has_news.set()

    async def result(self, supply: Callable[[Any], Awaitable[Json]]) -> Json:
        """Whatever stops the wait also cancels the task."""
        self._clock.lift_cap()
        try:
            return await (self._by_extension(supply) if self._session.modern else self._by_core())
        except BaseException:
            self._stop_jobs()
            await self._cancel()
            raise
        finally:
            self._stop_jobs()

    async def _by_extension(self, supply: Callable[[Any], Awaitable[Json]]) -> Json:
        async def answer(key: str, request: Any) -> None:
            await self._ask("tasks/update", inputResponses={key: await supply(request)})

        # The first reply has only the status, whatever that is.
        await self._report_status()
        self._state = await self._ask("tasks/get")
        while self._state.get("status") not in ENDS:
            wanted = self._state.get("inputRequests")
            wanted = wanted if isinstance(wanted, dict) else {}
            for key in wanted.keys() - self._answering.keys():
                self._answering[key] = self._begin(answer(key, wanted[key]))
            for key, job in self._answering.items():
                if job.done() and not job.cancelled():
                    job.result()
                elif key not in wanted:
                    job.cancel()
            await self._poll()
        match self._state:
            case {"status": "completed", "result": dict() as result}:
                return result
            case {"error": {"code": int(), "message": str()} as error}:
                raise errors.explain(RpcError.of(error), self._session.link, self._session.context.log)
        raise self._ended_without_result()

    async def _by_core(self) -> Json:
        while self._state.get("status") not in ENDS:
            if self._fetching and self._fetching.done():
                return self._fetching.result()
            # The server's questions come only while the result is being asked for.
            if self._state.get("status") == "input_required" and not self._fetching:
                self._fetching = self._begin(self._ask("tasks/result"))
            await self._poll()
        try:
            return await (self._fetching or self._ask("tasks/result"))
        except Failure as failure:
            # Some servers keep nothing of such a task but its status.
            if self._state["status"] != "completed" and failure.code is not None:
                ended = self._ended_without_result(failure.message)
                if self._state["status"] == "failed":
                    ended.code, ended.data = failure.code, failure.data
                raise ended from None
            raise

    async def _poll(self) -> None:
        await self._report_status()
        with self._clock.paused(), suppress(TimeoutError):
            await asyncio.wait_for(self._has_news.wait(), self._pause)
        self._has_news.clear()
        # A server may forget a task once it has given its result.
        if not (self._fetching and self._fetching.done()):
            self._state = await self._ask("tasks/get")
            # A server that announces its status at every look must not set off a race.
            if self._has_news.is_set():
                await asyncio.sleep(_SHORTEST_PAUSE)

    @property
    def _pause(self) -> float:
        wanted = self._state.get("pollIntervalMs", self._state.get("pollInterval"))
        if not isinstance(wanted, int | float) or not 0 <= wanted < math.inf:
            return _USUAL_PAUSE
        return max(_SHORTEST_PAUSE, min(wanted, 1000 * _LONGEST_PAUSE) / 1000)

    async def _report_status(self) -> None:
        status, said = self._state.get("status"), self._state.get("statusMessage")
        message = said if isinstance(said, str) and said else _WORDS.get(str(status), str(status))
        if (is_new := message != self._reported) or time.monotonic() - self._reported_at > _REPEAT_SECONDS:
            self._reported, self._reported_at = message, time.monotonic()
            await self._progress.report_status(message if is_new else None)

    async def _ask(self, method: str, **params: Any) -> Json:
        """A passing fault must not cost the work of hours, so it tries again until the call's clock runs out."""
        while True:
            try:
                return await self._send(method, **params)
            except SignInNeeded:
                raise
            except Failure as failure:
                if not failure.transient or self._session.link.ended.done():
                    raise self._lost(method, failure) from None
                await asyncio.sleep(max(_USUAL_PAUSE, failure.retry_after))

    async def _send(self, method: str, **params: Any) -> Json:
        return await self._session.send(
            method, {"taskId": self.id, **params}, {"cancel_on_abandon": method == "tasks/result"}
        )

    def _lost(self, method: str, failure: Failure) -> Failure:
        """A new one, without `never_ran`: the call has run, and must not be sent again."""
        if method == "tasks/result" and failure.code is not None:
            return failure
        if failure.code == INVALID_PARAMS and method == "tasks/get":
            opening = "The server no longer knows its task, which may have expired"
        else:
            opening = "Its task had begun, and could not be followed to its end"
        return Failure("request", f"{opening}. {failure.message}", kind=failure.kind)

    def _ended_without_result(self, otherwise: str = "It gave no reason. See its log.") -> Failure:
        how = {"failed": "failed", "cancelled": "was cancelled"}.get(self._state["status"], "ended without a result")
        said = self._state.get("statusMessage")
        cause = self._session.context.log.clean(said, errors.LONGEST) if isinstance(said, str) and said else otherwise
        return Failure("request", f"The server's task {how}. {cause}", kind="serverError")

    def _begin(self, work: Any) -> asyncio.Task[Any]:
        job = asyncio.create_task(work)
        job.add_done_callback(lambda _: job.cancelled() or (job.exception(), self.look_now()))
        return job

    def _stop_jobs(self) -> None:
        for job in filter(None, [*self._answering.values(), self._fetching]):
            job.cancel()

    async def _cancel(self) -> None:
        """Awaited, because a command's process ends right after."""
        if self._state.get("status") not in ENDS and not self._session.link.ended.done():
            with anyio.move_on_after(_CANCEL_SECONDS, shield=True), suppress(Failure):
                await self._send("tasks/cancel")
