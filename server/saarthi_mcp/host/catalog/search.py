"""Finds tools by what they do: BM25 over weighted fields, with names split into words and words stemmed.

Given a model's similarities, it ranks by both.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from saarthi_mcp.host.state.tool_catalog import Similarities
from saarthi_mcp.wire import Json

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
_WEIGHTS = {"name": 3.0, "server": 1.5, "description": 1.0, "parameters": 0.5}
_SATURATION, _LENGTH_PENALTY = 1.2, 0.75
# A task tends to need several tools of one server, so the server's fit counts for each of its tools.
_SERVER_WEIGHT = 2.0
# It also tends to need more than one server, so each further tool of the same server counts for a little less.
_CROWDING = 0.95
# One server's tools share their vocabulary, so a word's rarity is mostly its rarity among servers.
_TOOL_RARITY_WEIGHT = 0.1
_LONGEST_FIELD = 4_000
# In "give me" or "show us" the verb addresses the assistant, and is no part of the task.
_ADDRESS = re.compile(r"\b\w+ (?:me|us)\b")
# With a model, scores are on the scale of its similarities, where 1000 is the same text.
_MOST_WORDS_WORTH = 1000
# The best match of words is worth half of that at this BM25 score, which only a long query reaches.
_HALF_WORTH_SCORE = 40.0
_CLOSEST_OF_SERVER_WEIGHT = 0.25
_CROWDING_BY_MEANING = 0.96
# A tool that is less close, and whose words do not match, has nothing to do with the query.
_LEAST_SIMILARITY = 120
# Until the model has read a tool, its similarity is guessed as this many times the worth of its words.
_GUESS = 1.5


class ToolIndex:
    def __init__(self, tools: Sequence[tuple[str, Json]]) -> None:
        """Takes each tool's server name and definition."""
        self._names = [tool["name"] for _, tool in tools]
        self._owners = [server for server, _ in tools]
        self._by_server: dict[str, list[int]] = defaultdict(list)
        fields = [{name: Counter(words(text)) for name, text in _fields(*each).items()} for each in tools]
        mean = {name: sum(each[name].total() for each in fields) / max(len(fields), 1) or 1 for name in _WEIGHTS}
        self._postings: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for number, counted in enumerate(fields):
            self._by_server[self._owners[number]].append(number)
            for name, counts in counted.items():
                weight = _WEIGHTS[name] / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * counts.total() / mean[name])
                for word, count in counts.items():
                    self._postings[word][number] += weight * count

    def search(self, query: str, limit: int, similarities: Similarities | None = None) -> list[int]:
        """The positions of the best tools, best first. A tool's exact name beats any score."""
        if similarities:
            scores = self._by_words_and_meaning(query, limit, similarities)
        else:
            scores = self._by_words(query, limit)
        scores |= {number: math.inf for number, name in enumerate(self._names) if name == query.strip()}
        return heapq.nlargest(limit, scores, key=lambda number: (scores[number], -number))

    def _by_words(self, query: str, limit: int) -> dict[int, float]:
        tool_scores, server_scores = self._scores(self._query_words(query))
        scores = {
            number: (tool_scores[number] + _SERVER_WEIGHT * score) * _CROWDING**place
            for server, score in server_scores.items()
            for place, number in enumerate(heapq.nlargest(limit, self._by_server[server], key=tool_scores.__getitem__))
        }
        # A few keywords look for one tool rather than describe a task.
        if _is_short(query):
            scores = {number: score for number, score in scores.items() if tool_scores[number]}
        return scores

    def _by_words_and_meaning(self, query: str, limit: int, similarities: Similarities) -> dict[int, float]:
        tool_scores, server_scores = self._scores(self._query_words(query))
        totals = (score + _SERVER_WEIGHT * server_scores[self._owners[number]] for number, score in tool_scores.items())
        scale = _MOST_WORDS_WORTH / (max(totals, default=0) + _HALF_WORTH_SCORE)
        is_task, scores = not _is_short(query), {}
        # To the model, the start of "search" is the sea.
        head_start = _MOST_WORDS_WORTH if len(query.split()) == 1 or self._completions(query) else 0
        for server, numbers in self._by_server.items():
            known, shared = similarities.get(server, {}), _SERVER_WEIGHT * server_scores[server]
            whole_server_fits = is_task and shared > 0
            fitting, closest = {}, 0.0
            for number in numbers:
                by_words = scale * (tool_scores.get(number, 0) + shared)
                similarity = known.get(self._names[number], _GUESS * by_words)
                if whole_server_fits or number in tool_scores or (known and similarity >= _LEAST_SIMILARITY):
                    fitting[number] = similarity + by_words + (head_start if number in tool_scores else 0)
                    if similarity > closest:
                        closest = similarity
            for place, number in enumerate(sorted(fitting, key=fitting.__getitem__, reverse=True)[:limit]):
                scores[number] = (fitting[number] + _CLOSEST_OF_SERVER_WEIGHT * closest) * _CROWDING_BY_MEANING**place
        return scores

    def _scores(self, asked: list[str]) -> tuple[dict[int, float], dict[str, float]]:
        tool_scores: dict[int, float] = defaultdict(float)
        server_scores: dict[str, float] = defaultdict(float)
        for postings in map(self._postings.__getitem__, asked):
            in_server: dict[str, float] = defaultdict(float)
            for number, frequency in postings.items():
                in_server[self._owners[number]] += frequency
            rarity = _rarity(len(in_server), len(self._by_server))
            rarity += _TOOL_RARITY_WEIGHT * _rarity(len(postings), len(self._names))
            for number, frequency in postings.items():
                tool_scores[number] += rarity * _saturated(frequency)
            for server, frequency in in_server.items():
                server_scores[server] += rarity * _saturated(frequency / math.sqrt(len(self._by_server[server])))
        return tool_scores, server_scores

    def _query_words(self, query: str) -> list[str]:
        query = query[:_LONGEST_FIELD]
        asked = _asked_words(query)
        # Names run words together that people write apart, as in "mindmap".
        joined = (first + second for first, second in pairwise(re.findall(r"[a-z]+", query.lower())))
        known = [word for word in (*asked, *words(" ".join(joined))) if word in self._postings]
        return list(dict.fromkeys([*known, *self._completions(query)]))

    def _completions(self, query: str) -> list[str]:
        """In a short query the last word may be half typed."""
        asked = _asked_words(query) if _is_short(query) else []
        if not asked or asked[-1] in self._postings:
            return []
        return [word for word in self._postings if word.startswith(asked[-1])][:20]


def _asked_words(query: str) -> list[str]:
    return list(words(_ADDRESS.sub(" ", query[:_LONGEST_FIELD]))) or list(words(query))


def _is_short(query: str) -> bool:
    return len(query.split()) <= 3


def _rarity(having: int, total: int) -> float:
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


def _saturated(frequency: float) -> float:
    return frequency / (_SATURATION + frequency)


def words(text: str) -> Iterator[str]:
    for unspaced, spaced in re.findall(_RUN, text[:_LONGEST_FIELD]):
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
