"""Requests to one connected server, in either protocol generation."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

from saarthi_mcp import __version__
from saarthi_mcp.connections import apps
from saarthi_mcp.connections.calls import CAP_IN_TIMEOUTS, Call, Clock, new_ticket
from saarthi_mcp.connections.context import Context
from saarthi_mcp.connections.failure import Busy, Failure
from saarthi_mcp.connections.link import Channel, Link, SendOptions
from saarthi_mcp.connections.replies import as_text
from saarthi_mcp.connections.sessions import errors
from saarthi_mcp.connections.sessions.askers import Askers
from saarthi_mcp.connections.sessions.progress import Progress
from saarthi_mcp.connections.sessions.roots import RootsUptake, roots_result
from saarthi_mcp.connections.sessions.subscriptions import Subscriptions
from saarthi_mcp.connections.sessions.tasks import Task
from saarthi_mcp.connections.sessions.visits import OpenLinks, required_links
from saarthi_mcp.connections.turns import UNCLEAR_QUESTION
from saarthi_mcp.messages import tasks
from saarthi_mcp.messages.jsonrpc import RpcError, with_progress_token
from saarthi_mcp.messages.peer import read_progress
from saarthi_mcp.messages.spec import (
    CLIENT_CAPABILITIES_META_KEY,
    CLIENT_INFO_META_KEY,
    METHOD_NOT_FOUND,
    MODERN_PROTOCOL_VERSIONS,
    PROTOCOL_VERSION_META_KEY,
)
from saarthi_mcp.wire import Json

CLIENT_INFO = {"name": "saarthi-mcp", "title": "Saarthi MCP", "version": __version__}
ELICITATION = {"form": {}, "url": {}}
# One list of tools serves every caller, so it has to hold the pages for those who draw them.
CAPABILITIES: Json = {"elicitation": ELICITATION, "extensions": apps.CAPABILITY}
_TASKS: Json = {tasks.EXTENSION: {}}
# An error that may mean that the server has forgotten this client.
FORGOTTEN = re.compile(r"session|initiali[sz]", re.IGNORECASE)
_SHORTEST_AGENT_TIMEOUT = 25
_MOST_INPUT_ROUNDS = 20


class Session:
    def __init__(self, link: Link, context: Context) -> None:
        self.link, self.context = link, context
        self.version = ""
        self.answered_a_call = False
        self.roots_changed, self.roots_uptake = asyncio.Event(), RootsUptake()
        # Set when there is a reason to check that the server can still take calls.
        self.doubted = asyncio.Event()
        self.on_notification: Callable[[str], None] = lambda _: None
        self.channel = link.channel or _over_streams(link)
        self._in_flight: dict[Call, tuple[Clock, asyncio.Event]] = {}
        self._open_links, self.askers = OpenLinks(), Askers()
        self._tasks: dict[str, Task] = {}
        self._lasting_progress: dict[str, Progress] = {}
        self.subscriptions = Subscriptions(self)
        roots = {"roots": {}} if context.offers_roots else {}
        capabilities = {**CAPABILITIES, "extensions": apps.CAPABILITY | _TASKS, **roots}
        self._modern_meta: Json = {CLIENT_INFO_META_KEY: CLIENT_INFO, CLIENT_CAPABILITIES_META_KEY: capabilities}

    @property
    def modern(self) -> bool:
        return self.version in MODERN_PROTOCOL_VERSIONS

    @property
    def waits_for_a_person(self) -> bool:
        return any(clock.waits_for_a_person for clock, _ in self._in_flight.values())

    async def run(self, *, task_status: Any) -> None:
        await self.channel.run(self._on_request, self._on_notification, task_status=task_status)
        self.link.end(Failure("connection", "The server closed the connection.", transient=True))

    async def request(self, method: str, params: Json, call: Call, headers: Mapping[str, str] | None = None) -> Json:
        """Bounded by the call's clock. Cancelling it, or running out of time, is passed on to the server."""
        if self.link.ended.done():
            raise Failure("connection", self.link.ended.result().message, never_ran=True)
        timeout, earlier_stray = asyncio.timeout(None), self.channel.stray_error
        started = time.monotonic()
        clock, finished = self._in_flight[call] = Clock(timeout, call.seconds), asyncio.Event()
        progress, params = Progress(call, clock), self._with_meta(params, call)
        options: SendOptions = {"headers": dict(headers or {})}
        if call.ticket is not None:
            options["ticket"] = call.ticket
        # A task goes on reporting after its request has been answered, when a channel would forget the token.
        if token := f"task-{new_ticket()}" if "task" in params else "":
            self._lasting_progress[token], params = progress, with_progress_token(params, token)
        else:
            options["on_progress"] = progress.report
        try:
            async with timeout:
                clock.restart()
                result = await self._until_complete(method, params, options, call, clock)
                if method == "tools/call" and (state := tasks.task_in(result)):
                    result = await self._follow(state, call, clock, progress)
                async with progress.reporting:
                    return self._complete(result)
        except Failure as failure:
            self._open_links.note(required_links(failure.data), call)
            raise
        except TimeoutError:
            self.askers.note_abandoned(call)
            if call.is_callers:
                self.doubted.set()
            stray = self.channel.stray_error
            said = errors.said(stray, self.context.log) if stray and stray is not earlier_stray else None
            raise errors.timed_out(call, clock, said) from None
        except asyncio.CancelledError:
            self.askers.note_abandoned(call)
            # An agent may give up on a hung server before Saarthi does. A quick cancel says nothing about the server.
            if call.is_callers and time.monotonic() - started > _SHORTEST_AGENT_TIMEOUT:
                self.doubted.set()
            raise
        finally:
            clock.stop()
            finished.set()
            del self._in_flight[call]
            self._lasting_progress.pop(token, None)

    async def send(self, method: str, params: Json, options: SendOptions | None = None, version: str = "") -> Json:
        """One round trip, unbounded."""
        version = version or self.version
        if version in MODERN_PROTOCOL_VERSIONS:
            meta = {PROTOCOL_VERSION_META_KEY: version, **self._modern_meta, **params.get("_meta", {})}
            params = {**params, "_meta": meta}
        try:
            return await self.channel.request(method, params, options or {}, version)
        except RpcError as error:
            failure = errors.explain(error, self.link, self.context.log)
            if failure.code is not None and FORGOTTEN.search(error.message):
                self.doubted.set()
            self._note_unanswered(failure)
            raise failure from error
        except Failure as failure:
            self._note_unanswered(failure)
            raise

    async def notify(self, method: str) -> None:
        await self.channel.notify(method, self.version)

    async def announce_roots(self) -> None:
        while self.context.offers_roots and not self.modern and await self.roots_changed.wait():
            self.roots_changed.clear()
            await self.notify("notifications/roots/list_changed")

    async def calls_finished(self) -> None:
        await _all_set([finished for _, finished in self._in_flight.values()])

    def _note_unanswered(self, failure: Failure) -> None:
        if traffic := self.context.log.traffic:
            traffic.note_failure(failure.message)

    def _with_meta(self, params: Json, call: Call) -> Json:
        meta = call.relayed.meta
        if self.modern and call.is_callers and not call.relayed.draws_apps:
            capabilities = self._modern_meta[CLIENT_CAPABILITIES_META_KEY] | {"extensions": _TASKS}
            meta = meta | {CLIENT_CAPABILITIES_META_KEY: capabilities}
        return {**params, "_meta": meta}

    async def _until_complete(self, method: str, params: Json, options: SendOptions, call: Call, clock: Clock) -> Json:
        """Since 2026-07-28 a server asks for input by answering early, and expects the request again."""
        supplied: Json = {}
        for round_number in range(_MOST_INPUT_ROUNDS):
            send = partial(self.send, method, params | supplied, options)
            result = await (_in_turn(send, call, clock) if round_number else send())
            if result.get("resultType") != "input_required":
                return result
            supplied = {"requestState": result["requestState"]} if "requestState" in result else {}
            if not isinstance(wanted := result.get("inputRequests"), dict) or not wanted:
                await asyncio.sleep(0.05 * round_number)
                continue
            with clock.paused():
                supplied["inputResponses"] = {key: await self._supply(each, call) for key, each in wanted.items()}
        message = f"The server asked for input more than {_MOST_INPUT_ROUNDS} times in one call. See its log."
        raise Failure("request", message, kind="serverError")

    async def _follow(self, state: Json, call: Call, clock: Clock, progress: Progress) -> Json:
        task = self._tasks[state["taskId"]] = Task(self, state, call, clock, progress)
        # Its questions name it, and it may take hours, so other calls need not wait for it.
        self.askers.turns.release(call.ticket)
        if call.relayed.on_task:
            call.relayed.on_task()
        try:
            return await task.result(partial(self._supply, call=call))
        finally:
            self._tasks.pop(task.id, None)

    def _complete(self, result: Json) -> Json:
        # A task without an id, or for anything but a tool's call, cannot be followed.
        is_task = "task" in result and result.keys() <= {"task", "_meta", "resultType"}
        kind = "task" if is_task else result.get("resultType")
        if kind is None or kind == "complete":
            return result
        message = (
            f"The server answered with a result of the kind {self.context.log.clean(as_text([kind])[1:-1], 100)}, "
            "which Saarthi does not support. The request may have run, or still be running. It sent: "
            f"{self.context.log.clean(as_text(result), errors.LONGEST)}"
        )
        raise Failure("request", message, kind="serverError")

    async def _supply(self, request: Any, call: Call | None) -> Json:
        match request:
            case {"method": "roots/list"}:
                return roots_result(self.context.roots())
            case {"method": "elicitation/create", "params": dict() as params}:
                self._open_links.note([params], call)
                answer = await (call.elicit if call and call.elicit else self.context.elicit)(params)
                return _with_defaults(answer, params)
        message = "The server asks for something other than a form, a link or the roots, which Saarthi does not offer."
        raise Failure("request", message, kind="serverError")

    async def _on_request(self, method: str, params: Json) -> Json:
        if method == "ping":
            return {}
        if method == "roots/list":
            self.roots_uptake.note_asked()
            return await self._supply({"method": method}, None)
        if method != "elicitation/create":
            raise RpcError(METHOD_NOT_FOUND, "Method not found")
        # Before 2026-07-28 a question does not say which call it belongs to, so it stops all their clocks.
        if (suspects := self._suspects(params)) is None:
            self.context.log.write("saarthi", UNCLEAR_QUESTION)
            return {"action": "cancel"}
        calls = {call: self._in_flight[call] for call in suspects}
        request = {"method": method, "params": params}
        with ExitStack() as paused:
            for clock, _finished in calls.values():
                paused.enter_context(clock.paused())
            answer = asyncio.create_task(self._answer_in_turn(request, next(reversed(calls), None)))
            moot = asyncio.create_task(_all_set([finished for _, finished in calls.values()])) if calls else answer
            try:
                await asyncio.wait([answer, moot], return_when=asyncio.FIRST_COMPLETED)
                return answer.result() if answer.done() else {"action": "cancel"}
            finally:
                answer.cancel()
                moot.cancel()

    def _suspects(self, question: Json) -> list[Call] | None:
        if task := self._tasks.get(tasks.related_task(question) or ""):
            return [task.call]
        running = [call for call in self._in_flight if call.elicit]
        followed = {each.call for each in self._tasks.values()}
        return self.askers.suspects([call for call in running if call not in followed] or running)

    async def _answer_in_turn(self, request: Json, call: Call | None) -> Json:
        async with self.askers.asking(call):
            return await self._supply(request, call)

    async def _on_notification(self, method: str, params: Json) -> None:
        if method == "notifications/message" and params:
            self.context.log.write(str(params.get("level"))[:20], str(params.get("data")))
        if method == "notifications/progress":
            progress, said = self._lasting_progress.get(str(params.get("progressToken"))), read_progress(params)
            if progress and said:
                await progress.report(*said)
            return
        if method in tasks.STATUS_NOTIFICATIONS and (task := self._tasks.get(str(params.get("taskId")))):
            task.look_now()
        if not self.subscriptions.hear(method, params):
            self.on_notification(method)
        if method == "notifications/elicitation/complete" and params:
            await self._open_links.report_done(str(params.get("elicitationId")))


def _over_streams(link: Link) -> Channel:
    from saarthi_mcp.connections.sdk.channel import SdkChannel

    return SdkChannel(link)


async def _in_turn(send: Callable[[], Awaitable[Json]], call: Call, clock: Clock) -> Json:
    """A call that has begun waits here, as its caller would send it again from the start."""
    while True:
        try:
            return await send()
        except Busy as busy:
            try:
                with clock.paused():
                    await busy.wait(CAP_IN_TIMEOUTS * call.seconds)
            except BaseException:
                busy.leave_line()
                raise


async def _all_set(events: list[asyncio.Event]) -> None:
    for event in events:
        await event.wait()


def _with_defaults(answer: Json, request: Json) -> Json:
    """A form that showed the defaults marks its answer as complete: what that lacks, the user has cleared."""
    answer = dict(answer)
    if answer.pop("complete", False):
        return answer
    match answer, request:
        case {"action": "accept"}, {"requestedSchema": {"properties": dict() as fields}}:
            defaults = {
                name: each["default"] for name, each in fields.items() if isinstance(each, dict) and "default" in each
            }
            return {**answer, "content": defaults | (answer.get("content") or {})}
    return answer
