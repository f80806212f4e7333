"""Passes messages between one server and its users, each to the one that it is for."""

import asyncio
import time
from collections.abc import Callable, Sequence
from itertools import count

from saarthi_mcp.broker.request import Request
from saarthi_mcp.broker.tasks import OpenTasks, cancelling
from saarthi_mcp.broker.user import User
from saarthi_mcp.connections.turns import DOUBT_SECONDS, UNCLEAR_QUESTION, CallTurns
from saarthi_mcp.messages import jsonrpc
from saarthi_mcp.messages.jsonrpc import RequestId, RpcError, id_key
from saarthi_mcp.messages.spec import METHOD_NOT_FOUND, SUBSCRIPTION_ID_META_KEY
from saarthi_mcp.messages.tasks import related_task, task_in
from saarthi_mcp.wire import Json

# A call whose question was cancelled gets this long to end with an answer, which leaves no doubt.
_LAST_WORD_SECONDS = 1
_CANCELLED = {"action": "cancel"}


class Relay:
    def __init__(self, to_server: Callable[[Json], None], users: Sequence[User], roots: Json) -> None:
        self.turns = CallTurns()
        self.on_roots_given: Callable[[], None] = lambda: None
        self._to_server, self._users, self._roots = to_server, users, roots
        self._numbers = count(1)
        self._open: dict[RequestId | None, Request] = {}
        self._number_of: dict[tuple[User, RequestId | None], int] = {}
        self._abandoned: dict[RequestId | None, tuple[Request, float]] = {}
        self._questions: dict[RequestId, User] = {}
        self._tasks = OpenTasks()
        # The first two are enough to tell whether there has been only one.
        self._callers_ever: set[User] = set()

    @property
    def callers(self) -> set[User]:
        return {each.user for each in self._open.values() if each.ticket}

    def from_user(self, user: User, message: Json, ticket: int | None) -> None:
        method = message.get("method")
        if method is None:
            if self._questions.get(message["id"]) is user:
                del self._questions[message["id"]]
                self.turns.note_answer(message["id"], lambda: self._to_server(message))
        elif "id" in message:
            self._pass_request(user, message, None if ticket is None else (user, ticket))
        elif method != "notifications/cancelled":
            self._to_server(message)
        elif number := self._number_of.get((user, message["params"]["requestId"])):
            self._abandon(number, was_asking=user in self._questions.values())

    def from_server(self, message: Json) -> None:
        if "method" not in message:
            self._pass_reply(message)
        elif jsonrpc.is_id(message.get("id")):
            self._pass_question(message)
        else:
            self._pass_notification(message, message.get("params") or {})

    def forget(self, user: User) -> None:
        questions = [each for each, asked in self._questions.items() if asked is user]
        for question in questions:
            del self._questions[question]
            self.turns.drop_question(question)
            self._to_server(jsonrpc.reply(question, _CANCELLED))
        self.turns.forget(user)
        for params in self._tasks.forget(user):
            self._cancel_task(params)
        for number in [number for (owner, _), number in self._number_of.items() if owner is user]:
            self._abandon(number, was_asking=bool(questions))

    def _pass_request(self, user: User, message: Json, ticket: tuple[User, int] | None) -> None:
        if ticket and not self.turns.admit(ticket, user, lambda: user.send({"turn": ticket[1]})):
            user.send({"busy": message["id"], "ticket": ticket[1]})
            return
        if ticket and len(self._callers_ever) < 2:
            self._callers_ever.add(user)
        params = message.get("params", {})
        number, token = next(self._numbers), jsonrpc.progress_token(params)
        about = message["method"], params.get("_meta", {}), params.get("taskId")
        self._open[number] = Request(user, message["id"], token, ticket, *about)
        # The handshake must not be cancelled.
        if message["method"] not in ("initialize", "server/discover"):
            self._number_of[user, message["id"]] = number
        if token is not None:
            message["params"]["_meta"]["progressToken"] = number
        self._to_server({**message, "id": number})

    def _abandon(self, number: int, *, was_asking: bool) -> None:
        request = self._open.pop(number)
        del self._number_of[request.user, request.own_id]

        def cancel() -> None:
            if not request.ticket or number in self._abandoned:
                self._to_server(jsonrpc.notification("notifications/cancelled", {"requestId": number}))
                self.turns.abandon(request.ticket)

        if request.ticket:
            self._drop_old_doubts()
            self._abandoned[number] = request, time.monotonic() + DOUBT_SECONDS
        if request.ticket and was_asking:
            asyncio.get_running_loop().call_later(_LAST_WORD_SECONDS, cancel)
        else:
            cancel()

    def _pass_reply(self, message: Json) -> None:
        number = id_key(message.get("id"))
        if request := self._open.pop(number, None):
            self._number_of.pop((request.user, request.own_id), None)
            self._tasks.note_reply(request, number, message.get("result"))
            request.user.send({"mcp": {**message, "id": request.own_id}})
        elif number in self._abandoned:
            request, _ = self._abandoned.pop(number)
            if task := task_in(message.get("result")):
                self._cancel_task(cancelling(request, task["taskId"]))
        elif number is None:
            self._broadcast(message)
        if request and request.ticket:
            self.turns.release(request.ticket)

    def _cancel_task(self, params: Json) -> None:
        self._to_server({**jsonrpc.notification("tasks/cancel", params), "id": next(self._numbers)})

    def _pass_question(self, message: Json) -> None:
        question, method = message["id"], message["method"]
        if method == "ping":
            self._to_server(jsonrpc.reply(question, {}))
        elif method == "roots/list":
            self._to_server(jsonrpc.reply(question, self._roots))
            self.on_roots_given()
        elif method != "elicitation/create":
            self._to_server(RpcError(METHOD_NOT_FOUND, "Method not found").reply_to(question))
        elif user := self._tasks.owner(related_task(message.get("params"))):
            self._questions[question] = user
            user.send({"mcp": message, "inCall": False})
        elif user := self._one_who_caused_it():
            self._questions[question] = user
            self.turns.note_question(question, user)
            user.send({"mcp": message, "inCall": bool(self.callers or self._abandoned)})
        else:
            self._to_server(jsonrpc.reply(question, _CANCELLED))
            for each in self._users:
                each.send_if_reading({"line": UNCLEAR_QUESTION, "source": "saarthi"})

    def _one_who_caused_it(self) -> User | None:
        """Before 2026-07-28 a question does not name its call."""
        self._drop_old_doubts()
        at_work = self.turns.at_work(each.user for each in self._open.values() if each.ticket)
        suspects = at_work | {request.user for request, _ in self._abandoned.values()}
        match list(suspects or self.callers or self._callers_ever or self._users):
            case [User() as user] if user in self._users:
                return user
        return None

    def _drop_old_doubts(self) -> None:
        while self._abandoned and next(iter(self._abandoned.values()))[1] < time.monotonic():
            del self._abandoned[next(iter(self._abandoned))]

    def _pass_notification(self, message: Json, params: Json) -> None:
        meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
        if message["method"] == "notifications/progress":
            number = id_key(params.get("progressToken"))
            if (request := self._open.get(number) or self._tasks.begun_by(number)) and request.token is not None:
                params["progressToken"] = request.token
                request.user.send_if_reading({"mcp": message})
        elif message["method"] == "notifications/cancelled":
            question = params["requestId"] if jsonrpc.is_id(params.get("requestId")) else ""
            self.turns.drop_question(question)
            if user := self._questions.pop(question, None):
                user.send({"mcp": message})
        elif SUBSCRIPTION_ID_META_KEY not in meta:
            self._broadcast(message)
        elif request := self._open.get(id_key(meta[SUBSCRIPTION_ID_META_KEY])):
            meta[SUBSCRIPTION_ID_META_KEY] = request.own_id
            request.user.send({"mcp": message})

    def _broadcast(self, message: Json) -> None:
        is_change = message.get("method", "").endswith("/list_changed")
        for user in self._users:
            (user.send if is_change else user.send_if_reading)({"mcp": message})
