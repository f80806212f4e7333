"""Brings the inbox's questions to a front end, and withdraws them when they are over."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import NoReturn

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.asking import answering
from saarthi_mcp.host.asking.views import ElicitResult, Question
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.definitions import folder_key
from saarthi_mcp.host.state.inbox import LOOK_SECONDS, Listener, Posted
from saarthi_mcp.host.views import ApprovalAnswer
from saarthi_mcp.storage.presence import presence

# Gives None if the question could not be put, or the user put it off. Cancelling withdraws it.
Ask = Callable[[Question], Awaitable[ApprovalAnswer | ElicitResult | None]]
_RETRY_SECONDS = 10


class Listening:
    """A terminal gets every question. A window gets those that a call waits for, and only lists the rest."""

    def __init__(self, host: Host, ask: Ask, on_change: Callable[[], None] = lambda: None, *, is_window: bool) -> None:
        self._host, self._ask, self._on_change, self._is_window = host, ask, on_change, is_window
        self._shown: dict[str, asyncio.Task[None]] = {}
        self._listed: dict[str, bool] = {}

    async def run(self, on_ready: Callable[[], None] = lambda: None) -> NoReturn:
        """Raises if the inbox cannot be used."""
        try:
            while True:
                await self._listen(on_ready)
                on_ready = _nothing
        finally:
            self._withdraw(set(self._shown))

    async def run_through_faults(self) -> NoReturn:
        told = None
        while True:
            try:
                await self.run()
            except SaarthiError as error:
                if error.message != told:
                    logging.getLogger(__name__).warning("Other agents' questions cannot be shown. %s", error.message)
                told = error.message
            await asyncio.sleep(_RETRY_SECONDS)

    async def _listen(self, on_ready: Callable[[], None]) -> None:
        """Returns when the inbox no longer knows this listener as it is."""
        inbox, folders = self._host.inbox, list(self._host.workspace.folders)
        with presence(self._host.paths) as token:
            own = Listener(token=token, folders=list(map(folder_key, folders)) if self._is_window else None)
            with inbox.change() as content:
                content.listeners.append(own)
            on_ready()
            while own in inbox.store.read().listeners and folders == self._host.workspace.folders:
                inbox.tidy()
                self._look(own)
                await asyncio.sleep(LOOK_SECONDS)

    def _look(self, own: Listener) -> None:
        inbox, questions = self._host.inbox, answering.unanswered(self._host)
        awaited = {each.id: inbox.is_awaited(each) for each in questions}
        self._withdraw({key for key, task in self._shown.items() if key not in awaited or task.done()})
        for each in questions:
            if each.id not in self._shown and (awaited[each.id] or not self._is_window) and own in inbox.audience(each):
                self._shown[each.id] = asyncio.create_task(self._put(each, own))
        if awaited != self._listed:
            self._listed = awaited
            self._on_change()

    def _withdraw(self, ids: set[str]) -> None:
        for each in ids:
            self._shown.pop(each).cancel()

    async def _put(self, question: Posted, own: Listener) -> None:
        host = self._host
        answer = await self._ask(answering.view_of(host, question))
        try:
            if answer is None:
                answering.put_off(host, question.id, own.token)
            elif notice := answering.answer_question(host, question.id, answer).get("notice"):
                host.user.tell(notice)
        except SaarthiError as error:
            host.user.tell(error.message)
            # Asking again at once would get the same failure, and give the user no rest.
            await asyncio.sleep(_RETRY_SECONDS)


def _nothing() -> None:
    pass
