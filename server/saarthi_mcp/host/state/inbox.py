"""The questions that wait for the user, and the front ends that can put them, shared between processes."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BaseModel, Field

from saarthi_mcp.policy.grants import Subject
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.presence import is_present
from saarthi_mcp.storage.store import Store
from saarthi_mcp.wire import Json

# Looking is one `stat`. File events would not tell of a process that was killed, or of time running out.
LOOK_SECONDS = 0.2
Token = Annotated[str, Field(pattern="^[0-9a-f]+$")]


class Listener(BaseModel, defer_build=True):
    token: Token
    # The keys of an editor window's folders. None for a terminal.
    folders: list[str] | None


class Posted(BaseModel, defer_build=True, extra="allow"):
    """About a call if it has `call`, and otherwise a server's own question."""

    id: str
    time: str
    expires: float
    agent: str
    project: str
    server: str
    request: Any
    # Tells the gateway that posted it from others.
    asker: str
    # Present for as long as the call waits.
    waiter: Token
    # A digest of the agent, the project, the server's launch, the tool and the arguments.
    call: str | None = None
    subject: Subject | None = None
    # The call may have been stopped, though it seems to wait.
    may_be_stopped: bool = False
    # The listeners that could not put it, or whose user put it off.
    passed: list[str] = []
    answer: Any = None


class Content(BaseModel, defer_build=True):
    listeners: list[Listener] = []
    questions: list[Posted] = []

    def find(self, question_id: str) -> Posted | None:
        return next((each for each in self.questions if each.id == question_id), None)

    def take(self, question_id: str) -> Json | None:
        """Removes the question, and gives its answer."""
        question = self.find(question_id)
        self.questions = [each for each in self.questions if each is not question]
        return question.answer if question else None


class Inbox:
    def __init__(self, paths: Paths) -> None:
        self.store = Store(paths, "inbox.json", Content)
        self.asker = secrets.token_hex(8)
        self._paths = paths

    def questions(self) -> list[Posted]:
        return list(filter(self._is_open, self.store.read().questions))

    def is_awaited(self, question: Posted) -> bool:
        return is_present(self._paths, question.waiter)

    def audience(self, question: Posted) -> list[Listener]:
        """Every terminal, and the windows on the question's project or, with none, all windows."""
        able = [each for each in self.store.read().listeners if each.token not in question.passed]
        able = [each for each in able if is_present(self._paths, each.token)]
        on_project = [each for each in able if question.project in (each.folders or ())]
        return [each for each in able if each.folders is None or each in on_project or not on_project]

    @contextmanager
    def change(self) -> Iterator[Content]:
        """Whatever is over has gone from what it gives."""
        with self.store.change() as content:
            content.listeners = [each for each in content.listeners if is_present(self._paths, each.token)]
            content.questions = list(filter(self._is_open, content.questions))
            yield content

    def tidy(self) -> None:
        if not all(map(self._is_open, self.store.read().questions)):
            with self.change():
                pass

    def _is_open(self, question: Posted) -> bool:
        """A call can be made again. A server's question ends with the request that it belongs to."""
        return (question.call is not None and time.time() < question.expires) or self.is_awaited(question)
