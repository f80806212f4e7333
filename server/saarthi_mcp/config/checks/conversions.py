"""Edits that give a value of the wrong type the right one. They keep its comments, its digits and its meaning."""

import re
from typing import Any

from saarthi_mcp.config.values.commands import split_words
from saarthi_mcp.jsonc.edits import Editor, Verbatim, quote
from saarthi_mcp.jsonc.tree import Edit, Node

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_DURATION = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*(ms|s|m|min)?\s*")
# Elsewhere, as for "tools", false means "none of it", which an empty object does not.
_EMPTY_IF_FALSE = ("env", "headers", "oauth", "arguments", "mcpServers", "servers", "profiles")
_SEPARATORS = {"env": "=", "headers": ":"}


def conversion(editor: Editor, node: Node, expected: str, field: str) -> list[Edit]:
    """`expected` is pydantic's name for the error. Empty if the meaning is not plain."""
    if expected == "dict_type" and field in _SEPARATORS and node.value and isinstance(node.value, list):
        return _pairs_as_object(editor, node, _SEPARATORS[field])
    meant = _converted(node.value, editor.source(node), expected, field)
    return [] if meant is None else [editor.replace(node, meant)]


def tidy(number: float) -> float:
    return int(number) if number.is_integer() else number


def _converted(value: Any, source: Verbatim, expected: str, field: str) -> Any:
    match expected, value:
        case "list_type", str() if field in ("roots", "watchPaths"):
            return [value]
        case "list_type", str():
            words = split_words(value) if field == "args" else value.replace(",", " ").split()
            return words if words or field != "enabledTools" else None
        case "list_type", True:
            return ["*"] if field == "alwaysAllow" else None
        case "list_type", None | False:
            return [] if field != "enabledTools" else None
        case "list_type", int() | float() if field == "args":
            return [source]
        case "dict_type" | "model_type", None:
            return {}
        case "dict_type" | "model_type", False | [] if field in _EMPTY_IF_FALSE:
            return {}
        case "dict_type", ["*"] if field == "tools":
            return {}
        case "dict_type", str() if field in _SEPARATORS and _SEPARATORS[field] in value:
            return dict([_split_pair(value, _SEPARATORS[field])])
        case "bool_type", str() | int():
            return _BOOLEANS.get(str(value).lower())
        case "float_type" | "int_type", str() if duration := _DURATION.fullmatch(value):
            return tidy(float(duration[1]) * {"ms": 0.001, "m": 60, "min": 60}.get(duration[2], 1))
        case "string_type", int() | float() if not isinstance(value, bool):
            return str(source)
        case "string_type", [str() as only]:
            return only
    return None


def _pairs_as_object(editor: Editor, node: Node, separator: str) -> list[Edit]:
    edits = editor.braces_for_brackets(node)
    for item in node.children:
        match item.value, item.find("value"):
            case str() as pair, _ if separator in pair:
                name, value = map(quote, _split_pair(pair, separator))
            case {"name": str() as key}, Node() as given:
                name, value = quote(key), editor.source(given)
            case _:
                return []
        edits.append(editor.replace(item, Verbatim(f"{name}: {value}")))
    return edits


def _split_pair(pair: str, separator: str) -> tuple[str, str]:
    name, _, value = pair.partition(separator)
    return name.strip(), value.strip()
