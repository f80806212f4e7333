"""Finds the client whose call caused an older server's question, where one gateway has several."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Hashable
from contextlib import asynccontextmanager

from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.turns import DOUBT_SECONDS, CallTurns


class Askers:
    def __init__(self) -> None:
        self.turns = CallTurns()
        self._gave_up_at: dict[Hashable, float] = {}

    def note_abandoned(self, call: Call) -> None:
        if call.relayed.client is not None:
            self._forget_old_doubts()
            self._gave_up_at[call.relayed.client] = time.monotonic()

    def suspects(self, running: Collection[Call]) -> list[Call] | None:
        """The calls of the one client that can have caused it. None if there is doubt."""
        self._forget_old_doubts()
        clients = [call.relayed.client for call in running]
        match list(self.turns.at_work(clients) | self._gave_up_at.keys() or set(clients)):
            case []:
                return []
            case [client] if client in clients:
                return [call for call in running if call.relayed.client == client]
        return None

    @asynccontextmanager
    async def asking(self, call: Call | None) -> AsyncIterator[None]:
        """Other clients' calls may run meanwhile. It ends when the answer may go to the server."""
        may_answer = asyncio.Event()
        if call:
            self.turns.note_question(may_answer, call.relayed.client)
        try:
            yield
            self.turns.note_answer(may_answer, may_answer.set)
            await may_answer.wait()
        finally:
            self.turns.drop_question(may_answer)

    def _forget_old_doubts(self) -> None:
        oldest = time.monotonic() - DOUBT_SECONDS
        self._gave_up_at = {client: at for client, at in self._gave_up_at.items() if at > oldest}
