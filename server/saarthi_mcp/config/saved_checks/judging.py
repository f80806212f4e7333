"""Holds a result against what a check expects of its text and its structure."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from saarthi_mcp.config.saved_checks.models import Expectation
from saarthi_mcp.config.values.regexes import linear_matcher
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.wire import Json

CALL_FAILED = "The call failed."


class Miss(NamedTuple):
    # The key in "expect" that it is about.
    key: str
    message: str
    # For a diff.
    expected: str | None = None
    actual: str | None = None


def text_of(result: Json) -> str:
    """Its text parts, a line or more each. Without any, its structured content as JSON."""
    texts = []
    for block in result["content"] if isinstance(result.get("content"), list) else ():
        match block:
            case {"type": "text", "text": str() as text} | {"type": "resource", "resource": {"text": str() as text}}:
                texts.append(text)
    if not texts and "structuredContent" in result:
        return json.dumps(result["structuredContent"], ensure_ascii=False)
    return "\n".join(texts)


def misses(expect: Expectation, result: Json) -> Iterator[Miss]:
    """All but the schemas."""
    text = text_of(result)
    if bool(result.get("isError")) != bool(expect.is_error):
        message = "The call succeeded, and should have failed." if expect.is_error else CALL_FAILED
        yield Miss("isError", message, actual=text)
        return
    for wanted in expect.contains or ():
        if wanted not in text:
            yield Miss("contains", f"The text does not contain {quote(wanted)}.", wanted, text)
    if expect.matches and (matcher := linear_matcher(expect.matches)) and not matcher.isinstance_python(text):
        yield Miss("matches", f"The text does not match {quote(expect.matches)}.", expect.matches, text)
    if "structuredContent" not in result:
        wanted = [
            key for key, stated in (("structured", expect.expects_structure), ("schema", expect.json_schema)) if stated
        ]
        yield from (Miss(key, "The result has no structuredContent.", actual=text) for key in wanted[:1])
    elif expect.expects_structure and (path := _first_difference(expect.structured, result["structuredContent"], "$")):
        compared = _compared_part(expect.structured, result["structuredContent"])
        yield Miss(
            "structured", f"The structured content differs at {path}.", _pretty(expect.structured), _pretty(compared)
        )


def _first_difference(wanted: Any, found: Any, path: str) -> str | None:
    if isinstance(wanted, dict) and isinstance(found, dict):
        inner = (
            _first_difference(item, found[key], f"{path}.{key}") if key in found else f"{path}.{key}"
            for key, item in wanted.items()
        )
    elif isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
        inner = (_first_difference(item, found[number], f"{path}[{number}]") for number, item in enumerate(wanted))
    else:
        # In Python, true equals 1.
        return None if wanted == found and isinstance(wanted, bool) == isinstance(found, bool) else path
    return next(filter(None, inner), None)


def _compared_part(wanted: Any, found: Any) -> Any:
    """Without the keys that the check does not ask about, unless one of those may be a missing key's new name."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        asked = {key: _compared_part(item, found[key]) for key, item in wanted.items() if key in found}
        others = {key: item for key, item in found.items() if key not in wanted}
        return asked if len(asked) == len(wanted) else asked | others
    if isinstance(wanted, list) and isinstance(found, list):
        return [*map(_compared_part, wanted, found), *found[len(wanted) :]]
    return found if _first_difference(wanted, found, "$") else wanted


def _pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
