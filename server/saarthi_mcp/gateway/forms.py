"""Saarthi's own MCP forms. Only a choice that the user made counts as an answer."""

import json

from saarthi_mcp.host.asking.prompts import Choice, answer_for, arguments_text, choices
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest
from saarthi_mcp.wire import Json

# The released name of the field, under which programs answer.
_CHOICE = "remember"
_CONFIRMATION = {"type": "string", "title": "Your answer", "enum": ["Decline", "Accept"]}


def form_for(request: ApprovalRequest) -> Json:
    """The choice is required and has no default, because some clients accept unseen any form that asks for nothing."""
    labels = choices(request)
    # Some clients fold a message after a few lines.
    lines = [
        f"Allow {json.dumps(request['tool'])} of {json.dumps(request['server'])}?",
        *(["The tool has changed since you allowed it, as shown at the end."] if "change" in request else []),
        arguments_text(request["arguments"]),
        request.get("change"),
    ]
    choice: Json = {"type": "string", "title": "Your answer", "enum": list(labels), "enumNames": list(labels.values())}
    if "autoNotice" in request:
        choice["description"] = request["autoNotice"]
    reason = {"type": "string", "title": "Reason for refusing", "description": "Optional. The agent reads it."}
    schema = {"type": "object", "properties": {_CHOICE: choice, "reason": reason}, "required": [_CHOICE]}
    return {"message": "\n".join(filter(None, lines)), "requestedSchema": schema}


def answer_in(result: Json, request: ApprovalRequest) -> ApprovalAnswer | None:
    content = result["content"] if isinstance(result.get("content"), dict) else {}
    reason = content["reason"].strip() if isinstance(content.get("reason"), str) else None
    if result.get("action") == "decline":
        return answer_for("refuse", reason)
    chosen: list[Choice] = [each for each in choices(request) if each == content.get(_CHOICE)]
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
