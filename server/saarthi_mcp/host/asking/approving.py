"""Gets the user's yes to a call: from the caller's own way of asking, or else from the inbox."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.asking import posting
from saarthi_mcp.host.asking.prompts import arguments_text
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import answers
from saarthi_mcp.host.reloading import reads_afresh
from saarthi_mcp.host.state.caller import Caller, Patience
from saarthi_mcp.host.state.definitions import folder_key
from saarthi_mcp.host.state.inbox import LOOK_SECONDS
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest, Approver, with_optional
from saarthi_mcp.limits import INBOX_MINUTES
from saarthi_mcp.policy.grants import Subject
from saarthi_mcp.wire import Json, digest


class Unanswered(SaarthiError):
    """Nobody refused the call, and nobody allowed it."""


@dataclass(frozen=True)
class Inquiry:
    request: ApprovalRequest
    # All that the answer is given for, as JSON.
    call: object
    # What the user can do besides answering.
    otherwise: str
    # None for a tool about which nothing is kept.
    subject: Subject | None = None
    # Whether the rules have come to decide the call without an answer.
    is_moot: Callable[[], bool] = lambda: False


async def approve(host: Host, caller: Caller, inquiry: Inquiry) -> Approver | None:
    """Where the user said yes, or None if the question has become moot. Raises for anything else."""
    request, project = inquiry.request, host.workspace.first_folder
    with_optional(request, argumentsText=arguments_text(request["arguments"]), agent=caller.name, project=str(project))
    if caller.patience:
        answer = await _ask_anywhere(host, caller, caller.patience, inquiry)
    else:
        answer = await _ask_caller(host, caller, inquiry)
    if answer is None and inquiry.is_moot():
        return None
    if answer is None and caller.patience:
        raise Unanswered("denied", _left_in_inbox(inquiry))
    _require_yes(request, answer, inquiry.otherwise)
    # Only the inbox adds this key.
    return cast(Json, answer).get("givenIn", "agentsForm") if caller.patience else "editor"


def settle_earlier_attempt(host: Host, caller: Caller, inquiry: Inquiry) -> None:
    """For a call that needs no yes any more. Its refusal still holds, and no yes is left for a second run."""
    if answer := posting.take_left_over(host, _call_key(host, caller, inquiry), only_answered=False):
        _require_yes(inquiry.request, answer, inquiry.otherwise)


async def ask_user(caller: Caller, request: ApprovalRequest, otherwise: str) -> ApprovalAnswer:
    """Returns only if the user allows it. Nothing is kept, and the inbox is not used."""
    return _require_yes(request, await caller.approve(request) if caller.approve else None, otherwise)


async def _ask_anywhere(host: Host, caller: Caller, patience: Patience, inquiry: Inquiry) -> ApprovalAnswer | None:
    request, call = inquiry.request, _call_key(host, caller, inquiry)
    if late := posting.take_left_over(host, call, only_answered=True):
        return _follow_inbox(host, inquiry, late)
    await _wait_for_turn(host, inquiry, patience)
    if inquiry.is_moot():
        return None
    with host.turns.taking(request["server"], request["tool"]):
        answer = await _ask_caller(host, caller, inquiry)
    if answer:
        # An earlier attempt's question must not be answered a second time.
        with suppress(SaarthiError):
            posting.take_left_over(host, call, only_answered=False)
        return answer
    return None if inquiry.is_moot() else await _ask_inbox(host, caller, patience, inquiry, call)


async def _ask_inbox(
    host: Host, caller: Caller, patience: Patience, inquiry: Inquiry, call: str
) -> ApprovalAnswer | None:
    request, shown = inquiry.request, host.masker.value(inquiry.request)
    if caller.cancels_silently:
        shown = shown | {"caution": f"{caller.name} does not say when you stop a call. If you have, refuse this."}
    draft = posting.NewQuestion(caller.name, request["server"], shown, call, inquiry.subject, caller.cancels_silently)
    try:
        answer = await posting.ask_in_inbox(host, draft, patience, inquiry.is_moot)
    except SaarthiError as error:
        message = f"{_named(request)} did not run: it needs the user's approval, and nobody could be asked."
        raise Unanswered("denied", f"{message} {error.message}") from error
    return answer and _follow_inbox(host, inquiry, answer)


async def _wait_for_turn(host: Host, inquiry: Inquiry, patience: Patience) -> None:
    """Few clients take a prompt back, so calls that come together wait to see whether the first answer covers them."""
    request, deadline = inquiry.request, time.monotonic() + patience.seconds()
    while request["remember"] and (earlier := host.turns.just_taken(request["server"], request["tool"])):
        while not earlier.done():
            if time.monotonic() >= deadline:
                return
            await patience.keep_alive("Waiting for the user's answer about another call.")
            await asyncio.wait([earlier], timeout=LOOK_SECONDS)


async def _ask_caller(host: Host, caller: Caller, inquiry: Inquiry) -> ApprovalAnswer | None:
    if not caller.approve:
        return None
    asking = asyncio.ensure_future(caller.approve(inquiry.request))
    try:
        while not (await asyncio.wait([asking], timeout=LOOK_SECONDS))[0]:
            if caller.can_withdraw and inquiry.is_moot():
                return None
    finally:
        asking.cancel()
    if answer := asking.result():
        _keep(host, inquiry, answer)
    return answer


@reads_afresh
def _follow_inbox(host: Host, inquiry: Inquiry, answer: ApprovalAnswer) -> ApprovalAnswer:
    """Whoever took the answer has stored all that outlasts this process."""
    if answers.scope_of(inquiry.request, answer) == "session":
        _keep(host, inquiry, {"allow": True, "remember": "session"})
    return answer


def _keep(host: Host, inquiry: Inquiry, answer: ApprovalAnswer) -> None:
    try:
        if answer["allow"] and inquiry.subject:
            answers.keep(host, inquiry.subject, inquiry.request, answer)
    except SaarthiError as error:
        host.user.tell(f"The call goes ahead, but your choice was not fully saved. {error.message}")


def _require_yes(request: ApprovalRequest, answer: ApprovalAnswer | None, otherwise: str) -> ApprovalAnswer:
    if answer is None:
        message = f"{_named(request)} needs the user's approval, and this client cannot ask. {otherwise}"
        raise Unanswered("denied", message)
    if not answer["allow"]:
        ending = f": {reason}" if (reason := answer.get("reason")) else ". Ask them how to go on."
        raise SaarthiError("denied", f"The user refused {_named(request)}{ending}")
    return answer


def _left_in_inbox(inquiry: Inquiry) -> str:
    return (
        f"{_named(inquiry.request)} did not run: it waits for the user's approval, and no answer has come. "
        f"For {INBOX_MINUTES} minutes the user can answer in their editor's Saarthi view, or with "
        '"saarthi-mcp approve" in a terminal of their own. You cannot answer for them. Tell them, and once they have '
        f"allowed it, make the same call again. {inquiry.otherwise}"
    )


def _call_key(host: Host, caller: Caller, inquiry: Inquiry) -> str:
    return digest([caller.agent or caller.name, folder_key(host.workspace.first_folder), inquiry.call])


def _named(request: ApprovalRequest) -> str:
    return f'"{request["tool"]}" of "{request["server"]}"'
