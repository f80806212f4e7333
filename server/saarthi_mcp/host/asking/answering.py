"""The user's side of the inbox: its questions, and the answers to them."""

from typing import cast

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.asking.posting import expiry
from saarthi_mcp.host.asking.views import Answered, ElicitResult, Question
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import answers
from saarthi_mcp.host.state.inbox import Posted
from saarthi_mcp.host.views import ApprovalAnswer, with_optional
from saarthi_mcp.limits import INBOX_MINUTES
from saarthi_mcp.policy.grants import Remember


def unanswered(host: Host) -> list[Posted]:
    return [each for each in host.inbox.questions() if each.answer is None]


def list_questions(host: Host) -> list[Question]:
    host.inbox.store.load()
    return [view_of(host, each) for each in unanswered(host)]


def view_of(host: Host, posted: Posted) -> Question:
    origin = {"id": posted.id, "agent": posted.agent, "project": posted.project, "server": posted.server}
    question = cast(Question, {**origin, "time": posted.time, "awaited": host.inbox.is_awaited(posted)})
    if posted.call:
        return with_optional(question, approval=posted.request | origin)
    return with_optional(question, elicitation={"request": posted.request} | origin)


def answer_question(host: Host, question_id: str, answer: ApprovalAnswer | ElicitResult) -> Answered:
    """The first answer wins."""
    with host.inbox.change() as content:
        waiting = [each for each in content.questions if each.answer is None]
        question = next((each for each in waiting if each.id == question_id), None)
        if question is None:
            message = "Your answer was not used: the question was answered elsewhere, withdrawn, or has expired."
            raise SaarthiError("conflict", message)
        if ("allow" in answer) != bool(question.call):
            raise SaarthiError("invalidArguments", 'Answer an approval with "allow", and a server with "action".')
        question.answer, question.expires = answer, expiry()
        notices = [] if host.inbox.is_awaited(question) else [_late_notice(question)]
        try:
            _keep(host, question, waiting)
        except SaarthiError as error:
            notices.append(f"The call is allowed, but your choice was not fully saved. {error.message}")
    return with_optional({}, notice=" ".join(notices) or None)


def put_off(host: Host, question_id: str, listener: str) -> None:
    """The call need not wait for this listener any longer."""
    with host.inbox.change() as content:
        for each in content.questions:
            if each.id == question_id:
                each.passed.append(listener)


def _keep(host: Host, question: Posted, waiting: list[Posted]) -> None:
    """Done here, as the agent may never come back. Only its own gateway can keep an answer for its session."""
    request, answer = question.request, question.answer
    if not (question.subject and answer["allow"]):
        return
    scope = answers.scope_of(request, answer)
    if scope != "session":
        answers.keep(host, question.subject, request, answer)
    if scope and (answer.get("enableAuto") or not request["offerAuto"]):
        for other in waiting:
            if other.answer is None and _is_covered(other, question, scope):
                other.answer = {"allow": True}


def _is_covered(other: Posted, question: Posted, scope: Remember) -> bool:
    if not (other.subject and question.subject and scope in other.request["remember"]):
        return False
    first, second = ((each.identity, each.tool, each.outline) for each in (other.subject, question.subject))
    reaches = {"session": other.asker == question.asker, "project": other.project == question.project, "forever": True}
    return first == second and reaches[scope]


def _late_notice(question: Posted) -> str:
    if not question.answer["allow"]:
        return f"{question.agent} has stopped waiting. It gets your refusal if it makes that call again."
    return (
        f"{question.agent} has stopped waiting, so the call has not run. "
        f"Tell it to try again: for {INBOX_MINUTES} minutes it may make that same call."
    )
