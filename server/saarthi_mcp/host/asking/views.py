"""The plain data that front ends get about questions."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.host.views import ApprovalRequest
from saarthi_mcp.wire import Json


class ElicitRequest(TypedDict):
    """A question from the inbox has an `id`, and names the `agent` whose call led to it."""

    server: str
    request: Json
    agent: NotRequired[str]
    project: NotRequired[str]
    id: NotRequired[str]


class ElicitResult(TypedDict):
    """A field that `content` lacks gets its default, unless the answer is `complete`."""

    action: Literal["accept", "decline", "cancel"]
    content: NotRequired[Json | None]
    complete: NotRequired[bool]


class Question(TypedDict):
    """It has an `approval` or an `elicitation`. Unless it is `awaited`, its agent has been told that the call did not
    run. `time` is in ISO 8601.
    """

    id: str
    time: str
    agent: str
    project: str
    server: str
    awaited: bool
    approval: NotRequired[ApprovalRequest]
    elicitation: NotRequired[ElicitRequest]


class QuestionList(TypedDict):
    questions: list[Question]


class Answered(TypedDict):
    """`notice` is what the user must still know or do."""

    notice: NotRequired[str]
