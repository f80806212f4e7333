"""Saarthi's own MCP forms. Only a choice that the user made counts as an answer."""

import json

from saarthi_mcp.config.agents.table import WAY_TO_INBOX, FormRoom
from saarthi_mcp.host.asking.prompts import Choice, answer_for, arguments_text, choices
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest
from saarthi_mcp.wire import Json

# Codex sorts fields by name, and this one must come before "reason".
_CHOICE = "answer"
_RELEASED_CHOICE = "remember"
_LONGEST_LINE = 160
_CONFIRMATION = {"type": "string", "title": "Your answer", "enum": ["Decline", "Accept"]}


def form_for(request: ApprovalRequest, room: FormRoom | None = None) -> Json:
    """The choice is required and has no default, because some clients accept unseen any form that asks for nothing."""
    labels = choices(request)
    choice: Json = {"type": "string", "title": "Your answer", "enum": list(labels), "enumNames": list(labels.values())}
    if "autoNotice" in request:
        choice["description"] = request["autoNotice"]
    reason = {"type": "string", "title": "Reason for refusing", "description": "Optional. The agent reads it."}
    schema = {"type": "object", "properties": {_CHOICE: choice, "reason": reason}, "required": [_CHOICE]}
    return {"message": _message(request, room), "requestedSchema": schema}


def _message(request: ApprovalRequest, room: FormRoom | None) -> str:
    head = f"Allow {json.dumps(request['tool'])} of {json.dumps(request['server'])}?"
    lines = arguments_text(request["arguments"]).split("\n")
    if "change" in request:
        head += (
            " It DIFFERS from the lock file." if request.get("fromLock") else " It has CHANGED since you allowed it."
        )
        lines += ["The change:", *request["change"].split("\n")]
    if room is None or (len(lines) < room.lines and max(map(len, lines)) <= _LONGEST_LINE):
        return "\n".join([head, *lines])
    # The last line that has room takes as much of the rest as fits.
    whole = room.lines - 3
    shown = [*lines[:whole], "  ".join(line.strip() for line in lines[whole:])]
    cut = (line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in shown if line)
    # A client knows the call, but not the change.
    way = WAY_TO_INBOX if "change" in request else room.way_to_whole
    return "\n".join([head, *cut, way])


def answer_in(result: Json, request: ApprovalRequest) -> ApprovalAnswer | None:
    content = result["content"] if isinstance(result.get("content"), dict) else {}
    reason = content["reason"].strip() if isinstance(content.get("reason"), str) else None
    if result.get("action") == "decline":
        return answer_for("refuse", reason)
    chosen: list[Choice] = [
        each for each in choices(request) if each == content.get(_CHOICE, content.get(_RELEASED_CHOICE))
    ]
    if result.get("action") != "accept" or not chosen:
        return None
    answer = answer_for(chosen[0], reason)
    # The released form had a tick for this, and a program may still clear it.
    if content.get("enableAuto") is False:
        answer["enableAuto"] = False
    return answer


def has_no_fields(question: Json) -> bool:
    schema = question.get("requestedSchema")
    return isinstance(schema, dict) and not schema.get("properties")


def as_confirmation(question: Json) -> Json:
    """A server's form that has no fields, with a choice that has to be made."""
    schema = {"type": "object", "properties": {"answer": _CONFIRMATION}, "required": ["answer"]}
    return question | {"requestedSchema": schema}


def confirmation_in(result: Json | None) -> Json | None:
    match result:
        case {"action": "accept", "content": {"answer": "Accept"}}:
            return {"action": "accept", "content": {}}
        case {"action": "accept", "content": {"answer": "Decline"}}:
            return {"action": "decline"}
    return None
