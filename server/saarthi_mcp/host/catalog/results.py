"""Checks a tool's result against the tool's own outputSchema."""

from itertools import islice

from saarthi_mcp.host.catalog.arguments import mismatches, shortened
from saarthi_mcp.limits import SAVED_CHECK_SCHEMA_SECONDS
from saarthi_mcp.masking import Masker
from saarthi_mcp.wire import Json

WARNING_META_KEY = "saarthi/warning"
_NOTHING_STRUCTURED = "It has no structuredContent."
_MOST_ERRORS = 10


def promised_schema(tool: Json, result: Json) -> Json | None:
    """An error need not fit it."""
    schema = tool.get("outputSchema")
    return schema if isinstance(schema, dict) and not result.get("isError") else None


def with_mismatch_noted(tool: Json, result: Json, masker: Masker) -> Json:
    """The result is passed on whole, as it may still be of use."""
    if (schema := promised_schema(tool, result)) is None:
        return result
    if "structuredContent" not in result:
        faults = [_NOTHING_STRUCTURED]
    elif not (faults := [message for _, message in mismatches(schema, result["structuredContent"])]):
        return result
    opening = f'The result does not fit the outputSchema of "{tool["name"]}". That is a fault of its server.'
    meta = result["_meta"] if isinstance(result.get("_meta"), dict) else {}
    return {**result, "_meta": {**meta, WARNING_META_KEY: masker.text("\n".join([opening, *faults]))}}


def warning_in(result: Json) -> str | None:
    warning = result["_meta"].get(WARNING_META_KEY) if isinstance(result.get("_meta"), dict) else None
    return warning if isinstance(warning, str) else None


def schema_faults(schema: Json, result: Json) -> list[str]:
    """Empty only if its structured content was seen to fit. It may take seconds, so it belongs in a thread."""
    from referencing.exceptions import Unresolvable

    from saarthi_mcp.host.catalog.schema_check import InvalidSchema, Undecided, all_errors_in

    if "structuredContent" not in result:
        return [_NOTHING_STRUCTURED]
    try:
        errors = islice(all_errors_in(schema, result["structuredContent"], SAVED_CHECK_SCHEMA_SECONDS), _MOST_ERRORS)
        return [f"{each.json_path}: {shortened(each.message)}" for each in errors]
    except InvalidSchema:
        return ["The schema is not a valid JSON Schema."]
    except Unresolvable as error:
        return [f"The schema refers to {error.ref}, which is not in it. Saarthi fetches no schema."]
    except (Undecided, RecursionError):
        return ["The schema is too costly to check for this result. Simplify it, or ask for less."]
