"""One file of checks, read and checked as far as its text alone allows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from saarthi_mcp.config.checks.shape import is_comment_key, validate, wrong_type
from saarthi_mcp.config.checks.source import backslash_problems
from saarthi_mcp.config.documents.files import ConfigFile, Location, syntax_problems
from saarthi_mcp.config.format.models import Model
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, capped, first_error, problem
from saarthi_mcp.config.saved_checks.models import Check, CheckFileModel, Expectation, keys_in
from saarthi_mcp.config.text_files import TOO_LARGE
from saarthi_mcp.config.values.regexes import linear_matcher
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import Document, Node
from saarthi_mcp.limits import CHECKS_PER_FILE, CONFIG_BYTES

_MEANT = {
    **dict.fromkeys(["args", "params", "input"], "arguments"),
    **dict.fromkeys(["expected", "expects", "assert"], "expect"),
    **dict.fromkeys(["text", "includes"], "contains"),
    **dict.fromkeys(["regex", "pattern"], "matches"),
    **dict.fromkeys(["outputSchema", "jsonSchema"], "schema"),
    "structuredContent": "structured",
    "error": "isError",
    "tests": "checks",
}
_SCHEMA_KEYWORDS = {
    *("$ref", "type", "const", "enum", "allOf", "anyOf", "oneOf", "not", "if", "pattern", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "required", "properties"),
    *("patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames", "dependentRequired"),
    *("dependentSchemas", "minProperties", "maxProperties", "items", "prefixItems", "unevaluatedItems", "contains"),
    *("minItems", "maxItems", "uniqueItems"),
}
_EXAMPLE = '{"checks": [{"server": "calc", "tool": "add", "expect": {"contains": "42"}}]}'
_NOTHING_EXPECTED = (
    'This check expects nothing, so it would always pass. Give "expect" one of "contains", "matches", "isError", '
    '"structured" and "schema".'
)


@dataclass(eq=False)
class WrittenCheck:
    node: Node
    # Its name, with a number if an earlier check has the same.
    name: str
    # None while it has an error.
    check: Check | None
    problems: list[Problem]

    def text_of(self, key: str) -> str:
        value = self.node.value.get(key) if isinstance(self.node.value, dict) else None
        return value if isinstance(value, str) else ""


@dataclass(eq=False)
class CheckFile(ConfigFile):
    """A config file that has checks in place of servers."""

    checks: list[WrittenCheck] = field(default_factory=list)


def unreadable_checks(location: Location, message: str) -> CheckFile:
    fault = problem("syntax", Node(0, 0, None), message)
    return CheckFile(location, Document("", None), [fault], fault)


def read_checks(location: Location, text: str) -> CheckFile:
    if len(text) > CONFIG_BYTES:
        return unreadable_checks(location, TOO_LARGE)
    document = parse(text)
    file = CheckFile(location, document, list(syntax_problems(document)))
    root, editor = document.root, Editor(document)
    if not any(each.confusing for each in document.problems):
        opening = Node(root.start, root.start + 1, None) if root else Node(0, 0, None)
        file.problems += capped(_around_checks(editor, text, root, opening), opening)
    file.fault = first_error(file.problems)
    listed = root and root.find("checks")
    if listed and isinstance(listed.value, list) and not any(each.confusing for each in document.problems):
        file.checks = list(_read_each(editor, listed.children[:CHECKS_PER_FILE]))
    return file


def _around_checks(editor: Editor, text: str, root: Node | None, opening: Node) -> Iterator[Problem]:
    if root is None or not isinstance(root.value, dict):
        yield problem("wrong-type", opening, f"The file must be one object, such as {_EXAMPLE}.")
        return
    yield from (keys := list(_key_problems(editor, root, CheckFileModel)))
    yield from backslash_problems(editor, text, root)
    if (listed := root.find("checks")) is None:
        yield from [] if keys else [problem("incomplete-check", opening, f'It lacks "checks", as in {_EXAMPLE}.')]
    elif not isinstance(listed.value, list):
        yield wrong_type(editor, listed, "list_type", "checks")
    elif len(listed.children) > CHECKS_PER_FILE:
        message = f"The file has {len(listed.children):,} checks; the limit is {CHECKS_PER_FILE:,}. Split it."
        yield problem("wrong-value", listed.label, message)


def _read_each(editor: Editor, nodes: Sequence[Node]) -> Iterator[WrittenCheck]:
    taken = Counter[str]()
    for node in nodes:
        check, problems = _read_one(editor, node)
        written = WrittenCheck(node, "", None if first_error(problems) else check, problems)
        name = written.name = written.text_of("name") or written.text_of("tool") or "check"
        while written.name in taken:
            taken[name] += 1
            written.name = f"{name} ({taken[name]})"
        taken[written.name] = 1
        yield written


def _read_one(editor: Editor, node: Node) -> tuple[Check | None, list[Problem]]:
    opening = Node(node.start, node.start + 1, None)
    if not isinstance(node.value, dict):
        return None, [wrong_type(editor, node, "model_type", "checks")]
    expect = node.find("expect")
    inner = _key_problems(editor, expect, Expectation) if expect and isinstance(expect.value, dict) else ()
    if misspelt := capped([*_key_problems(editor, node, Check), *inner], opening):
        return None, misspelt
    if missing := [key for key in ("server", "tool") if key not in node.value]:
        return None, [
            problem("incomplete-check", opening, f'Say which {key} to call, with "{key}".') for key in missing
        ]
    if expect is None:
        fix = Fix("Expect that the call succeeds", editor.change(node, add={"expect": {"isError": False}}))
        return None, [problem("incomplete-check", opening, _NOTHING_EXPECTED, fix)]
    check, problems = validate(editor, Check, node.value, node.nearest)
    return check, list(_expectation_problems(editor, check.expect, expect)) if check else problems


def _key_problems(editor: Editor, parent: Node, model: type[Model]) -> Iterator[Problem]:
    """All are errors, as an expectation that is ignored would let a check pass."""
    known, winners = keys_in(model), parent.members()
    for node in parent.children:
        if not node.key or is_comment_key(node.name) or node.name == "$schema":
            continue
        if node.name not in known:
            meant = _MEANT[node.name] if _MEANT.get(node.name) in known else nearest(node.name, known, cutoff=0.7)
            fix = meant and meant not in winners and Fix(f'Change to "{meant}"', [editor.replace(node.label, meant)])
            if model is Check and node.name in keys_in(Expectation):
                advice = 'Put it inside "expect".'
            else:
                advice = f'Did you mean "{meant}"?' if meant else f"The keys here are: {', '.join(known)}."
            yield problem(
                "unknown-key", node.label, f'Unknown key "{node.name}". {advice}', fix or None, severity="error"
            )
        elif winners[node.name] is not node:
            advice = "Put the texts in one list." if node.name == "contains" else "Keep one."
            message = f'"{node.name}" appears again below, and only the last would count. {advice}'
            yield replace(problem("duplicate-key", node.label, message), severity="error")


def _expectation_problems(editor: Editor, expect: Expectation, node: Node) -> Iterator[Problem]:
    stated = [each for each in node.children if each.name in keys_in(Expectation)]
    if not stated:
        fix = Fix("Expect that the call succeeds", editor.change(node, add={"isError": False}))
        yield problem("incomplete-check", node.label, _NOTHING_EXPECTED, fix)
    for each in stated:
        has_empty_text = each.name == "contains" and "" in (expect.contains or ())
        is_a_value = each.name == "structured" and each.value != {}
        if not is_a_value and (has_empty_text or each.value in (None, "", [], {})):
            message = f'An empty "{each.name}" expects nothing. Fill it in, or remove it.'
            yield problem("incomplete-check", each, message)
    schema = node.find("schema")
    if schema and expect.json_schema and not _SCHEMA_KEYWORDS.intersection(expect.json_schema):
        message = 'This schema has no keyword that limits a value, so all would fit. Put keys under "properties".'
        yield problem("incomplete-check", schema.label, message)
    in_schema = (each for each in schema.walk() if each.name == "pattern") if schema else ()
    for each in filter(None, [node.find("matches"), *in_schema]):
        if isinstance(each.value, str) and linear_matcher(each.value) is None:
            message = (
                "Saarthi cannot run this regular expression. Mend it, or take out look-arounds and back-references."
            )
            yield problem("wrong-value", each, message)
