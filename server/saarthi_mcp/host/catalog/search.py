"""Finds tools by what they do: BM25 over weighted fields.

Given a model's similarities, it ranks by both.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise

from saarthi_mcp.host.catalog.words import LONGEST_FIELD, server_words, words
from saarthi_mcp.host.state.tool_catalog import ServerWords, Similarities
from saarthi_mcp.wire import Json

_WEIGHTS = {"name": 3.0, "server": 1.5, "description": 1.0, "parameters": 0.5}
_SATURATION, _LENGTH_PENALTY = 1.2, 0.75
# A task tends to need several tools of one server, so the server's fit counts for each of its tools.
_SERVER_WEIGHT = 2.0
# It also tends to need more than one server, so each further tool of the same server counts for a little less.
_CROWDING = 0.95
# One server's tools share their vocabulary, so a word's rarity is mostly its rarity among servers.
_TOOL_RARITY_WEIGHT = 0.1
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
    def __init__(self, tools: Sequence[tuple[str, Json]], known: dict[str, ServerWords] | None = None) -> None:
        """Takes each tool's server name and definition. A server whose tools are as in `known` is not read again."""
        self._names = [tool["name"] for _, tool in tools]
        self._owners = [server for server, _ in tools]
        self._by_server: dict[str, list[int]] = defaultdict(list)
        for number, server in enumerate(self._owners):
            self._by_server[server].append(number)
        self.words_by_server: dict[str, ServerWords] = {}
        for server, numbers in self._by_server.items():
            own, read = [tools[number][1] for number in numbers], (known or {}).get(server)
            self.words_by_server[server] = read if read and read.tools == own else server_words(server, own)
        servers = self.words_by_server.values()
        self._mean = {name: sum(each.totals[name] for each in servers) / max(len(tools), 1) or 1 for name in _WEIGHTS}
        self._vocabulary = dict.fromkeys(chain.from_iterable(each.occurrences for each in servers))
        self._weighed: dict[str, dict[int, float]] = {}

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
        for postings in map(self._postings, asked):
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

    def _postings(self, word: str) -> dict[int, float]:
        """Its weighted frequency in each tool. That depends on all servers, so it waits until a query needs it."""
        if word not in self._weighed:
            postings = self._weighed[word] = defaultdict(float)
            for server, read in self.words_by_server.items():
                numbers = self._by_server[server]
                for place, field, length in read.occurrences.get(word, ()):
                    penalty = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / self._mean[field]
                    postings[numbers[place]] += _WEIGHTS[field] / penalty
        return self._weighed[word]

    def _query_words(self, query: str) -> list[str]:
        query = query[:LONGEST_FIELD]
        asked = _asked_words(query)
        # Names run words together that people write apart, as in "mindmap".
        joined = (first + second for first, second in pairwise(re.findall(r"[a-z]+", query.lower())))
        known = [word for word in (*asked, *words(" ".join(joined))) if word in self._vocabulary]
        return list(dict.fromkeys([*known, *self._completions(query)]))

    def _completions(self, query: str) -> list[str]:
        """In a short query the last word may be half typed."""
        asked = _asked_words(query) if _is_short(query) else []
        if not asked or asked[-1] in self._vocabulary:
            return []
        return [word for word in self._vocabulary if word.startswith(asked[-1])][:20]


def _asked_words(query: str) -> list[str]:
    return list(words(_ADDRESS.sub(" ", query[:LONGEST_FIELD]))) or list(words(query))


def _is_short(query: str) -> bool:
    return len(query.split()) <= 3


def _rarity(having: int, total: int) -> float:
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


def _saturated(frequency: float) -> float:
    return frequency / (_SATURATION + frequency)
