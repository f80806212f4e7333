"""The user's side of the inbox: its questions, and the answers to them."""

from datetime import datetime, timedelta
from typing import cast

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.asking.posting import expiry
from saarthi_mcp.host.asking.views import Answered, ElicitResult, Question
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import answers
from saarthi_mcp.host.reloading import reads_afresh
from saarthi_mcp.host.state import folder_answers
from saarthi_mcp.host.state.inbox import Posted
from saarthi_mcp.host.views import ApprovalAnswer, with_optional
from saarthi_mcp.limits import INBOX_MINUTES
from saarthi_mcp.policy.grants import Kept

_ONE_BATCH = timedelta(seconds=2)


def unanswered(host: Host) -> list[Posted]:
    return [each for each in host.inbox.questions() if _needs_answer(host, each)]


@reads_afresh
def current_view(host: Host, question_id: str) -> Question | None:
    """For a question that had to wait for its turn on the screen."""
    return next((view_of(host, each) for each in unanswered(host) if each.id == question_id), None)


def list_questions(host: Host) -> list[Question]:
    host.inbox.store.load()
    return [view_of(host, each) for each in unanswered(host)]


def view_of(host: Host, posted: Posted) -> Question:
    origin = {"id": posted.id, "agent": posted.agent, "project": posted.project, "server": posted.server}
    question = cast(Question, {**origin, "time": posted.time, "awaited": host.inbox.is_awaited(posted)})
    if posted.call:
        approval = {key: value for key, value in posted.request.items() if key != "caution" or question["awaited"]}
        return with_optional(question, approval=approval | origin)
    return with_optional(question, elicitation={"request": posted.request} | origin)


@reads_afresh
def answer_question(host: Host, question_id: str, answer: ApprovalAnswer | ElicitResult) -> Answered:
    """The first answer wins."""
    with host.inbox.change() as content:
        waiting = [each for each in content.questions if _needs_answer(host, each)]
        question = next((each for each in waiting if each.id == question_id), None)
        if question is None:
            message = "Your answer was not used: the question was answered elsewhere, withdrawn or settled by a rule."
            raise SaarthiError("conflict", message)
        if ("allow" in answer) != bool(question.call):
            raise SaarthiError("invalidArguments", 'Answer an approval with "allow", and a server with "action".')
        place = {"givenIn": "editor" if host.census.role == "editor" else "terminal"} if question.call else {}
        question.answer, question.expires = {**answer, **place}, expiry()
        notices = [] if host.inbox.is_awaited(question) else [_late_notice(question)]
        try:
            _keep(host, question, waiting)
        except SaarthiError as error:
            notices.append(f"The call is allowed, but your choice was not fully saved. {error.message}")
    return with_optional({}, notice=" ".join(notices) or None)


def put_off(host: Host, question_id: str, listener: str) -> None:
    """The call need not wait for this listener any longer."""
    with host.inbox.change() as content:
        if question := content.find(question_id):
            question.passed.append(listener)


def _needs_answer(host: Host, question: Posted) -> bool:
    """A waiting call follows the rules by itself. For any other, those count that hold in the asker's process too."""
    definition, subject = host.definitions.get(question.server), question.subject
    if question.answer is not None:
        return False
    if not (definition and subject and subject.identity == definition.identity) or host.inbox.is_awaited(question):
        return True
    decision = host.permissions.rules(definition).decide(subject.tool)
    is_local = decision.rule == "profile" or (
        decision.rule == "remembered" and not host.permissions.is_remembered_for_good(subject)
    )
    is_ordinary = bool(question.request["remember"]) and "change" not in question.request
    return is_local or not (decision.permission == "deny" or (decision.permission == "allow" and is_ordinary))


def _keep(host: Host, question: Posted, waiting: list[Posted]) -> None:
    """Done here, as the agent may never come back. Only its own gateway can keep an answer for its session."""
    request, answer = question.request, question.answer
    if not (question.subject and answer["allow"]):
        return
    scope = answers.scope_of(request, answer)
    if scope == "session":
        answers.enable_auto(host, request, answer)
    else:
        answers.keep(host, question.subject, request, answer)
    if scope and host.resolution.settings.mode != "ask":
        for other in waiting:
            if other.answer is None and _is_covered(other, question, scope):
                other.answer = {"allow": True, "givenIn": answer["givenIn"]}
            elif other.call:
                other.request["offerAuto"] = False
                other.request.pop("autoNotice", None)


def _is_covered(other: Posted, question: Posted, scope: Kept) -> bool:
    if not (other.subject and question.subject and other.request["remember"]):
        return False
    # The answer shows that its own batch of calls goes on, and nothing about another.
    apart = abs(datetime.fromisoformat(other.time) - datetime.fromisoformat(question.time))
    if other.may_be_stopped and (other.asker != question.asker or apart > _ONE_BATCH):
        return False
    first, second = ((each.identity, each.tool, each.outline) for each in (other.subject, question.subject))
    in_folder = question.subject.in_folder
    reaches = {
        "session": other.asker == question.asker,
        "project": other.project == question.project,
        "forever": True,
        "folder": bool(in_folder and folder_answers.covers(in_folder, other.request["arguments"])),
    }
    return first == second and reaches[scope]


def _late_notice(question: Posted) -> str:
    if not question.answer["allow"]:
        return f"{question.agent} has stopped waiting. It gets your refusal if it makes that call again."
    return (
        f"{question.agent} has stopped waiting, so the call has not run. "
        f"Tell it to try again: for {INBOX_MINUTES} minutes your yes holds for that same call."
    )
