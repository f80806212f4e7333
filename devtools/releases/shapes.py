"""An interface as a flat table of names and their shapes, and the changes to it that would break a user.

A name is a path of words, such as `saarthi/listServers gives servers [] pid`. `[]` stands for the items of a list,
and `*` for the values of a map. Below the word `gives` is what Saarthi sends. All else is what Saarthi accepts.

A shape may have `types`, `values` (single values beside those types), `required`, `default` and JSON Schema's limits.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

Schema = dict[str, Any]
Shape = dict[str, Any]
Interface = dict[str, Shape]

_LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_OTHER_LIMITS = ("pattern", "format", "multipleOf", "uniqueItems")
# `words` is how many a flag takes on the command line, and `action` is what argparse does with them.
_FIXED_FACTS = ("default", "words", "action")
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}


def to_lines(interface: Interface) -> list[str]:
    return [f"{name} {json.dumps(shape)}" for name, shape in interface.items()]


def from_lines(lines: Iterable[str]) -> Interface:
    parts = (line.partition(" {") for line in lines)
    return {name: json.loads("{" + shape) for name, _, shape in parts}


def flatten(name: str, schema: Schema) -> Interface:
    """The shapes in a JSON Schema. The names of its definitions are left out, as no user sees them."""
    interface: Interface = {}

    def alternatives(part: Schema, entered: set[str]) -> Iterator[Schema]:
        if reference := part.get("$ref"):
            if reference in entered:
                yield {"type": "object"}
            else:
                entered.add(reference)
                yield from alternatives(schema["$defs"][reference.rpartition("/")[2]], entered)
        elif options := part.get("anyOf") or part.get("oneOf"):
            for option in options:
                yield from alternatives(option, entered)
        else:
            yield part

    def visit(path: str, parts: list[Schema], required: bool, entered: set[str]) -> None:
        options = [option for part in parts for option in alternatives(part, entered)]
        interface[path] = _shape(options)
        if required:
            interface[path]["required"] = True
        if parts[0].get("default") is not None:
            interface[path]["default"] = parts[0]["default"]
        children: dict[str, list[Schema]] = {}
        for option in options:
            for word, child in _children(option).items():
                children.setdefault(word, []).append(child)
        for word, schemas in children.items():
            needed = any(word in option.get("required", ()) for option in options)
            visit(f"{path} {word}", schemas, needed, set(entered))

    visit(name, [schema], False, set())
    return interface


def _children(schema: Schema) -> dict[str, Schema]:
    children = dict(schema.get("properties", {}))
    if "items" in schema:
        children["[]"] = schema["items"]
    if values := schema.get("additionalProperties"):
        children["*"] = {} if values is True else values
    return children


def _shape(options: list[Schema]) -> Shape:
    types, values, limits = [], [], {}
    for option in options:
        if "const" in option:
            values.append(option["const"])
        elif "enum" in option:
            values += option["enum"]
        else:
            named = option.get("type", "any")
            types += named if isinstance(named, list) else [named]
        limits |= {key: option[key] for key in (*_LOWER_LIMITS, *_UPPER_LIMITS, *_OTHER_LIMITS) if key in option}
    return {key: each for key, each in (("types", types), ("values", values)) if each} | limits


def breaks(released: Interface, today: Interface) -> list[str]:
    found = []
    for name, shape in released.items():
        if name in today:
            compare = _output_breaks if _is_output(name) else _input_breaks
            found += [f"{name}: {each}" for each in compare(shape, today[name])]
        elif _parent(name) not in released or _parent(name) in today:
            found.append(f"{name}: is gone")
    for name, shape in today.items():
        is_new_field = name not in released and _parent(name) in released
        if is_new_field and shape.get("required") and not _is_output(name):
            found.append(f"{name}: is new and required")
    return found


def _parent(name: str) -> str:
    return name.rpartition(" ")[0]


def _is_output(name: str) -> bool:
    return "gives" in name.split()


def _input_breaks(old: Shape, new: Shape) -> Iterator[str]:
    for each in [*_missing_types(old, new), *_missing_values(old, new)]:
        yield f"no longer accepts {each}"
    if new.get("required") and not old.get("required"):
        yield "is now required"
    for key in (*_LOWER_LIMITS, *_UPPER_LIMITS, *_OTHER_LIMITS):
        if key in new and _is_tighter(key, old.get(key), new[key]):
            yield f"now has the {key} {new[key]}"
    for key in _FIXED_FACTS:
        if key in old and old[key] != new.get(key):
            yield f"changed its {key} from {json.dumps(old[key])} to {json.dumps(new.get(key))}"


def _output_breaks(old: Shape, new: Shape) -> Iterator[str]:
    """A list of values, such as a server's states, may grow."""
    for each in _missing_types(new, old):
        yield f"may now be {each}"
    for each in _missing_values(old, new):
        yield f"is no longer {each}"
    if old.get("required") and not new.get("required"):
        yield "may now be absent"


def _is_tighter(key: str, old: Any, new: Any) -> bool:
    if old is None:
        return True
    if key in _LOWER_LIMITS:
        return new > old
    if key in _UPPER_LIMITS:
        return new < old
    return new != old


def _has_type(shape: Shape, name: str) -> bool:
    types = shape.get("types", ())
    return "any" in types or name in types or (name == "integer" and "number" in types)


def _missing_types(wanted: Shape, offered: Shape) -> list[str]:
    return [name for name in wanted.get("types", ()) if not _has_type(offered, name)]


def _missing_values(wanted: Shape, offered: Shape) -> list[str]:
    return [
        json.dumps(value)
        for value in wanted.get("values", ())
        if value not in offered.get("values", ()) and not _has_type(offered, _JSON_TYPES.get(type(value), "null"))
    ]
