"""The words of an approval prompt, which every front end shows."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest, with_optional
from saarthi_mcp.policy.grants import Kept
from saarthi_mcp.policy.rules import ANY_OTHER_TOOL, LimitedRules
from saarthi_mcp.wire import Json
from saarthi_mcp.wording import listed

Choice = Kept | Literal["once", "refuse"]
_LABELS: dict[Choice, str] = {
    "refuse": "Refuse",
    "once": "Allow this call",
    "session": "Allow for this session",
    "project": "Allow in this project",
    "forever": "Always allow",
}
_MOST_NAMED = 12
_LINE_END = re.compile(r"\r?\n")
_PLAIN_KEY = re.compile(r"[\w-]+", re.ASCII)
# Characters that are not seen, or that move the text around them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)


def choices(request: ApprovalRequest) -> dict[Choice, str]:
    """The refusal is first, as a client may start with the first one selected."""
    ending = " (turns on auto-approval)" if request["offerAuto"] else ""
    remembered: dict[Choice, str] = {scope: _LABELS[scope] + ending for scope in request["remember"]}
    if "folder" in request:
        remembered["folder"] = f"Always allow inside {request['folder']}{ending}"
    return {"refuse": _LABELS["refuse"], "once": _LABELS["once"], **remembered}


def answer_for(choice: Choice, reason: str | None = None) -> ApprovalAnswer:
    if choice == "refuse":
        return with_optional({"allow": False}, reason=reason or None)
    return {"allow": True, "remember": choice, "enableAuto": choice != "once"}


def arguments_text(arguments: Json) -> str:
    """A line a value. A text of several lines keeps them, each behind a bar, so that none passes for an argument."""
    parts = [list(_value_lines(_key(key), value)) for key, value in arguments.items()]
    # A path or a flag must not be lost below a long text.
    lines = (line for part in sorted(parts, key=lambda part: len(part) > 1) for line in part)
    return _UNSEEN.sub(lambda match: ascii(match[0])[1:-1], "\n".join(lines)) or "No arguments."


def _value_lines(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, str) and "\n" in value:
        yield f"{path}:"
        yield from (f"  | {line}" for line in _LINE_END.split(value))
    elif isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _value_lines(f"{path}.{_key(key)}", item)
    elif isinstance(value, list) and any(isinstance(item, dict | list) or "\n" in str(item) for item in value):
        for index, item in enumerate(value):
            yield from _value_lines(f"{path}[{index}]", item)
    else:
        yield f"{path}: {json.dumps(value, ensure_ascii=False)}"


def _key(key: str) -> str:
    return key if _PLAIN_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)


def auto_notice(host: Host, server: str, tool: str) -> str:
    """What else starts to run unasked when auto-approval is turned on for the sake of this tool."""
    allowed = {name: _allowed(host, each, tool if name == server else None) for name, each in host.definitions.items()}
    others = "; ".join(f"{tools} of {name}" for name, tools in allowed.items() if tools)
    if not others:
        return "Remembering turns on auto-approval, for every agent and project. No other tool is allowed here."
    # The names come early, as a client may show only one line.
    return f"Remembering turns on auto-approval, also for {others}. That holds for every agent and project."


def _allowed(host: Host, definition: Definition, but: str | None) -> str:
    """Under any profile, since each agent may have its own."""
    names: set[str] = set()
    for profile in (None, *host.resolution.profiles):
        rules = host.permissions.rules(definition, profile)
        if rules.stated(ANY_OTHER_TOOL).permission == "allow":
            return "the tools"
        only = rules.profile_rules.only if isinstance(rules.profile_rules, LimitedRules) else ()
        config = definition.config
        named = {*config.allowed_by_name, *config.enabled_tools, *rules.remembered, *(rules.profile_rules or ()), *only}
        names |= {name for name in named if name != but and rules.stated(name).permission == "allow"}
    return listed(sorted(names), most=_MOST_NAMED)
