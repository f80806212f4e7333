"""Saved checks and their outcomes, as front ends get them."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.host.views import Range

CheckStatus = Literal["passed", "failed", "error", "skipped"]


class SavedCheck(TypedDict):
    """`name` is unique in its file. With an `error` it cannot run."""

    name: str
    server: str
    tool: str
    range: Range
    error: NotRequired[str]


class SavedCheckFile(TypedDict):
    """With an `error` none of its checks can run. `revision` changes with its text."""

    uri: str
    scope: Scope
    revision: str
    checks: list[SavedCheck]
    error: NotRequired[str]


class CheckFailure(TypedDict):
    """`range` is what was expected, in the check's file. `expected` and `actual` are for a diff."""

    message: str
    range: Range
    expected: NotRequired[str]
    actual: NotRequired[str]


class CheckResult(TypedDict):
    """`failed` means that the result was not as expected. With `error` there was none to judge, and a check is
    `skipped` if its server's connection ended earlier in the file. A file's own fault is a result too.
    """

    name: str
    server: str
    status: CheckStatus
    seconds: float
    failures: list[CheckFailure]
