"""Random valid values for a schema, with a liking for those that forms get wrong."""

from functools import cache

from hypothesis import find, settings, strategies
from jsonschema.validators import validator_for

TEXTS = ["", " ", "two\nlines\n", " é 😀 ", "null", "007", '{"a": 1.10}', "***", "${name}", "a\tb\\", "<b>", "plain"]
INTEGERS = [0, -1, 1, 42, 1234567890123456789, -(2**53) - 1, 10**30]
FRACTIONS = [0.1, -2.5, 1e-7, 1.7976931348623157e308, 0.30000000000000004]
ANY_TYPE = ["string", "integer", "number", "boolean", "null", "array", "object"]
DEEPEST = 5


@cache
def matching(pattern):
    return find(strategies.from_regex(pattern), lambda _: True, settings=settings(database=None, derandomize=True))


def valid_arguments(schema, random):
    """None if there seem to be none. An object that lists its members gets no others."""
    validator = validator_for(schema)(schema)

    def value(part, depth):
        """Tries each part by itself, as a whole would seldom be right by chance."""
        fits = validator.evolve(schema=part).is_valid
        for _ in range(30 if depth < 2 else 6):
            if fits(found := guess(part if isinstance(part, dict) else {}, depth)):
                break
        return found

    def guess(part, depth):
        if "$ref" in part:
            target = schema
            for step in part["$ref"].split("/")[1:]:
                target = target[int(step) if isinstance(target, list) else step]
            return guess(target, depth)
        if "const" in part or part.get("enum"):
            return random.choice(part.get("enum") or [part["const"]])
        if others := part.get("anyOf") or part.get("oneOf") or part.get("allOf"):
            own, other = {key: each for key, each in part.items() if not key.endswith("Of")}, random.choice(others)
            members = {"properties": own["properties"] | other.get("properties", {})} if "properties" in own else {}
            return guess(own | other | members, depth)
        kind = part.get("type", "object" if "properties" in part else ANY_TYPE)
        return of_kind(random.choice(kind) if isinstance(kind, list) else kind, part, depth)

    def of_kind(kind, part, depth):
        bounds = [part[key] for key in ("minimum", "maximum", "default") if key in part]
        size = random.choice([0, 1, 2, part.get("minItems", 1)]) if depth < DEEPEST else 0
        if kind == "array":
            items = part.get("prefixItems") or part.get("items", {})
            return [value(each, depth + 1) for each in (items if isinstance(items, list) else [items] * size)]
        if kind == "object":
            required, listed = part.get("required", []), part.get("properties")
            free = dict.fromkeys(["a b", "__proto__"][:size], part.get("additionalProperties") or {})
            members = free if listed is None else listed
            chosen = [name for name in members if depth < DEEPEST and random.random() < 0.7]
            return {name: value(members.get(name, {}), depth + 1) for name in dict.fromkeys([*required, *chosen])}
        texts = [*TEXTS, "x" * part.get("minLength", 1)] + ([matching(part["pattern"])] if "pattern" in part else [])
        pools = {"string": texts, "integer": INTEGERS + bounds, "number": INTEGERS + FRACTIONS + bounds}
        return random.choice((pools | {"boolean": [True, False]}).get(kind, [None]))

    found = value({"type": "object", "properties": {}} | schema, 0)
    return found if validator.is_valid(found) else None
