"""The words of a text and of a server's tools: names are split, and English is stemmed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from saarthi_mcp.host.state.tool_catalog import Occurrence, ServerWords
from saarthi_mcp.wire import Json

LONGEST_FIELD = 4_000
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Such wide ranges are slow to compile, so that waits for the first search.
_RUN = rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)"
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# English function words, which say nothing about a task.
_FUNCTION_WORDS = re.compile(
    "a|about|all|also|am|an|and|any|are|as|at|be|been|but|by|can|could|did|do|does|for|from|had|has|have|how|i|if|in|"
    "into|is|it|its|me|my|no|not|of|on|or|our|please|should|so|some|than|that|the|their|them|then|there|these|they|"
    "this|those|to|up|us|was|we|were|what|when|where|which|who|will|with|would|you|your"
)


def server_words(server: str, tools: list[Json]) -> ServerWords:
    occurrences: dict[str, list[Occurrence]] = defaultdict(list)
    totals: Counter[str] = Counter()
    for place, tool in enumerate(tools):
        for field, text in _fields(server, tool).items():
            found = list(words(text))
            totals[field] += len(found)
            occurrence = (place, field, len(found))
            for word in found:
                occurrences[word].append(occurrence)
    return ServerWords(tools, occurrences, totals)


def words(text: str) -> Iterator[str]:
    for unspaced, spaced in re.findall(_RUN, text[:LONGEST_FIELD]):
        if unspaced:
            yield from (unspaced[start : start + 2] for start in range(max(len(unspaced) - 1, 1)))
        else:
            yield from _stems(spaced)


@lru_cache(maxsize=65_536)
def _stems(run: str) -> tuple[str, ...]:
    parts = dict.fromkeys(part.lower() for part in (*_CASE_CHANGE.split(run), run))
    return tuple(_stemmer().stemWord(part) for part in parts if not _FUNCTION_WORDS.fullmatch(part))


@cache
def _stemmer() -> Any:
    from snowballstemmer.english_stemmer import EnglishStemmer

    return EnglishStemmer()


def _fields(server: str, tool: Json) -> dict[str, str]:
    parameters = tool["inputSchema"].get("properties", {}).items()
    described = (
        f"{name} {each.get('description', '')} {each.get('enum', '')}"
        for name, each in parameters
        if isinstance(each, dict)
    )
    return {
        "name": f"{tool['name']} {tool.get('title') or ''}",
        "server": server,
        "description": tool.get("description") or "",
        "parameters": " ".join(described),
    }
