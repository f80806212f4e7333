"""Reading a file of checks, and judging a result."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.saved_checks.judging import misses
from saarthi_mcp.config.saved_checks.models import Expectation
from saarthi_mcp.config.saved_checks.project_dir import as_written, with_project_dir
from saarthi_mcp.config.saved_checks.reading import read_checks
from saarthi_mcp.jsonc.tree import apply_edits

PROJECT = Path("/shop").absolute()
CALL = '"server": "a", "tool": "t"'
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["checks", "server", "tool", "name", "expect", "contains", "schema", "x"]), inner
        )
    ),
)


def problems(text):
    file = read_checks(Location(PROJECT / ".saarthi/checks/a.json", PROJECT), text)
    return [*file.problems, *(each for written in file.checks for each in written.problems)]


def one(fields):
    return f'{{"checks": [{{{fields}}}]}}'


@pytest.mark.parametrize(
    ("text", "code", "marked", "is_mended"),
    [
        ("", "wrong-type", "", False),
        ("[]", "wrong-type", "[", False),
        ("{}", "incomplete-check", "{", False),
        ('{"tests": []}', "unknown-key", '"tests"', True),
        (one(CALL), "incomplete-check", "{", True),
        (one(f'{CALL}, "expect": {{}}'), "incomplete-check", '"expect"', True),
        (one(f'{CALL}, "expect": {{"contains": ""}}'), "incomplete-check", '""', False),
        (one(f'{CALL}, "expect": {{"contains": []}}'), "incomplete-check", "[]", False),
        (one(f'{CALL}, "expect": {{"structured": {{}}}}'), "incomplete-check", "{}", False),
        (one(f'{CALL}, "expect": {{"isError": null}}'), "incomplete-check", "null", False),
        (one(f'{CALL}, "expect": {{"contain": "x"}}'), "unknown-key", '"contain"', True),
        (one(f'{CALL}, "expect": {{"contains": 42}}'), "wrong-type", "42", True),
        (one(f'{CALL}, "expect": {{"isError": "true"}}'), "wrong-type", '"true"', True),
        (one(f'{CALL}, "expect": {{"contains": "a", "contains": "b"}}'), "duplicate-key", '"contains"', False),
        (one(f'{CALL}, "expect": {{"matches": "(a"}}'), "wrong-value", '"(a"', False),
        (one(f'{CALL}, "expect": {{"schema": {{"pattern": "(?=a)"}}}}'), "wrong-value", '"(?=a)"', False),
        (one(f'{CALL}, "expect": {{"schema": {{"n": {{"type": "integer"}}}}}}'), "incomplete-check", '"schema"', False),
        (one(f'{CALL}, "args": {{}}, "expect": {{"contains": "x"}}'), "unknown-key", '"args"', True),
        (one(f'{CALL}, "contains": "x"'), "unknown-key", '"contains"', False),
        (one('"tool": "t", "expect": {"contains": "x"}'), "incomplete-check", "{", False),
    ],
)
def test_a_mistake_is_an_error_on_its_token(text, code, marked, is_mended):
    (found,) = problems(text)
    assert (found.code, found.severity, text[found.start : found.end]) == (code, "error", marked)
    assert bool(found.fixes) == is_mended
    if is_mended:
        assert problems(apply_edits(text, found.fixes[0].edits)) == []


def test_comments_and_values_that_look_empty_are_no_mistakes():
    assert problems(one(f'/* why */ {CALL}, "//": 1, "expect": {{"isError": false, "structured": [],}}')) == []


@given(VALUES)
def test_any_json_gives_checks_or_problems(value):
    for whole in (value, {"checks": [value]}, {"checks": [{"server": "a", "tool": "t", "expect": value}]}):
        file = read_checks(Location(PROJECT), json.dumps(whole))
        assert all(each.check or each.problems for each in file.checks)


def test_checks_of_one_name_are_told_apart():
    names = ["a", "a", "a (2)", "a"]
    file = read_checks(Location(PROJECT), json.dumps({"checks": [{"name": each} for each in names]}))
    assert [each.name for each in file.checks] == ["a", "a (2)", "a (2) (2)", "a (3)"]


def missed(expect, **result):
    return [each.key for each in misses(Expectation.model_validate(expect), result)]


@pytest.mark.parametrize(
    ("wanted", "found", "fits"),
    [
        ({"a": 1}, {"a": 1.0, "b": 2}, True),
        ({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}]}, True),
        ({"a": 1}, {"a": True}, False),
        ({"a": None}, {}, False),
        ({"a": "1"}, {"a": 1}, False),
        ({"a": [1]}, {"a": [1, 2]}, False),
        ({"a": [1, 2]}, {"a": [2, 1]}, False),
        ({"a": {}}, {"a": []}, False),
    ],
)
def test_structured_is_a_subset(wanted, found, fits):
    assert missed({"structured": wanted}, structuredContent=found) == ([] if fits else ["structured"])


def test_a_diff_leaves_out_what_was_not_asked():
    (miss,) = misses(Expectation(structured={"a": 1, "b": 2}), {"structuredContent": {"z": 0, "b": 3, "a": 1.0}})
    assert json.loads(miss.actual) == {"a": 1, "b": 3}
    assert miss.message.endswith("$.b.")


def test_an_error_passes_only_where_it_is_expected():
    content = [{"type": "text", "text": "No such city: 42"}]
    assert missed({"contains": "42"}, content=content, isError=True) == ["isError"]
    assert missed({"contains": "42", "isError": True}, content=content, isError=True) == []
    assert missed({"isError": True}, content=content) == ["isError"]
    assert missed({"contains": ["city", "43"], "matches": r"^No.*\d$"}, content=content) == ["contains"]
    assert missed({"schema": {"type": "object"}}, content=content) == ["schema"]


@given(st.lists(st.sampled_from(["$", "${projectDir}", "${HOME}", str(PROJECT), "/", "x"]), max_size=4).map("".join))
def test_saved_arguments_come_back_as_they_were(text):
    (back,) = with_project_dir(as_written({"a": [text]}, PROJECT), PROJECT)["a"]
    assert back.replace(os.sep, "/") == text.replace(os.sep, "/")
