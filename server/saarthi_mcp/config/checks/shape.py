"""Keys and types: does a value fit its model?"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from saarthi_mcp.config.commands import split_words
from saarthi_mcp.config.models import Model
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, capped, problem
from saarthi_mcp.config.spellings import TRANSPORTS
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
    "mcpServers": ("contextservers",),
}
_KEY_MEANT = {synonym: key for key, synonyms in _SYNONYMS.items() for synonym in synonyms}
_VALUE_MEANT = {
    "always": "allow",
    "yes": "allow",
    "never": "deny",
    "disallow": "deny",
    "denied": "deny",
    "block": "deny",
    "no": "deny",
    "prompt": "ask",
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
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_DURATION = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*(ms|s|m|min)?\s*")
_TIMEOUTS = ("timeout", "connectTimeout")


def meant_key(key: str, known: Collection[str]) -> str | None:
    if key.startswith(("x-", "_", "$")):
        return None
    synonym = _KEY_MEANT.get(re.sub(r"[_-]", "", key).lower())
    return synonym if synonym in known else nearest(key, known)


def unknown_keys(editor: Editor, parent: Node, known: Collection[str], only: Node | None = None) -> Iterator[Problem]:
    for node in [only] if only else parent.children:
        if node.key and node.name not in known and not _COMMENT_KEY.match(node.name):
            yield unknown_key(editor, parent, node, meant_key(node.name, known))


def unknown_key(editor: Editor, parent: Node, node: Node, meant: str | None) -> Problem:
    remove = Fix(f'Remove "{node.name}"', editor.change(parent, remove=[node]))
    twin = parent.find(meant) if meant else None
    if meant is None or (twin and twin.value == node.value):
        return problem("unknown-key", node.label, f'Saarthi does not know "{node.name}" and ignores it.', remove)
    fix = None if twin else Fix(f'Change to "{meant}"', [editor.replace(node.label, meant)])
    if twin and isinstance(twin.value, list) and isinstance(node.value, list):
        fix = Fix(f'Merge into "{meant}"', [*editor.change(twin, add=node.value), *remove.edits])
    return problem(
        "unknown-key", node.label, f'Unknown key "{node.name}". Did you mean "{meant}"?', fix, severity="error"
    )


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
    if error["type"] in _EXPECTED:
        return wrong_type(editor, node, error["type"], field)
    if field in _TIMEOUTS:
        return _timeout_range(editor, node)
    return problem("wrong-value", node, f'"{field}": {error["msg"].replace("Input", "the value")}.')


def wrong_choice(editor: Editor, node: Node, choices: list[str]) -> Problem:
    typed = str(node.value)
    synonyms = {word: meant for word, meant in (_VALUE_MEANT | TRANSPORTS).items() if meant in choices}
    # "disallow" is close to "allow", so a guess that would loosen a rule has to be closer.
    found = nearest(typed, [*choices, *synonyms], cutoff=0.8 if "allow" in choices else 0.65)
    meant = found and synonyms.get(found, found)
    message = f'"{node.name}" must be one of {", ".join(choices)}.' + (f' Did you mean "{meant}"?' if meant else "")
    fixes = [Fix(f'Change to "{each}"', [editor.replace(node, each)]) for each in ([meant] if meant else choices)]
    unsupported = typed in ("ws", "websocket")
    code = "wrong-value" if isinstance(node.value, str) else "wrong-type"
    return problem(
        code, node, message + " Saarthi has no WebSocket transport." * unsupported, *([] if unsupported else fixes)
    )


def wrong_type(editor: Editor, node: Node, expected: str, field: str) -> Problem:
    subject = f'"{node.name}"' if node.key else f'Each item of "{field}"'
    meant = _converted(node.value, expected, field if node.key else "")
    fix = None if meant is None else Fix(f"Change to {_EXPECTED[expected]}", [editor.replace(node, meant)])
    return problem("wrong-type", node, f"{subject} must be {_EXPECTED[expected]}, not {_describe(node.value)}.", fix)


def _describe(value: Any) -> str:
    names = {str: "a string", list: "a list", dict: "an object", bool: "a boolean", type(None): "null"}
    return names.get(type(value), "a number")


def _converted(value: Any, expected: str, field: str) -> Any:
    match expected, value:
        case "list_type", str():
            return split_words(value) if field == "args" else value.replace(",", " ").split()
        case "list_type", True if field == "alwaysAllow":
            return ["*"]
        case "list_type", int() | float() if field == "args":
            return [value]
        case "list_type", None | False if field != "enabledTools":
            return []
        case "dict_type" | "model_type", None | False | ["*"]:
            return {}
        case "model_type", "ask" | "allow" | "deny":
            return {"permission": value}
        case "dict_type", list() | str() if field in ("env", "headers"):
            return _pairs([value] if isinstance(value, str) else value, "=" if field == "env" else ":")
        case "bool_type", str() | int():
            return _BOOLEANS.get(str(value).lower())
        case "float_type" | "int_type", str() if duration := _DURATION.fullmatch(value):
            return _tidy(float(duration[1]) * {"ms": 0.001, "m": 60, "min": 60}.get(duration[2], 1))
        case "string_type", int() | float() if not isinstance(value, bool):
            return str(value)
        case "string_type", [str() as only]:
            return only
    return None


def _pairs(items: list[Any], separator: str) -> dict[str, Any] | None:
    pairs: dict[str, Any] = {}
    for item in items:
        match item:
            case str() if separator in item:
                name, _, value = item.partition(separator)
                pairs[name.strip()] = value.strip()
            case {"name": str() as name, "value": value}:
                pairs[name] = value
            case _:
                return None
    return pairs


def _timeout_range(editor: Editor, node: Node) -> Problem:
    in_milliseconds = 3600 < node.value <= 3_600_000
    meant = _tidy(node.value / 1000) if in_milliseconds else 3600 if node.value > 1 or node.value <= 0 else 1
    message = f'"{node.name}" is in seconds, from 1 to 3600.' + (" This looks like milliseconds." * in_milliseconds)
    return problem("timeout-range", node, message, Fix(f"Change to {meant} seconds", [editor.replace(node, meant)]))


def _tidy(number: float) -> float:
    return int(number) if number.is_integer() else number
