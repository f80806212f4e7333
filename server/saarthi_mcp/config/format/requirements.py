"""The JSON Schema keywords that a rule on an argument may use. Any other would be ignored, and so is an error."""

from collections.abc import Iterator
from typing import Any

from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.wire import Json

# JSON Schema lets a value of any other type pass these.
KEYWORDS_BY_TYPE = {
    "string": ("pattern", "minLength", "maxLength"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "array": ("items", "prefixItems", "contains", "minItems", "maxItems", "uniqueItems"),
    "object": ("properties", "additionalProperties", "required", "propertyNames", "minProperties", "maxProperties"),
}
_NOTES = ("description", "title", "$comment")
_LISTS_OF_SCHEMAS = ("allOf", "anyOf", "oneOf", "prefixItems")
_ONE_SCHEMA = ("not", "if", "then", "else", "items", "contains", "additionalProperties", "propertyNames")
KEYWORDS = {
    "inside",
    *("type", "enum", "const", "minContains", "maxContains", "patternProperties", "dependentRequired"),
    *_NOTES,
    *_LISTS_OF_SCHEMAS,
    *_ONE_SCHEMA,
    *(keyword for keywords in KEYWORDS_BY_TYPE.values() for keyword in keywords),
}
# The usual ones, for hovers and completion.
DESCRIBED: Json = {
    "type": "object",
    "properties": {
        "inside": {
            "description": "The value is an absolute path in one of these folders, or a list of such paths.",
            "type": "array",
            "items": {"type": "string"},
        },
        "enum": {"description": "The value is one of these.", "type": "array"},
        "const": {"description": "The value is exactly this."},
        "pattern": {
            "description": "A regular expression. Put it between `^` and `$` to match all of the text.",
            "type": "string",
        },
        "maximum": {"description": "The largest number.", "type": "number"},
        "minimum": {"description": "The smallest number.", "type": "number"},
        "maxLength": {"description": "The most characters.", "type": "integer"},
        "items": {"description": "The rule for each item of a list."},
        "not": {"description": "A rule that the value must not fit."},
        "description": {
            "description": "Why the rule is there. An agent whose call is denied reads it.",
            "type": "string",
        },
    },
}


def schemas_in(schema: Any, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Json]]:
    """The schema, and each one inside it."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    for keyword, value in schema.items():
        if keyword in _ONE_SCHEMA:
            yield from schemas_in(value, (*path, keyword))
        elif keyword in (*_LISTS_OF_SCHEMAS, "properties", "patternProperties") and isinstance(value, list | dict):
            for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from schemas_in(inner, (*path, keyword, step))
