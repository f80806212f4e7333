"""Checks a tool's arguments before they are sent."""

import json
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from pydantic_core import SchemaError, SchemaValidator, core_schema

from saarthi_mcp import wire
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.limits import MEGABYTE, MESSAGE_BYTES, MESSAGE_DEPTH
from saarthi_mcp.wire import Json

_MOST_ERRORS = 10
_LONGEST_MESSAGE = 300
_to_text = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def require_sendable(value: Any) -> None:
    """Refuses what would break the connection that every other call shares."""
    too_deep = SaarthiError("tooLarge", f"The arguments nest deeper than the limit of {MESSAGE_DEPTH} levels.")
    try:
        data = _to_text(value).encode()
    except RecursionError:
        raise too_deep from None
    except ValueError:
        message = "The arguments hold NaN, an infinity or half a surrogate pair, which JSON cannot carry. Remove it."
        raise SaarthiError("invalidArguments", message) from None
    if len(data) > MESSAGE_BYTES:
        raise SaarthiError("tooLarge", f"The arguments are larger than the limit of {MESSAGE_BYTES // MEGABYTE} MB.")
    if wire.nests_deeper(data, MESSAGE_DEPTH):
        raise too_deep


def require_fit(tool: Json, arguments: Json) -> None:
    """Models often send null for an optional argument that they do not use, so that is left to the server."""
    required = tool["inputSchema"].get("required")
    errors = mismatches(tool["inputSchema"], arguments)
    unused = {
        (name,)
        for name, value in arguments.items()
        if value is None and not (isinstance(required, list) and name in required)
    }
    if errors := [each for each in errors if each[0] not in unused]:
        details = "\n".join(message for _, message in errors)
        raise SaarthiError("invalidArguments", f'Correct the arguments of "{tool["name"]}":\n{details}')


def mismatches(schema: Json, arguments: Json, *, partial: bool = False) -> list[tuple[JsonPath, str]]:
    """Empty if the schema cannot be used. With `partial`, arguments may be left out."""
    try:
        validator = _validator(wire.encode(schema))
        errors = validator.iter_errors(arguments) if validator else ()
        wanted = (each for each in errors if not partial or each.path or each.validator == "additionalProperties")
        return [
            (tuple(each.path), f"{each.json_path}: {_shortened(each.message)}") for each in islice(wanted, _MOST_ERRORS)
        ]
    except Exception:  # An unresolvable $ref, endless recursion, a bad pattern: the server has the last word.
        return []


def _shortened(message: str) -> str:
    # The value comes first, and half of a secret would escape masking.
    if len(message) <= _LONGEST_MESSAGE:
        return message
    _, verb, rest = max(
        (message.rpartition(verb) for verb in (" is ", " does ", " has ")), key=lambda parts: len(parts[0])
    )
    return f"the value{verb}{rest[:_LONGEST_MESSAGE]}" if verb else "the value does not fit the schema"


@lru_cache(maxsize=256)
def _validator(schema_text: bytes) -> Any:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    schema = wire.decode(schema_text)
    dialect = validators.validator_for(schema, default=Draft202012Validator)
    if not dialect(dialect.META_SCHEMA).is_valid(schema):
        return None
    schema.pop("$schema", None)
    # An empty registry, so that no $ref is fetched.
    return _with_linear_patterns(dialect)(schema, registry=Registry())


@cache
def _with_linear_patterns(dialect: Any) -> Any:
    """A server's pattern could keep Python's backtracking engine, and so all of Saarthi, busy for hours."""
    from jsonschema import ValidationError, validators

    def pattern(_validator: Any, expression: str, instance: Any, _schema: Any) -> Iterator[Exception]:
        matcher = _matcher(expression)
        if matcher and isinstance(instance, str) and not matcher.isinstance_python(instance):
            yield ValidationError(f"the value does not match {expression!r}")

    return validators.extend(dialect, {"pattern": pattern})


@lru_cache(maxsize=256)
def _matcher(expression: str) -> SchemaValidator | None:
    try:
        return SchemaValidator(core_schema.str_schema(pattern=expression, regex_engine="rust-regex"))
    except SchemaError:
        return None
