"""One shared server, from its first user until it has outlived its last."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from saarthi_mcp.broker.relay import Relay
from saarthi_mcp.broker.user import User
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.local.process import Command, ServerProcess
from saarthi_mcp.connections.sessions.roots import APPLYING_SECONDS
from saarthi_mcp.storage.running import RunningServer
from saarthi_mcp.wire import Json

_LINES_KEPT = 100
_PROMPT_SECONDS = 1


class SharedServer:
    def __init__(self, first: User, request: Json, on_change: Callable[[], None]) -> None:
        self.id = secrets.token_hex(8)
        self.key, self.name, self._kind = request["attach"], request["name"], request["kind"]
        self.handshake: list[object] | None = None
        self.ending = asyncio.Event()
        # Set once the first user has made the handshake, or never will.
        self.settled = asyncio.Event()
        self._command, self._on_change = Command(*request["command"]), on_change
        self._users = [first]
        self._claims = {request["claimant"]: request["claim"]}
        self._process = ServerProcess(self)
        self._relay = Relay(self._process.send, self._users, request["roots"])
        self._relay.on_roots_given = self._hold_calls_for_roots
        self._lines: deque[Json] = deque(maxlen=_LINES_KEPT)
        self._linger, self._started_at = 0.0, time.time()
        self._stop_timer: asyncio.TimerHandle | None = None
        self._stops_at: float | None = None
        self.gone = asyncio.create_task(self._run(first))

    def describe(self) -> RunningServer:
        return {
            "name": self.name,
            "pid": self._process.pid,
            "kind": self._kind,
            "folder": self._command.cwd,
            "shared": {
                "id": self.id,
                "key": self.key,
                "users": [{"pid": each.pid, "label": each.label} for each in self._users],
                "claims": list(self._claims.values()),
                "startedAt": self._started_at,
                "stopsAt": self._stops_at,
            },
        }

    def add(self, user: User, request: Json) -> None:
        self._users.append(user)
        self._claims[request["claimant"]] = request["claim"]
        if self._stop_timer:
            self._stop_timer.cancel()
        self._stops_at = None
        for line in self._lines:
            user.send(line)
        self._greet(user)

    def remove(self, user: User) -> None:
        if self.ending.is_set():
            return
        self._users.remove(user)
        self._relay.forget(user)
        self._apply_concurrency()
        if self.handshake is None or not (self._users or self._linger):
            self.end()
        elif not self._users:
            self._stops_at = time.time() + self._linger
            self._stop_timer = asyncio.get_running_loop().call_later(self._linger, self.end)
        self._announce_users()

    def hear(self, user: User, message: Json) -> None:
        if self.ending.is_set():
            return
        match message:
            case {"mcp": sent}:
                self._relay.from_user(user, sent, message.get("ticket"))
            case {"leaveLine": ticket}:
                self._relay.turns.leave_line((user, ticket))
            case {"concurrency": concurrency, "linger": linger}:
                # A user that only lists must not shorten what an earlier one asked for.
                user.concurrency, self._linger = concurrency, self._linger if linger is None else linger
                self._apply_concurrency()
            case {"handshake": handshake, "oneUserAtATime": one_at_a_time}:
                self.handshake, self._relay.turns.one_owner = handshake, one_at_a_time
                self.settled.set()
            # Its silence may only mean that it is busy with another user's call.
            case {"broken": True} if self._relay.callers <= {user}:
                self.end({"ended": "stopped answering", "killed": False})

    def end(self, last_message: Json | None = None) -> None:
        if not self.ending.is_set():
            self.ending.set()
            self.settled.set()
            if last_message:
                for user in self._users:
                    user.send(last_message)
            self._users.clear()

    def on_message(self, message: Json) -> None:
        if not self.ending.is_set():
            self._relay.from_server(message)

    def on_line(self, source: str, text: str) -> None:
        self._lines.append(line := {"line": text, "source": source})
        for user in self._users:
            user.send_if_reading(line)

    def on_end(self, fate: str, *, killed: bool) -> None:
        self.end({"ended": fate, "killed": killed})

    async def _run(self, first: User) -> None:
        try:
            async with self._process.running(self._command):
                self._greet(first)
                while not self.settled.is_set():
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self.settled.wait(), _PROMPT_SECONDS)
                    if not self.settled.is_set():
                        self._process.flush_stderr()
                await self.ending.wait()
        except Failure as failure:
            self.end({"notStarted": failure.message})
        finally:
            self.end({"ended": "could not be kept running", "killed": False})

    def _greet(self, user: User) -> None:
        self._announce_users()
        user.send({"attached": self._process.pid, "handshake": self.handshake})

    def _announce_users(self) -> None:
        self._on_change()
        for user in self._users:
            user.send_if_reading({"others": [each.label for each in self._users if each.pid != user.pid]})

    def _apply_concurrency(self) -> None:
        self._relay.turns.limit = min(filter(None, (each.concurrency for each in self._users)), default=None)
        self._relay.turns.let_in()

    def _hold_calls_for_roots(self) -> None:
        self._relay.on_roots_given = lambda: None
        self._relay.turns.hold(APPLYING_SECONDS)
