import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saarthi_mcp.jsonc.edits import Editor, with_value
from saarthi_mcp.jsonc.formatting import format_document
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import apply_edits

SCALARS = ["1.10", "1234567890123456789", "-0", "1E+2", "true", "null", r'"\u00e9\/\\"', '" // 🙂 /* , "', '"\u2028"']
GAPS = ["", "", "", " ", "\t ", "\n", " \n\n\n  ", " /* a  b */ ", "/**/", "/* a\n   b */", ' // "c", ] \n', "\n//\n"]
gaps = st.sampled_from(GAPS)
steps = st.sampled_from(["  ", "    ", "\t"])
keys = st.sampled_from("abc")
values = st.recursive(
    st.integers() | st.text("xé", max_size=45),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=12,
)


@st.composite
def documents(draw):
    """With duplicate keys, trailing commas, and comments between any two tokens."""

    def tokens(depth):
        opener = draw(st.sampled_from(["", "{", "["])) if depth < 3 else ""
        if not opener:
            return [draw(st.sampled_from(SCALARS))]
        body = []
        for _ in range(draw(st.integers(0, 3))):
            body += [*([f'"{draw(keys)}"', ":"] if opener == "{" else []), *tokens(depth + 1), ","]
        return [opener, *(body if draw(st.booleans()) else body[:-1]), "}" if opener == "{" else "]"]

    text = "".join(draw(gaps) + token for token in [*tokens(0), ""])
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))


def formatted(text, step="  ", **options):
    return apply_edits(text, format_document(text, step, **options))


def words(text):
    return re.findall(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/|[^ \t\r\n]', text, re.DOTALL)


def assigned(text, value):
    return apply_edits(text, Editor(parse(text)).assign_root(value))


@given(documents(), steps)
def test_only_white_space_changes_and_only_once(text, step):
    edits = format_document(text, step)
    result = apply_edits(text, edits)
    assert words(result) == words(text)
    assert parse(result.removeprefix("\ufeff")).problems == []
    assert set(re.findall(r"\r\n?|\n", result)) <= (set(re.findall(r"\r\n?|\n", text)) or {"\n"})
    assert format_document(result, step) == []
    for edit in edits:
        assert text[edit.start : edit.end] != edit.text
        assert "\r\n" not in (text[edit.start - 1 : edit.start + 1], text[edit.end - 1 : edit.end + 1])


@given(st.dictionaries(keys, values), keys, values | st.none())
def test_what_saarthi_writes_is_formatted_already(value, key, new):
    written = assigned("", {"mcpServers": value})
    assert formatted(json.dumps({"mcpServers": value}, ensure_ascii=False) + "\n") == written
    if new is None or key not in value:
        edited = assigned(written, {"mcpServers": with_value(value, (key,), new)})
        assert formatted(edited) == edited


@pytest.mark.parametrize("length", [80, 81])
def test_a_list_is_spread_at_the_length_at_which_edits_spread_it(length):
    value = ["x" * (length - len('["", 1]')), 1]
    assert formatted(json.dumps(value) + "\n") == assigned("", value)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a":{ },"b":[ 1,2 ]}', '{\n  "a": {},\n  "b": [1, 2]\n}'),
        ("[1,\n2]", "[\n  1,\n  2\n]"),
        ('{"a"\n:\n1\n,}', '{\n  "a": 1,\n}'),
        ('\n\n{\n\n"a": 1,  \n\n\n"b": 2\n\n}\n\n\n', '{\n  "a": 1,\n\n  "b": 2\n}\n'),
        (
            '// top\n{// one\n"a": 1,// two\n// three\n}// end',
            '// top\n{ // one\n  "a": 1, // two\n  // three\n} // end',
        ),
        ('{"a": 1, /* b */ "b": [/* c */2]}', '{\n  "a": 1,\n  /* b */ "b": [/* c */ 2]\n}'),
        ('{\r\n"a": 1,\n"b": 2}', '{\r\n  "a": 1,\n  "b": 2\r\n}'),
        ("", ""),
        ("  // only this\n", "// only this\n"),
    ],
)
def test_the_layout(before, after):
    assert formatted(before) == after


def test_an_edit_holds_only_what_differs():
    assert format_document('{ \n  "a": 1,\n "b": 2\n}', "  ") == [(1, 2, ""), (13, 13, " ")]


@pytest.mark.parametrize("text", ['{"a":1 "b":2}', '{"a":[1}', "{'a':1}", '{"a":1} /* open', "[" * 100 + " ]" * 100])
def test_a_text_with_a_syntax_error_is_left_alone(text):
    assert formatted(text) == text
