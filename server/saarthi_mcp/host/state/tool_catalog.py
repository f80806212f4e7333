"""What is worked out from the servers' catalogs, kept for as long as it holds."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from saarthi_mcp import wire
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.host.views import Tool
from saarthi_mcp.masking import Masker

_BYTES_PER_TOKEN = 4

# Each (server, tool) with its qualified name.
Names = dict[tuple[str, str], str]
# Each name that can be called, with its (server, tool).
Owners = dict[str, tuple[str, str]]
# Definitions by server and name.
ToolsByServer = dict[str, dict[str, wire.Json]]
# How close each of them is to a query, in thousandths.
Similarities = dict[str, dict[str, int]]
# From a query, a limit and what the model says of the query, to the best tools.
Search = Callable[[str, int, Similarities], list[Tool]]
# Where a word stands: its tool's place among those of the server, the field, and how many words that field has.
Occurrence = tuple[int, str, int]


class ServerWords(NamedTuple):
    tools: list[wire.Json]
    occurrences: dict[str, list[Occurrence]]
    # How many words each field has in all tools together.
    totals: Counter[str]


class _Masked(NamedTuple):
    original: Catalog
    masker_revision: int
    masked: Catalog


class _Counted(NamedTuple):
    tools: object
    tokens: dict[str, int]


class ToolCatalog:
    def __init__(self, masker: Masker) -> None:
        # Counts the changes of servers and rules.
        self.revision = 0
        self._masker = masker
        self._masked: dict[str, _Masked] = {}
        self._names: dict[str, Names] = {}
        self._owners: dict[str, Owners] = {}
        self._searches: dict[tuple[str | None, bool], Search] = {}
        # By server. It outlives the searches, so that a change has only its own server read again.
        self.words: dict[str, ServerWords] = {}
        self.token_counts: dict[str, _Counted] = {}
        # Every qualified name once given out, so that a call to a server that has since failed says why.
        self.names_given: dict[str, tuple[str, str]] = {}

    def invalidate(self) -> None:
        """Names and search results depend on all servers and all rules, so any change drops them."""
        self.revision += 1
        self._names.clear()
        self._owners.clear()
        self._searches.clear()

    def names(self, pattern: str, make: Callable[[], Names]) -> Names:
        if pattern not in self._names:
            self._names[pattern] = make()
            self.names_given |= {name: pair for pair, name in self._names[pattern].items()}
        return self._names[pattern]

    def owners(self, pattern: str, make: Callable[[], Owners]) -> Owners:
        if pattern not in self._owners:
            self._owners[pattern] = make()
            self.names_given |= self._owners[pattern]
        return self._owners[pattern]

    def search(self, profile: str | None, for_agent: bool, make: Callable[[], Search]) -> Search:
        if (profile, for_agent) not in self._searches:
            self._searches[profile, for_agent] = make()
        return self._searches[profile, for_agent]

    def shown(self, server: str, catalog: Catalog) -> Catalog:
        """The catalog without any secret that the server repeats in it. Calls and pins use the original."""
        masker, known = self._masker.distinctive, self._masked.get(server)
        if known is None or known.original is not catalog or known.masker_revision != masker.revision:
            known = self._masked[server] = _Masked(catalog, masker.revision, _without_secrets(catalog, masker))
        return known.masked

    def tokens(self, server: str, catalog: Catalog) -> dict[str, int]:
        """What each tool's name, description and schema cost in a model's context."""
        known = self.token_counts.get(server)
        if known is None or known.tools is not catalog.tools:
            tokens = {
                name: estimate_tokens((name, tool.get("description"), tool["inputSchema"]))
                for name, tool in catalog.tools.items()
            }
            known = self.token_counts[server] = _Counted(catalog.tools, tokens)
        return known.tokens


def estimate_tokens(value: object) -> int:
    return len(wire.encode(value)) // _BYTES_PER_TOKEN


def _without_secrets(catalog: Catalog, masker: Masker) -> Catalog:
    if not masker.revision:
        return catalog
    text = wire.encode(vars(catalog)).decode()
    if masker.text(text) == text:
        return catalog
    return replace(
        catalog,
        tools={name: masker.definition(tool) for name, tool in catalog.tools.items()},
        resources=masker.definition(catalog.resources),
        templates=masker.definition(catalog.templates),
        prompts=masker.definition(catalog.prompts),
        instructions=masker.value(catalog.instructions),
        set_aside=masker.value(catalog.set_aside),
    )
