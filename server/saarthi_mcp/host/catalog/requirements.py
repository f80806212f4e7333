"""Holds a call's arguments to the user's rules. Unlike the check against a tool's own schema, a doubt denies."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from saarthi_mcp.config.format.requirements import KEYWORDS_BY_TYPE, schemas_in
from saarthi_mcp.config.values.folders import is_absolute, is_inside, with_home
from saarthi_mcp.config.values.launch import local_path
from saarthi_mcp.config.values.variables import Variables
from saarthi_mcp.wire import Json
from saarthi_mcp.wording import listed

Requirements = Mapping[str, Sequence[Json]]
_MOST_CHOICES = 20
_TYPE_NAMES = {"string": "a string", "number": "a number", "array": "a list", "object": "an object"}


class _Doubt(Exception):
    """Ends the check at once, so that no "not" around it can turn it into a pass."""


def resolved(requirements: Requirements, variables: Variables) -> Requirements:
    """With variables put in, and each folder absolute."""

    def resolve(written: Json) -> Json:
        schema = variables.expand_all(written)
        for (_, source), (_, inner) in zip(schemas_in(written), schemas_in(schema), strict=True):
            if "inside" in inner:
                # An empty variable must not come to mean the whole project.
                named = filter(variables.expand, source["inside"])
                inner["inside"] = [str(local_path(each, variables)) for each in named]
        return schema

    return {name: list(map(resolve, schemas)) for name, schemas in requirements.items()}


def with_paths_spelt_out(arguments: Json, requirements: Requirements) -> Json:
    """Not every server knows "~", and it has to get the path that was checked."""

    def spelt_out(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(spelt_out, value))
        return with_home(value) if isinstance(value, str) else value

    def is_path(name: str) -> bool:
        return any("inside" in inner for each in requirements.get(name, ()) for _, inner in schemas_in(each))

    return {name: spelt_out(value) if is_path(name) else value for name, value in arguments.items()}


def breaches(arguments: Json, requirements: Requirements) -> list[str]:
    """A sentence for each argument that does not fit, which says what would."""
    found: list[str] = []
    for name, schemas in requirements.items():
        for schema in schemas:
            if fault := _fault(name, arguments, schema):
                why = f" ({schema['description']})" if "description" in schema else ""
                found.append(f'"{name}" {fault}. It must {describe(schema)}{why}.')
    return list(dict.fromkeys(found))


def sentences(requirements: Requirements) -> list[str]:
    return [f'"{name}" must {describe(schema)}.' for name, schemas in requirements.items() for schema in schemas]


def describe(schema: Json) -> str:
    """Follows "it must"."""
    rest = {key: value for key, value in schema.items() if key not in ("description", "title", "$comment")}
    parts: list[str] = []
    if "inside" in rest:
        parts.append(f"be an absolute path inside {listed(rest.pop('inside'), 'or', _MOST_CHOICES) or 'no folder'}")
    if rest.get("enum"):
        parts.append(f"be {listed(list(map(_json, rest.pop('enum'))), 'or', _MOST_CHOICES)}")
    if "const" in rest:
        parts.append(f"be {_json(rest.pop('const'))}")
    if rest:
        parts.append(f"fit the schema {_json(rest)}")
    return ", and ".join(parts) or "be given"


def _fault(name: str, arguments: Json, schema: Json) -> str | None:
    from saarthi_mcp.host.catalog.schema_check import errors_by

    if arguments.get(name) is None:
        return "is missing"
    # Some servers ignore case and separators in names, and would take the value that was not checked.
    if twin := next((each for each in arguments if each != name and _letters(each) == _letters(name)), None):
        return f"is also given as {_json(twin)}"
    try:
        error = next(errors_by(_validator_class(), schema, arguments[name]), None)
    except _Doubt as doubt:
        return str(doubt)
    except Exception:
        return "could not be checked"
    return error and ("is elsewhere" if error.validator == "inside" else "does not fit")


@cache
def _validator_class() -> Any:
    from jsonschema import Draft202012Validator, ValidationError

    from saarthi_mcp.host.catalog.schema_check import careful_class, check_time

    def inside(_validator: Any, folders: list[str], value: Any, _schema: Json) -> Iterator[Exception]:
        verdicts = set()
        for each in value if isinstance(value, list) else [value]:
            check_time()
            verdicts.add(_is_inside(each, list(map(Path, folders))))
        if len(verdicts) != 1:
            raise _Doubt("has a path that is elsewhere" if verdicts else "is empty")
        if not verdicts.pop():
            yield ValidationError("it is elsewhere")

    def only_for(kind: str, check: Any) -> Any:
        def typed(validator: Any, wanted: Any, value: Any, schema: Json) -> Any:
            if "type" not in schema and not validator.is_type(value, kind):
                raise _Doubt(f"is not {_TYPE_NAMES[kind]}")
            return check(validator, wanted, value, schema)

        return typed

    usual = careful_class(Draft202012Validator, True).VALIDATORS
    typed = [(each, only_for(kind, usual[each])) for kind, keywords in KEYWORDS_BY_TYPE.items() for each in keywords]
    return careful_class(Draft202012Validator, True, (*typed, ("inside", inside)))


def _is_inside(value: Any, folders: list[Path]) -> bool:
    # A "~" that is still there lies within an object, and would be sent as it is.
    if not (isinstance(value, str) and is_absolute(value)) or with_home(value) != value:
        raise _Doubt("is not an absolute path")
    if (verdict := is_inside(value, folders)) is None:
        raise _Doubt("could lead elsewhere")
    return verdict


def _letters(name: str) -> str:
    return re.sub(r"[_-]", "", name).casefold()


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
