"""Keys and types: does a value fit its model?"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from saarthi_mcp.config.checks.conversions import conversion, tidy
from saarthi_mcp.config.format.models import Model
from saarthi_mcp.config.format.restrictions import is_refusal, meant_list, restricts, states_any
from saarthi_mcp.config.format.spellings import TRANSPORTS
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, capped, lost_restriction, problem
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node

M = TypeVar("M", bound=Model)

_SYNONYMS = {
    "args": ("arguments", "argv", "params", "parameters"),
    "command": ("cmd", "exec", "executable", "program"),
    "env": ("environment", "envs", "envvars", "environmentvariables"),
    "cwd": ("workingdirectory", "workingdir", "workdir", "directory", "dir"),
    "url": ("uri", "endpoint", "httpurl", "baseurl"),
    "type": ("transporttype",),
    "headers": ("httpheaders",),
    "alwaysAllow": ("allow", "autoallow", "alwaysapprove", "autoapprovetools"),
    "enabledTools": ("includetools", "allowedtools", "allowtools", "onlytools"),
    "disabledTools": (
        "excludetools",
        "blockedtools",
        "deniedtools",
        "disallowedtools",
        "denytools",
        "blocktools",
        "deny",
    ),
    "arguments": ("args", "defaults"),
    "sandbox": ("sandboxenabled", "sandboxed"),
    "read": ("allowread", "readonly"),
    "write": ("allowwrite", "writable"),
    "network": ("alloweddomains", "allowedhosts", "hosts", "domains", "net"),
    "require": ("requirements", "constraints", "conditions", "where"),
    "auditFile": ("audit", "auditlog", "auditpath", "auditlogfile"),
    "mcpServers": ("contextservers",),
}
_KEY_MEANT = {synonym: key for key, synonyms in _SYNONYMS.items() for synonym in synonyms}
_VALUE_MEANT = {
    "always": "allow",
    "yes": "allow",
    "disallow": "deny",
    "denied": "deny",
    "block": "deny",
    "prompt": "ask",
    "confirm": "ask",
    "https": "streamable-http",
    "streamable": "streamable-http",
}
_COMMENT_KEY = re.compile(r"//|#|[_$]?comment")
_EXPECTED = {
    "list_type": "a list",
    "dict_type": "an object",
    "model_type": "an object",
    "bool_type": "true or false, without quotes",
    "string_type": "a string",
    "float_type": "a number",
    "int_type": "a whole number",
}
_SEVERAL_TYPES = {
    "roots": "a list of folders, or false",
    "sandbox": "true, false or an object",
    "network": "true, false or a list of hosts",
}
_PERMISSIVE = ("allow", "auto", "full")
_TIMEOUTS = ("timeout", "connectTimeout")


def is_comment_key(key: str) -> bool:
    return bool(_COMMENT_KEY.match(key))


def meant_key(key: str, known: Collection[str]) -> str | None:
    if key.startswith(("x-", "_", "$")):
        return None
    synonym = _KEY_MEANT.get(re.sub(r"[_-]", "", key).lower())
    return synonym if synonym in known else nearest(key, known)


def unknown_keys(
    editor: Editor,
    parent: Node,
    known: Collection[str],
    only: Node | None = None,
    is_restriction: Callable[[str, Any], bool] = restricts,
) -> Iterator[Problem]:
    for node in [only] if only else parent.children:
        if node.key and node.name not in known and not is_comment_key(node.name):
            if is_restriction(node.name, node.value):
                yield _unknown_restriction(editor, parent, node, known)
            else:
                yield unknown_key(editor, parent, node, meant_key(node.name, known))


def unknown_key(editor: Editor, parent: Node, node: Node, meant: str | None) -> Problem:
    twin = parent.find(meant) if meant else None
    if meant is None or (twin and twin.value == node.value):
        # It may be a misplaced entry or the mark of one, whose restrictions hold a server back.
        entry = parent if node.name in ("command", "url") else node
        restricted = not twin and any(states_any(each.value) for each in entry.walk())
        remove = None if restricted else Fix(f'Remove "{node.name}"', editor.change(parent, remove=[node]))
        return problem("unknown-key", node.label, f'Saarthi does not know "{node.name}" and ignores it.', remove)
    if twin:
        fix = merging(editor, parent, node, twin)
    else:
        fix = Fix(f'Change to "{meant}"', [editor.replace(node.label, meant)])
    message = f'Unknown key "{node.name}". Did you mean "{meant}"?'
    return problem("unknown-key", node.label, message, fix, severity="error")


def merging(editor: Editor, parent: Node, node: Node, into: Node) -> Fix | None:
    # Two lists of the only tools to enable would each let in what the other leaves out.
    if isinstance(into.value, list) and isinstance(node.value, list) and into.name != "enabledTools":
        return Fix(f'Merge into "{into.name}"', editor.move(parent, node, node.children, into))
    return None


def _unknown_restriction(editor: Editor, parent: Node, node: Node, known: Collection[str]) -> Problem:
    """A guess is offered only if the restriction is still one under that name."""
    for meant in (meant_list(node.name, node.value), meant_key(node.name, known)):
        if meant and meant in known and restricts(meant, node.value) and meant not in ("alwaysAllow", "autoApprove"):
            found = unknown_key(editor, parent, node, meant)
            return replace(found, withholds=found.severity == "error")
    if node.name == "require":
        message = '"require" limits nothing here. Put it under a tool\'s name in "tools", or under "*" for all.'
        return lost_restriction("misplaced-rule", node.label, message)
    message = (
        f'"{node.name}" reads as a restriction, but Saarthi does not know it and cannot apply it. '
        'Use "disabledTools", "enabledTools" or "permission" in the server\'s entry, or remove it.'
    )
    return lost_restriction("unknown-key", node.label, message)


def validate(editor: Editor, model: type[M], value: Any, at: Callable[..., Node]) -> tuple[M | None, list[Problem]]:
    try:
        return model.model_validate(value), []
    except ValidationError as invalid:
        explained = (_explain(editor, at(*error["loc"]), error) for error in invalid.errors(include_url=False))
        return None, capped(explained, at().label)


def _explain(editor: Editor, node: Node, error: ErrorDetails) -> Problem:
    field = next((step for step in reversed(error["loc"]) if isinstance(step, str)), node.name)
    if error["type"] == "literal_error":
        return wrong_choice(editor, node, re.findall(r"'([^']+)'", error.get("ctx", {})["expected"]))
    if error["type"] == "model_type" and error["loc"][:-1] == ("tools",):
        return _wrong_tool_rule(editor, node)
    if error["loc"] == ("sandbox",):
        return wrong_type(editor, node, "bool_type", field)
    if error["type"] in _EXPECTED:
        return wrong_type(editor, node, error["type"], field)
    if field in _TIMEOUTS:
        return _timeout_range(editor, node)
    return problem("wrong-value", node, f'"{field}": {error["msg"].replace("Input", "the value")}.')


def _wrong_tool_rule(editor: Editor, node: Node) -> Problem:
    meant, fix = "deny" if is_refusal(node.value) else node.value, None
    if meant in ("allow", "ask", "deny"):
        fix = Fix(f'Use "permission": "{meant}"', [editor.replace(node, {"permission": meant})])
    message = f'"{node.name}" must be an object such as {{"permission": "deny"}}, not {_describe(node.value)}.'
    return problem("wrong-type", node, message, fix)


def wrong_choice(editor: Editor, node: Node, choices: list[str]) -> Problem:
    meant = _meant_choice(node.value, choices)
    message = f'"{node.name}" must be one of {", ".join(choices)}.' + (f' Did you mean "{meant}"?' if meant else "")
    offered = [meant] if meant else [each for each in choices if each not in _PERMISSIVE]
    if node.value in ("ws", "websocket"):
        message, offered = f"{message} Saarthi has no WebSocket transport.", []
    fixes = [Fix(f'Change to "{each}"', [editor.replace(node, each)]) for each in offered]
    return problem("wrong-value" if isinstance(node.value, str) else "wrong-type", node, message, *fixes)


def _meant_choice(value: Any, choices: list[str]) -> str | None:
    if "deny" in choices and is_refusal(value):
        return "deny"
    typed = str(value)
    synonyms = {word: meant for word, meant in (_VALUE_MEANT | TRANSPORTS).items() if meant in choices}
    found = nearest(typed, [*choices, *synonyms], cutoff=0.8 if "allow" in choices else 0.65)
    meant = found and synonyms.get(found, found)
    # "unallow" is close to "allow" and "null" to "full", so a guess that would loosen a rule has to start alike.
    return None if found and meant in _PERMISSIVE and typed[:1].lower() != found[0] else meant


def wrong_type(editor: Editor, node: Node, expected: str, field: str) -> Problem:
    subject = f'"{node.name}"' if node.key else f'Each item of "{field}"'
    edits = conversion(editor, node, expected, field if node.key else "")
    fix = Fix(f"Change to {_EXPECTED[expected]}", edits) if edits else None
    wanted = _SEVERAL_TYPES[field] if node.name == field and field in _SEVERAL_TYPES else _EXPECTED[expected]
    found = node.value if expected == "int_type" and isinstance(node.value, float) else _describe(node.value)
    return problem("wrong-type", node, f"{subject} must be {wanted}, not {found}.", fix)


def _describe(value: Any) -> str:
    names = {str: "a string", list: "a list", dict: "an object", bool: "a boolean", type(None): "null"}
    return names.get(type(value), "a number")


def _timeout_range(editor: Editor, node: Node) -> Problem:
    message = f'"{node.name}" is in seconds, from 1 to 3600.'
    if 3600 < node.value <= 3_600_000:
        meant = tidy(node.value / 1000)
        message += " This looks like milliseconds."
    elif 0 < node.value <= 1:
        meant = 1
    else:
        # Zero or less usually means "no limit".
        meant = 3600
    return problem("timeout-range", node, message, Fix(f"Change to {meant} seconds", [editor.replace(node, meant)]))
