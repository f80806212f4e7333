"""What the model reads of a tool and of a query."""

import re

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLAUSE_BREAK = re.compile(r"[.?!,;:](?:\s+|$)|[。？！，；\n]|\b(?:and then|and|then)\b")
# Where a docstring turns from what a tool does to how it is called.
_USAGE = re.compile(r"^[ \t]*(?:(?:args|arguments|parameters|params|returns?|examples?):|:param)", re.I | re.M)
# Of a path, only the kind of file says something about the tool.
_PATH = re.compile(r"(?<![\w:/])(?:[~.]?/|[A-Za-z]:[\\/])[\w./\\-]*?(?:\.(\w+))?(?=[.,?]?(?:\s|$))")
_MOST_CLAUSES = 6


def of_tool(server: str, name: str, description: str) -> list[str]:
    """The name is also read alone, so that a long description does not drown it."""
    heading = f"{_as_words(server)}: {_as_words(name)}"
    purpose = " ".join(_USAGE.split(description)[0].split())
    return [heading, f"{heading}. {purpose}"]


def of_query(query: str) -> list[str]:
    """The whole, and then its clauses if it has several, as each step of a task may need another tool."""
    query = _PATH.sub(lambda path: f"a {path[1]} file" if path[1] else "a directory", query)
    clauses = [part.strip() for part in _CLAUSE_BREAK.split(query) if len(part.split()) > 1]
    return [query, *clauses[:_MOST_CLAUSES]] if len(clauses) > 1 else [query]


def _as_words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).strip()
