import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saarthi_mcp import wire
from saarthi_mcp.jsonc.cursor import locate
from saarthi_mcp.jsonc.edits import Editor, with_value
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import apply_edits

scalars = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8)
)
keys = st.sampled_from("abcd") | st.text(max_size=3)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=4), max_leaves=15
)
PIECES = [
    *"{}[]:,\"'\\\n\r \t#=;“”`",
    "//",
    "/*",
    "*/",
    '"a"',
    "1",
    "-",
    "1e",
    "true",
    "...",
    "<<<<<<<",
    "=======",
    "\xa0",
    "C:\\",
    "\ud800",
    "x",
]
mangled = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text()


@st.composite
def as_people_write(draw, value):
    """JSONC for a value, with comments, odd spacing and trailing commas."""

    def gap():
        return draw(st.sampled_from(["", " ", "\n  ", "\r\n\t", " /* c */ ", " // c\n"]))

    def write(item):
        if not isinstance(item, dict | list):
            return json.dumps(item)
        is_object = isinstance(item, dict)
        parts = (
            [f"{json.dumps(key)}{gap()}:{gap()}{write(item[key])}" for key in item] if is_object else map(write, item)
        )
        body = ",".join(gap() + part + gap() for part in parts)
        return "{["[not is_object] + body + ("," if item and draw(st.booleans()) else "") + gap() + "}]"[not is_object]

    return gap() + write(value) + gap()


def assigned(text, value):
    return apply_edits(text, Editor(parse(text)).assign_root(value))


@given(values, st.sampled_from([None, 2]), st.booleans())
def test_the_parser_agrees_with_json(value, indent, ascii_only):
    text = json.dumps(value, indent=indent, ensure_ascii=ascii_only)
    document = parse(text)
    assert document.root.value == value
    assert document.problems == []
    assert all(json.loads(text[node.start : node.end]) == node.value for node in document.root.walk())


@given(mangled)
def test_the_parser_never_raises_and_accepts_only_what_json_does(text):
    document = parse(text)
    assert all(0 <= each.start <= each.end <= len(text) for each in document.problems)
    assert locate(text, len(text) // 2).start <= len(text)
    try:
        expected = json.loads(text, parse_constant=int)
    except ValueError:
        assert document.problems or document.root is None or "/" in text or "," in text
    else:
        assert document.root.value == expected
        assert document.problems == []


@given(st.data(), values, values)
def test_any_value_can_be_edited_into_any_other(data, old, new):
    result = parse(assigned(data.draw(as_people_write(old)), new))
    assert result.root.value == new
    assert result.problems == []


@given(st.data(), st.dictionaries(keys, values, max_size=4), keys, values)
def test_an_edit_changes_only_its_target(data, old, key, new):
    text = data.draw(as_people_write(old))
    before = parse(text).root
    result = assigned(text, with_value(before.value, (key,), new))
    for name, node in before.members().items():
        assert name == key or text[node.label.start : node.end] in result
    target = before.find(key)
    inside = text[target.label.start : target.end] if target else ""
    assert result.count(" c") - json.dumps(new).count(" c") >= text.count(" c") - inside.count(" c")


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("", {"a": {"b": [1]}}, '{\n  "a": {\n    "b": [1]\n  }\n}\n'),
        ("// mine", {"a": 1}, '// mine\n{\n  "a": 1\n}\n'),
        ('{"a": 1}', {"a": 1, "b": {"c": 2}}, '{"a": 1, "b": {"c": 2}}'),
        (
            '{\r\n\t"a": 1 // one\r\n}',
            {"a": 1, "b": {"c": 2}},
            '{\r\n\t"a": 1, // one\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}',
        ),
        ('{\n  "a": 1,\n}', {"a": 1, "b": 2}, '{\n  "a": 1,\n  "b": 2,\n}'),
        ('{\n  "a": 1,\n  // about b\n  "b": 2\n}', {"b": 2}, '{\n  // about b\n  "b": 2\n}'),
        ('{\n  "a": 1,\n  "b": 2\n}', {"a": 1}, '{\n  "a": 1\n}'),
        ('{"a": 1, "a": 2, "b": 3}', {"b": 3}, '{"b": 3}'),
        ('["x", /* why */ "y"]', ["x", "y", "z"], '["x", /* why */ "y", "z"]'),
        ('{"a": 1.50, "b": 1}', {"a": 1.5, "b": True}, '{"a": 1.50, "b": true}'),
    ],
)
def test_edits_follow_the_style_around_them(before, value, after):
    assert assigned(before, value) == after


@given(st.text(alphabet="a🙂\n\u2028é"), st.data())
def test_positions_count_utf16_units_and_convert_back(text, data):
    offset = data.draw(st.integers(0, len(text)))
    lines = text[:offset].split("\n")
    position = (len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
    assert LineIndex(text).position(offset) == position
    assert LineIndex(text).offset(*position) == offset


@given(values | st.lists(st.text(alphabet='[]{}"\\')), st.integers(0, 4))
def test_nesting_is_measured_without_parsing(value, limit):
    def depth(item):
        children = item.values() if isinstance(item, dict) else item if isinstance(item, list) else None
        return 0 if children is None else 1 + max(map(depth, children), default=0)

    assert wire.nests_deeper(json.dumps(value).encode(), limit) == (depth(value) > limit)
