"""The vectors of each server's tools, and how close each is to a query."""

import re
from itertools import islice

import numpy as np

from saarthi_mcp import wire
from saarthi_mcp.embedder import texts
from saarthi_mcp.embedder.model import Model, Vector, normalized
from saarthi_mcp.embedder.vector_cache import VectorCache

# A name and a description.
ToolText = tuple[str, str]
_WORD = re.compile(r"[^\W\d_]+")
_WHOLE_QUERY_WEIGHT = 0.2
_CLEAR_MATCH = 0.3


class VectorIndex:
    def __init__(self, model: Model, cache: VectorCache) -> None:
        self._model, self._cache = model, cache
        self._unfinished: dict[str, tuple[list[ToolText], list[Vector]]] = {}
        self._finished: dict[str, Vector] = {}
        # All finished vectors, in their order. It is made when a query needs it.
        self._matrix: Vector | None = None

    @property
    def has_work(self) -> bool:
        return bool(self._unfinished)

    def update(self, servers: dict[str, list[ToolText]]) -> None:
        """Replaces the tools of these servers, and leaves the others alone."""
        self._matrix = None
        for server, tools in servers.items():
            self._finished.pop(server, None)
            self._unfinished.pop(server, None)
            if tools:
                self._unfinished[server] = (tools, [])

    def work(self) -> None:
        """Indexes one tool."""
        server, (tools, vectors) = next(iter(self._unfinished.items()))
        vectors.append(self._vector(texts.of_tool(server, *tools[len(vectors)])))
        if len(vectors) == len(tools):
            del self._unfinished[server]
            self._finished[server], self._matrix = np.array(vectors), None

    def compare(self, query: str) -> dict[str, list[int]]:
        """For each finished server, its tools' similarities in thousandths, which are quick to send.

        There are none for gibberish, which is as close to some tool as many a real question is to the right one.
        """
        if not (self._finished and any(map(self._model.knows, _WORD.findall(query)))):
            return {}
        if self._matrix is None:
            self._matrix = np.concatenate(list(self._finished.values()))
        asked = np.array([self._model.embed(text) for text in texts.of_query(self._model.readable(query))])
        similarities = iter((1000 * _over_clauses(asked @ self._matrix.T)).astype(int).tolist())
        return {server: list(islice(similarities, len(vectors))) for server, vectors in self._finished.items()}

    def _vector(self, readings: list[str]) -> Vector:
        readings = list(map(self._model.readable, readings))
        key = wire.digest([self._model.digest, readings])
        stored = self._cache.get(key)
        if stored is None:
            vector = normalized(np.sum([self._model.embed(text) for text in readings], axis=0))
            self._cache.put(key, stored := vector.astype("<f2").tobytes())
        return np.frombuffer(stored, "<f2").astype(np.float32)


def _over_clauses(cosines: Vector) -> Vector:
    """Takes a row for the query and each clause. Every clause with a clear match gets an equal say."""
    best = np.maximum(cosines.max(axis=1, keepdims=True), _CLEAR_MATCH)
    levelled = cosines * (best.max() / best)
    return _WHOLE_QUERY_WEIGHT * cosines[0] + (1 - _WHOLE_QUERY_WEIGHT) * levelled.max(axis=0)
