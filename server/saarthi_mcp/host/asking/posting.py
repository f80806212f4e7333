"""The asker's side of the inbox: it posts a question, and waits for as long as somebody may answer."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Patience
from saarthi_mcp.host.state.definitions import folder_key
from saarthi_mcp.host.state.inbox import LOOK_SECONDS, Content, Posted
from saarthi_mcp.limits import INBOX_BYTES, INBOX_MINUTES, INBOX_QUESTIONS, MEGABYTE
from saarthi_mcp.policy.grants import Subject
from saarthi_mcp.storage.presence import presence
from saarthi_mcp.wire import Json, encode

_WAITING = "Waiting for the user's answer, in the editor or in saarthi-mcp approve."


@dataclass(frozen=True)
class NewQuestion:
    """The fields of `Posted` that the asker gives."""

    agent: str | None
    server: str
    request: Any
    call: str | None = None
    subject: Subject | None = None
    may_be_stopped: bool = False


def is_left_over(host: Host, server: str, tool: str) -> bool:
    """Whether an earlier call of this tool has left a question or an answer."""
    return any(each.call and (each.server, each.request["tool"]) == (server, tool) for each in host.inbox.questions())


def take_left_over(host: Host, call: str, *, only_answered: bool) -> Any:
    """Takes away what an earlier attempt of this call has left, and gives its answer, which so counts once."""

    def find(questions: list[Posted]) -> Posted | None:
        same = (each for each in questions if each.call == call and (each.answer is not None or not only_answered))
        return next((each for each in same if not host.inbox.is_awaited(each)), None)

    if not find(host.inbox.questions()):
        return None
    with host.inbox.change() as content:
        return content.take(found.id) if (found := find(content.questions)) else None


async def ask_in_inbox(
    host: Host, draft: NewQuestion, patience: Patience, is_moot: Callable[[], bool] = lambda: False
) -> Any:
    """Gives the answer, or None. A question about a call then stays in the inbox, unless it is moot."""
    with presence(host.paths) as waiter:
        with host.inbox.change() as content:
            question_id = _post(host, content, draft, waiter)
        try:
            await _wait(host, question_id, patience, is_moot)
        except asyncio.CancelledError:
            with suppress(SaarthiError), host.inbox.change() as content:
                content.take(question_id)
            raise
        with host.inbox.change() as content:
            question = content.find(question_id)
            if question and question.answer is None and question.call and not is_moot():
                # Whoever gets the lock next must see that nobody waits any more.
                question.waiter, question.expires = secrets.token_hex(8), expiry()
                return None
            return content.take(question_id)


async def ask_for_input(host: Host, agent: str | None, patience: Patience, server: str, request: Json) -> Json | None:
    """A server's question. None if it got no answer."""
    try:
        return await ask_in_inbox(host, NewQuestion(agent, server, request), patience)
    except SaarthiError as error:
        host.user.tell(f"A server's question could not be passed on. {error.message}")
        return None


def expiry() -> float:
    return time.time() + 60 * INBOX_MINUTES


def _post(host: Host, content: Content, draft: NewQuestion, waiter: str) -> str:
    """An agent that tries again takes up its earlier question, which may be on the user's screen."""
    same = (each for each in content.questions if draft.call and each.call == draft.call)
    if earlier := next((each for each in same if not host.inbox.is_awaited(each)), None):
        earlier.waiter, earlier.asker, earlier.passed = waiter, host.inbox.asker, []
        return earlier.id
    question = Posted(
        **vars(replace(draft, agent=draft.agent or "An agent")),
        id=secrets.token_hex(4),
        time=datetime.now(UTC).isoformat(timespec="milliseconds"),
        expires=expiry(),
        project=folder_key(host.workspace.first_folder),
        asker=host.inbox.asker,
        waiter=waiter,
    )
    content.questions.append(question)
    requests = [each.request for each in content.questions]
    if len(requests) > INBOX_QUESTIONS or len(encode(requests)) > INBOX_BYTES:
        message = (
            f"The inbox holds at most {INBOX_QUESTIONS} questions and {INBOX_BYTES // MEGABYTE} MB. "
            'The user can answer those that wait, with "saarthi-mcp approve".'
        )
        raise SaarthiError("tooLarge", message)
    return question.id


async def _wait(host: Host, question_id: str, patience: Patience, is_moot: Callable[[], bool]) -> None:
    def may_be_answered() -> bool:
        question = host.inbox.store.read().find(question_id)
        return question is not None and question.answer is None and bool(host.inbox.audience(question))

    deadline = time.monotonic() + patience.seconds()
    while may_be_answered() and time.monotonic() < deadline and not is_moot():
        await patience.keep_alive(_WAITING)
        await asyncio.sleep(LOOK_SECONDS)
