"""Regular expressions that take linear time, whoever wrote them."""

from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema


@lru_cache(maxsize=256)
def linear_matcher(expression: str) -> SchemaValidator | None:
    """None for an expression that is wrong, or needs backtracking."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=expression, regex_engine="rust-regex"))
    except SchemaError:
        return None
