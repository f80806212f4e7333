"""Checks a tool's arguments before they are sent."""

import json
from contextlib import suppress
from itertools import islice
from typing import Any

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
    """What is certainly wrong, as far as the check gets. With `partial`, arguments may be left out."""
    from saarthi_mcp.host.catalog.schema_check import errors_in

    found: list[tuple[JsonPath, str]] = []
    # An unresolvable $ref, endless recursion, a check that takes too long: the server has the last word.
    with suppress(Exception):
        errors = errors_in(schema, arguments)
        wanted = (each for each in errors if not partial or each.path or each.validator == "additionalProperties")
        for each in islice(wanted, _MOST_ERRORS):
            found.append((tuple(each.path), f"{each.json_path}: {shortened(each.message)}"))
    return found


def shortened(message: str) -> str:
    # The value comes first, and half of a secret would escape masking.
    if len(message) <= _LONGEST_MESSAGE:
        return message
    _, verb, rest = max(
        (message.rpartition(verb) for verb in (" is ", " does ", " has ")), key=lambda parts: len(parts[0])
    )
    return f"the value{verb}{rest[:_LONGEST_MESSAGE]}" if verb else "the value does not fit the schema"
