"""Finds tools by what they do: BM25 over weighted fields, with names split into words and words stemmed."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from saarthi_mcp.wire import Json

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# English function words, which say nothing about a task.
_FUNCTION_WORDS = re.compile(
    "a|about|all|also|am|an|and|any|are|as|at|be|been|but|by|can|could|did|do|does|for|from|had|has|have|how|i|if|in|"
    "into|is|it|its|me|my|no|not|of|on|or|our|please|should|so|some|than|that|the|their|them|then|there|these|they|"
    "this|those|to|up|us|was|we|were|what|when|where|which|who|will|with|would|you|your"
)
_WEIGHTS = {"name": 3.0, "server": 1.5, "description": 1.0, "parameters": 0.5}
_SATURATION, _LENGTH_PENALTY = 1.2, 0.75
# Tasks tend to need several tools of one server, so a tool gains from its best sibling.
_SIBLING_SHARE = 0.5
_LONGEST_FIELD = 4_000


class ToolIndex:
    def __init__(self, tools: Sequence[tuple[str, Json]]) -> None:
        """Takes each tool's server name and definition."""
        self._tools = tools
        fields = [{name: Counter(words(text)) for name, text in _fields(*each).items()} for each in tools]
        mean = {name: sum(each[name].total() for each in fields) / max(len(fields), 1) or 1 for name in _WEIGHTS}
        self._postings: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for number, counted in enumerate(fields):
            for name, counts in counted.items():
                weight = _WEIGHTS[name] / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * counts.total() / mean[name])
                for word, count in counts.items():
                    self._postings[word][number] += weight * count

    def search(self, query: str, limit: int, visible: Callable[[str, str], bool]) -> list[tuple[str, str]]:
        """The server and name of the best tools, best first."""
        scores: dict[int, float] = defaultdict(float)
        for word in self._query_words(query):
            postings = self._postings[word]
            rarity = math.log(1 + (len(self._tools) - len(postings) + 0.5) / (len(postings) + 0.5))
            for number, frequency in postings.items():
                scores[number] += rarity * frequency / (_SATURATION + frequency)
        best: dict[str, float] = defaultdict(float)
        for number, score in scores.items():
            best[self._tools[number][0]] = max(best[self._tools[number][0]], score)

        def rank(number: int) -> tuple[bool, float, int]:
            server, tool = self._tools[number]
            return tool["name"] == query.strip(), scores[number] + _SIBLING_SHARE * best[server], -number

        candidates = (number for number in scores if visible(self._tools[number][0], self._tools[number][1]["name"]))
        return [
            (self._tools[number][0], self._tools[number][1]["name"])
            for number in heapq.nlargest(limit, candidates, key=rank)
        ]

    def _query_words(self, query: str) -> set[str]:
        asked = list(words(query))
        known = {word for word in asked if word in self._postings}
        # The last word may be half typed.
        if asked and asked[-1] not in known:
            known.update([word for word in self._postings if word.startswith(asked[-1])][:20])
        return known


def words(text: str) -> Iterator[str]:
    for unspaced, spaced in _RUN.findall(text[:_LONGEST_FIELD]):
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
