"""The argument check accepts what is valid, and no schema can keep it busy."""

import gc
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from saarthi_mcp.host.catalog.arguments import mismatches

# Each would take hours if the check had no bound.
pytestmark = pytest.mark.timeout(60)
BACKTRACKING, NEARLY = "^(a+)+$", "a" * 60 + "!"


@pytest.fixture(autouse=True, scope="module")
def no_garbage_collection():
    """One full collection of a long test run's heap can use up a check's whole time."""
    gc.disable()
    yield
    gc.enable()


def check(schema, value, **root):
    return [message for _, message in mismatches({"type": "object", "properties": {"x": schema}, **root}, {"x": value})]


@given(st.integers(-(10**9), 10**9), st.sampled_from(["0.01", "0.1", "0.05", "0.0001", "2.5"]))
def test_a_multiple_is_counted_in_decimals(times, step):
    schema = {"multipleOf": float(step)}
    assert check(schema, float(Decimal(step) * times)) == []
    assert check(schema, float(Decimal(step) * (times + Decimal("0.5")))) != []


def test_a_step_that_is_exact_only_in_binary_is_accepted_too():
    assert check({"multipleOf": 2**-30}, 1) == []


SMALL_JSON = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.0, "", "a", "1"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "ab", "b"]), inner, max_size=2),
    max_leaves=6,
)


@pytest.mark.parametrize(
    "schema",
    [
        {"patternProperties": {"^a": {"type": "string"}}, "additionalProperties": False},
        {
            "properties": {"b": {}},
            "patternProperties": {"b$": {"type": "null"}},
            "additionalProperties": {"type": "array"},
        },
    ],
)
@given(value=SMALL_JSON)
def test_key_patterns_are_judged_as_the_library_does(schema, value):
    assert (check(schema, value) == []) == Draft202012Validator(schema).is_valid(value)


@given(SMALL_JSON, SMALL_JSON)
def test_items_are_the_same_exactly_when_json_schema_says_so(first, second):
    assert (check({"uniqueItems": True}, [first, second]) != []) == Draft202012Validator({"const": first}).is_valid(
        second
    )


def test_many_unique_objects_are_checked():
    items = [{"id": number} for number in range(5_000)]
    assert check({"uniqueItems": True}, items) == []
    assert check({"uniqueItems": True}, [*items, {"id": 4_999}]) == ["$.x: the list has the same item twice"]


@pytest.mark.parametrize("dialect", [{}, {"$schema": "http://json-schema.org/draft-07/schema#"}])
def test_a_recursive_choice_is_left_to_the_server(dialect):
    node, value = {"$ref": "#/$defs/node"}, {}
    variants = [{"properties": {"child": node, "kind": {"const": kind}}} for kind in range(5)]
    for _ in range(20):
        value = {"child": value, "kind": 4}
    assert check(node, value, **{"$defs": {"node": {**dialect, "oneOf": variants}}}) == []


@pytest.mark.parametrize(
    ("schema", "value", "fits"),
    [
        ({"patternProperties": {BACKTRACKING: {"type": "null"}}}, {NEARLY: 1}, True),
        ({"patternProperties": {BACKTRACKING: {}}, "additionalProperties": False}, {NEARLY: 1}, False),
        ({"patternProperties": {BACKTRACKING: {}}, "unevaluatedProperties": False}, {NEARLY: 1}, True),
        ({"patternProperties": {"(?=a)" + BACKTRACKING: {}}, "additionalProperties": False}, {NEARLY: 1}, True),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "pattern": BACKTRACKING}, NEARLY, False),
        ({"items": True, "unevaluatedItems": False}, [0] * 500_000, True),
    ],
    ids=["keys", "additional", "unevaluated", "lookahead", "own dialect", "long list"],
)
def test_no_pattern_or_size_keeps_it_busy(schema, value, fits):
    assert (check(schema, value) == []) == fits
