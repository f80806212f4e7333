"""A JSON Schema validator that a server's schema cannot keep busy, and that counts in decimals as people do."""

import threading
import time
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import attrs
from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from saarthi_mcp import wire
from saarthi_mcp.config.values.regexes import linear_matcher
from saarthi_mcp.limits import ARGUMENT_CHECK_SECONDS
from saarthi_mcp.wire import Json

# The library's "unevaluated" keywords take quadratic time, and match keys with Python's backtracking engine.
_MOST_UNEVALUATED = 1_000
_state = threading.local()


class Undecided(Exception):
    """The check is too costly, so the server decides."""


class InvalidSchema(Exception):
    pass


def errors_in(schema: Json, value: Any) -> Iterator[ValidationError]:
    """Nothing if the schema is not valid."""
    validator = _validator(wire.encode(schema))
    _start_clock()
    yield from validator.iter_errors(value) if validator else ()


def all_errors_in(schema: Json, value: Any, seconds: float) -> Iterator[ValidationError]:
    """For a verdict. Raises `InvalidSchema`, `Undecided` or an unresolved reference, where `errors_in` lets it pass."""
    if (validator := _validator(wire.encode(schema))) is None:
        raise InvalidSchema
    _start_clock(seconds)
    yield from validator.iter_errors(value)


def errors_by(validator_class: Any, schema: Json, value: Any) -> Iterator[ValidationError]:
    _start_clock()
    return validator_class(schema, registry=Registry()).iter_errors(value)


@lru_cache(maxsize=256)
def _validator(schema_text: bytes) -> Any:
    schema = wire.decode(schema_text)
    dialect = validators.validator_for(schema, default=Draft202012Validator)
    careful = careful_class(dialect, b'"patternProperties"' in schema_text)
    _start_clock()
    try:
        # An empty registry, so that no $ref is fetched.
        return careful(schema, registry=Registry()) if careful(dialect.META_SCHEMA).is_valid(schema) else None
    except Undecided:
        return None


def _start_clock(seconds: float = ARGUMENT_CHECK_SECONDS) -> None:
    # Processor time, so that a busy machine checks as much as an idle one.
    _state.deadline = time.thread_time() + seconds


def check_time() -> None:
    if time.thread_time() > _state.deadline:
        raise Undecided


@cache
def careful_class(dialect: Any, has_key_patterns: bool, more_keywords: tuple[tuple[str, Any], ...] = ()) -> Any:
    stock = dialect.VALIDATORS

    def additional_properties(validator: Any, extra: Any, instance: Any, schema: Json) -> Iterator[Exception]:
        if isinstance(instance, dict) and (patterns := schema.get("patternProperties")):
            instance = {
                key: item for key, item in instance.items() if not any(_matches(each, key) for each in patterns)
            }
            schema = {"properties": schema.get("properties", {})}
        yield from stock["additionalProperties"](validator, extra, instance, schema)

    def unevaluated(keyword: str) -> Any:
        def check(validator: Any, rest: Any, instance: Any, schema: Json) -> Iterator[Exception]:
            if has_key_patterns or (isinstance(instance, dict | list) and len(instance) > _MOST_UNEVALUATED):
                raise Undecided
            yield from stock[keyword](validator, rest, instance, schema)

        return check

    def evolve(validator: Any, **changes: Any) -> Any:
        """Every step into a subschema passes here. The library's own goes back to the stock class at a $schema."""
        check_time()
        return attrs.evolve(validator, **changes)

    own = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": additional_properties,
        "uniqueItems": _unique_items,
        "multipleOf": _multiple_of,
        "divisibleBy": _multiple_of,
        **{keyword: unevaluated(keyword) for keyword in ("unevaluatedItems", "unevaluatedProperties")},
    }
    replaced = {keyword: check for keyword, check in own.items() if keyword in stock}
    careful: Any = validators.extend(dialect, replaced | dict(more_keywords))
    careful.evolve = evolve
    return careful


def _pattern(_validator: Any, expression: str, instance: Any, _schema: Json) -> Iterator[Exception]:
    if isinstance(instance, str) and linear_matcher(expression) and not _matches(expression, instance):
        yield ValidationError(f"the value does not match {expression!r}")


def _pattern_properties(validator: Any, patterns: Json, instance: Any, _schema: Json) -> Iterator[Exception]:
    for key, item in instance.items() if isinstance(instance, dict) else ():
        for expression, schema in patterns.items():
            if _matches(expression, key):
                yield from validator.descend(item, schema, path=key, schema_path=expression)


def _matches(expression: str, text: str) -> bool:
    check_time()
    if (matcher := linear_matcher(expression)) is None:
        raise Undecided
    return matcher.isinstance_python(text)


def _unique_items(_validator: Any, wanted: bool, instance: Any, _schema: Json) -> Iterator[Exception]:
    if wanted and isinstance(instance, list) and len(set(map(_hashable, instance))) < len(instance):
        yield ValidationError("the list has the same item twice")


def _hashable(value: Any) -> Any:
    """Equal exactly where JSON Schema says so: 1 is 1.0, and neither is true."""
    if isinstance(value, dict | list):
        check_time()
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return (bool, value) if isinstance(value, bool) else value


def _multiple_of(validator: Any, step: float, instance: Any, _schema: Json) -> Iterator[Exception]:
    """In decimals for a step such as 0.01, and in binary for one such as 2**-30."""
    if not validator.is_type(instance, "number"):
        return
    if Fraction(repr(instance)) % Fraction(repr(step)) == 0:
        return
    if not (isinstance(step, float) and (instance / step).is_integer()):
        yield ValidationError(f"{instance!r} is not a multiple of {step}")
