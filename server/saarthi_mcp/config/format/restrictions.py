"""Tells which keys are plainly meant to withhold something, in whichever product's words."""

import re
from functools import lru_cache
from typing import Any, Literal

from saarthi_mcp.config.format.models import Permission
from saarthi_mcp.config.format.requirements import KEYWORDS
from saarthi_mcp.config.nearest import nearest

Intent = Literal["refuse", "limit", "ask", "permit"]

_ABOUT_TOOLS = "always|auto|mcp|list|names?|tools?|functions?|methods?|operations?|actions?"
_FILLER = (
    f"(?:{_ABOUT_TOOLS}|is|all|any|user|human|needs?|require[sd]?|before|mode|patterns?|commands?|calls?|writes?|paths?"
    "|dirs?|directories|folders?|files?|domains?|hosts?|servers?|resources|prompts|access|enabled|use|toolsets?)*"
)
_VERBS: dict[Intent, str] = {
    "refuse": "den(?:y|ied|ies)|block(?:ed)?|blacklist(?:ed)?|exclu(?:de[ds]?|sions?)|disabled?|disallow(?:ed)?"
    "|forbid(?:den)?|ban(?:ned)?|hide|hidden|ignored?|omit|reject(?:ed)?|refused?|prohibit(?:ed)?|inactive"
    "|(?:skip(?:ped)?|removed?)(?=tools)"
    "|(?:no|not|un|dis|dont|never)(?:auto)?(?:allow(?:ed)?|enabled?|trust(?:ed)?|approve|run)",
    "limit": "only|whitelist(?:ed)?|allowed|allow(?=list|tools)|included?|permitted|filters?"
    "|(?:enabled|available)(?=tools)|restrict(?:ed|ions?)?|readonly|sandbox(?:ed)?",
    "ask": "ask|confirm(?:ation)?|approvals?|hitl",
    "permit": "allow|enabled?|active|writ(?:e|able)|exposed?|visible|approve",
}
# Left as text, and so compiled only for a file that has an unknown key.
_INTENTS: dict[Intent, str] = {intent: f"{_FILLER}(?:{verbs}){_FILLER}" for intent, verbs in _VERBS.items()}
_TOOL_LIST = f"(?:{_ABOUT_TOOLS})*(?:{_VERBS['refuse']}|{_VERBS['limit']})(?:{_ABOUT_TOOLS})*"
_OFTEN_MISSPELT = ("disabledtools", "excludedtools", "blockedtools", "deniedtools", "denylist", "blacklist")
_LONGEST_KEY = 48
_NOTE_KEY = re.compile(r"//|#|x-|_|\$|comment")
_NOTHING = (None, False, "", [], {}, "false", "no", "off", "none", "never", "auto", "allow")
_REFUSALS = (
    False,
    *("deny", "denied", "disallow", "block", "blocked", "forbid", "forbidden", "refuse", "reject"),
    *("disable", "disabled", "off", "never", "no", "none", "false"),
)
_RULE_WORDS = ("ask", "deny", "denied", "block", "blocked", "read-only", "readonly")


def restricts(key: str, value: Any) -> bool:
    """True for Saarthi's own restrictions, for other names for them, and for an object with one inside."""
    if _NOTE_KEY.match(key):
        return False
    if key == "enabledTools" or (key in ("require", "requires") and isinstance(value, dict)):
        return bool(value)
    if key == "roots" or key == "serverCreation" or key == "allowStdio":
        return value is not None and value is not True
    intent = _intent(key)
    if intent == "permit":
        return value is False or _holds_tool_rule(value)
    if intent == "limit" and (value == [] or (value is False and "allowed" in key.lower())):
        return True
    return (intent is not None and value not in _NOTHING) or is_tool_rule(key, value)


def is_tool_rule(key: str, value: Any) -> bool:
    """A narrower test, for inside objects that may be about anything, such as `"cache": {"enabled": false}`."""
    if _NOTE_KEY.match(key):
        return False
    if "tool" in key.lower() and isinstance(value, dict):
        return any(
            states_any(rule) if isinstance(rule, dict) else is_refusal(rule) or restricts(name, rule)
            for name, rule in value.items()
        )
    lists_tools = meant_list(key, value) and ("tool" in key.lower() or key.lower().startswith(("deny", "block")))
    read_only = value is True and _letters(key) == "readonly"
    is_rule = value in _RULE_WORDS or bool(lists_tools and value) or read_only
    limits = key in ("inside", "require") and limits_arguments(key, value)
    return is_rule or limits or _holds_tool_rule(value)


def limits_arguments(key: str, value: Any) -> bool:
    """Whether this is plainly a rule on arguments, or a part of one, whatever its key is."""
    if not isinstance(value, dict):
        return key == "inside" and isinstance(value, list)
    rules = list(value.values())
    is_named = key == "require" and all(isinstance(each, dict) for each in rules)
    return bool(rules) and (is_named or _lists_choices(value) or all(map(_lists_choices, rules)))


def _lists_choices(schema: Any) -> bool:
    if not (isinstance(schema, dict) and schema.keys() <= KEYWORDS):
        return False
    return "const" in schema or any(isinstance(schema.get(key), list) for key in ("inside", "enum"))


def states_any(fields: Any) -> bool:
    """Whether an entry, a tool's rule or the settings restrict anything."""
    return isinstance(fields, dict) and any(restricts(key, value) for key, value in fields.items())


def restricts_all(settings: Any) -> bool:
    """As `states_any`, for the settings, where naming a profile narrows too."""
    return isinstance(settings, dict) and (bool(settings.get("profile")) or states_any(settings))


def lists_servers(key: str, value: Any) -> bool:
    """Whether a key switches servers off by name, as in "disabledServers": ["db"]."""
    return "server" in key.lower() and isinstance(value, list) and _intent(key) == "refuse"


def is_refusal(value: Any) -> bool:
    return (value.lower() if isinstance(value, str) else value) in _REFUSALS


def meant_list(key: str, value: Any) -> str | None:
    """Saarthi's own name for a list of tools that goes by another."""
    if not isinstance(value, list) or not re.fullmatch(_TOOL_LIST, letters := _letters(key)):
        return None
    if _intent(key) == "refuse":
        return "disabledTools"
    # "restrictedTools" and "toolFilter" could be either.
    return None if re.search("restrict|filter|sandbox|readonly", letters) else "enabledTools"


def meant_permission(key: str, value: bool) -> Permission | None:
    """What a restriction among one tool's rules comes to, where that is plain."""
    intent = _intent(key)
    if (intent == "ask" and value is True) or (value is False and re.match("always|auto", key)):
        return "ask"
    switched_off = value is False and intent in ("permit", "limit")
    return "deny" if switched_off or (intent == "refuse" and value is True) else None


def _holds_tool_rule(value: Any) -> bool:
    return isinstance(value, dict) and any(is_tool_rule(key, inner) for key, inner in value.items())


@lru_cache(maxsize=4096)
def _intent(key: str) -> Intent | None:
    letters = _letters(key)
    return next((intent for intent, pattern in _INTENTS.items() if re.fullmatch(pattern, letters)), None)


@lru_cache(maxsize=4096)
def _letters(key: str) -> str:
    letters = re.sub(r"[\s_.-]", "", key).lower() if len(key) <= _LONGEST_KEY else ""
    misspelt = nearest(letters, _OFTEN_MISSPELT, cutoff=0.88)
    return misspelt if misspelt and misspelt[0] == letters[0] else letters
