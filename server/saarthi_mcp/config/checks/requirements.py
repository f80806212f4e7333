"""Rules on arguments that would not hold as they are written."""

import re
from collections.abc import Iterator

from saarthi_mcp.config.checks.shape import wrong_type
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.format.requirements import KEYWORDS, schemas_in
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, lost_restriction
from saarthi_mcp.config.values.regexes import linear_matcher
from saarthi_mcp.jsonc.tree import Node
from saarthi_mcp.wire import Json

_OTHER_WORDS = {"within": "inside", "under": "inside", "in": "enum", "equals": "const", "regex": "pattern"}
# JSON Schema ignores each of these unless one of the others stands beside it.
_COMPANIONS = {
    "if": ("then", "else"),
    "then": ("if",),
    "else": ("if",),
    "minContains": ("contains",),
    "maxContains": ("contains",),
}


def requirement_problems(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    for tool, rule in config.tools.items():
        for argument, schema in rule.require.items():
            node = entry.at("tools", tool, "require", argument)
            if not isinstance(schema, dict):
                yield _not_a_schema(entry, node)
                continue
            own = [each for path, inner in schemas_in(schema) for each in _keyword_problems(entry, node.nearest(*path))]
            yield from own or _schema_problems(node, schema)


def _not_a_schema(entry: Entry, node: Node) -> Problem:
    keyword = "enum" if isinstance(node.value, list) else "const"
    fix = Fix(f'Put it in "{keyword}"', [entry.editor.replace(node, {keyword: node.value})])
    message = f'The rule for "{node.name}" must be an object, such as {{"enum": ["a"]}} or {{"inside": ["docs"]}}.'
    return lost_restriction("wrong-type", node, message, fix)


def _keyword_problems(entry: Entry, schema: Node) -> Iterator[Problem]:
    for node in schema.members().values():
        if node.name not in KEYWORDS:
            meant = _OTHER_WORDS.get(node.name) or nearest(node.name, KEYWORDS - schema.value.keys())
            advice = f'Did you mean "{meant}"?' if meant else 'Use "enum", "pattern", "inside" or another keyword.'
            fix = Fix(f'Change to "{meant}"', [entry.editor.replace(node.label, meant)]) if meant else None
            yield lost_restriction("unknown-key", node.label, f'A rule cannot check "{node.name}". {advice}', fix)
        elif (needed := _COMPANIONS.get(node.name)) and schema.value.keys().isdisjoint(needed):
            yield lost_restriction("wrong-value", node.label, f'"{node.name}" checks nothing without "{needed[0]}".')
        elif node.name == "inside":
            yield from folder_list_problems(entry, node)
        elif node.name == "pattern":
            yield from _expression_problems(node)
        elif node.name == "patternProperties":
            yield from (each for key in node.members().values() for each in _expression_problems(key.label))


def folder_list_problems(entry: Entry, folders: Node) -> Iterator[Problem]:
    if not isinstance(folders.value, list):
        yield wrong_type(entry.editor, folders, "list_type", folders.name)
        return
    for item in folders.children:
        if not isinstance(item.value, str):
            yield wrong_type(entry.editor, item, "string_type", folders.name)
        elif not item.value.strip() or "*" in item.value or "\0" in item.value:
            folder = re.sub(r"[/\\]\*[*/\\]*$", "", item.value)
            fix = Fix("Name the folder", [entry.editor.replace(item, folder)])
            message = "Give a path without a pattern. Everything in a folder counts."
            yield lost_restriction("wrong-value", item, message, fix if folder.strip() and "*" not in folder else None)


def _expression_problems(node: Node) -> Iterator[Problem]:
    if isinstance(node.value, str) and linear_matcher(node.value) is None:
        message = 'This regular expression is wrong, or looks ahead, behind or back. To exclude text, use "not".'
        yield lost_restriction("wrong-value", node, message)


def _schema_problems(node: Node, schema: Json) -> Iterator[Problem]:
    # Most rules need no more, and a start is quicker without the library.
    if all(key == "inside" or (key == "enum" and isinstance(value, list)) for key, value in schema.items()):
        return
    from jsonschema import Draft202012Validator

    error = next(Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(schema), None)
    if error:
        yield lost_restriction("wrong-value", node.nearest(*error.path), f"This is no JSON Schema: {error.message}.")
