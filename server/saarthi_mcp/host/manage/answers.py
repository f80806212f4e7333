"""Keeps and forgets the user's answers to approval prompts."""

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.reloading import writes
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest
from saarthi_mcp.policy.grants import Kept, Subject


def scope_of(request: ApprovalRequest, answer: ApprovalAnswer) -> Kept | None:
    """How long a yes is to be remembered. Only what was offered counts."""
    if answer["allow"] and answer.get("remember") == "folder" and "folder" in request:
        return "folder"
    return next((scope for scope in request["remember"] if answer["allow"] and scope == answer.get("remember")), None)


def keep(host: Host, subject: Subject, request: ApprovalRequest, answer: ApprovalAnswer) -> None:
    """Does all that a yes means besides running the call."""
    scope = scope_of(request, answer)
    if not (scope or "change" in request or host.permissions.pins.fault):
        return
    _accept(host, subject, scope)
    enable_auto(host, request, answer)


def enable_auto(host: Host, request: ApprovalRequest, answer: ApprovalAnswer) -> None:
    """Only if the user was told that their answer would."""
    if answer.get("enableAuto") and request["offerAuto"]:
        from saarthi_mcp.host.manage import rule_editing

        rule_editing.set_auto_approval(host, on=True)
    elif scope_of(request, answer) and not request["offerAuto"] and host.resolution.settings.mode == "ask":
        host.user.tell("Your answer is remembered, but auto-approval has been turned off, so you are still asked.")


@writes
def _accept(host: Host, subject: Subject, scope: Kept | None) -> None:
    host.permissions.keep(subject, scope)


@writes
def end_session_answers(host: Host, server: str) -> None:
    """No list shows those of other processes, so a server's "ask" could not name them as exceptions."""
    host.permissions.end_session_answers(host.definition(server))


@writes
def revoke(host: Host, answer_id: str) -> None:
    host.permissions.revoke(answer_id)
