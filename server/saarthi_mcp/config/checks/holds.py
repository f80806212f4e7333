"""Which servers must not run, because a restriction that was meant for them is written where it does not count."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from saarthi_mcp.config.checks.layout import Layout, holds_servers, looks_like_server
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.restrictions import lists_servers, states_any
from saarthi_mcp.config.problems import Problem, problem
from saarthi_mcp.jsonc.tree import Node

# Objects whose keys are names of tools, variables or profiles.
_NOT_SERVERS = ("tools", "env", "headers", "oauth", "transport", "settings", "profiles", "inputs")
_PUT_AWAY = re.compile(r"//|#|_|x-|.*(?:disabled|inactive|unused|backup|archive|example)", re.IGNORECASE)


@dataclass
class Holds:
    """A name counts for this file's entry, and for one in a file of lower precedence."""

    by_name: dict[str, Problem] = field(default_factory=dict)
    everything: Problem | None = None

    def of(self, name: str) -> Problem | None:
        return self.by_name.get(name) or self.everything


def find_holds(layout: Layout, root: Node, entries: Mapping[str, Entry], problems: list[Problem]) -> Holds:
    """`problems` are those outside the entries' own checks."""
    holds = Holds()
    for name, node in _lost_entries(root, entries):
        message = f'This entry for "{name}" has restrictions, but does not count where it stands. Move or remove it.'
        holds.by_name.setdefault(name, problem("held-back", node.label, message))
    for found in (each for each in problems if each.withholds):
        names = _meant_for(found, layout, root, entries)
        holds.by_name |= dict.fromkeys(names or (), found)
        if names is None:
            holds.everything = holds.everything or found
    return holds


def _meant_for(found: Problem, layout: Layout, root: Node, entries: Mapping[str, Entry]) -> list[str] | None:
    """The servers that a lost restriction was meant for. None stands for all of them."""
    if inside := [name for name, each in entries.items() if each.node.start <= found.start < each.node.end]:
        return inside
    if before := layout.server_before(found.start):
        # The key may be a server's name, as in "db": "deny".
        return [before.name, *layout.names_at(found.start)]
    stated = next((each for each in root.children if each.label.start <= found.start < each.end), root)
    named = [stated.name, *(each.value for each in stated.walk() if isinstance(each.value, str))]
    if lists_servers(stated.name, stated.value):
        return named
    return [*entries, *named] if entries else None


def _lost_entries(parent: Node, entries: Mapping[str, Entry]) -> Iterator[tuple[str, Node]]:
    """Entries with restrictions that are misplaced, under a misspelt wrapper, or hidden by a second of their name."""
    for node in parent.children:
        if not node.children:
            continue
        name = node.name or (node.value.get("name") if isinstance(node.value, dict) else None)
        loaded = entries.get(name) if isinstance(name, str) else None
        if loaded and (loaded.node is node or loaded.node.value == node.value):
            yield from _swallowed_entries(node)
        elif loaded or not (node.name in _NOT_SERVERS or _is_put_away(node)):
            if isinstance(name, str) and not holds_servers(node.value) and states_any(node.value):
                yield name, node
            yield from _swallowed_entries(node) if looks_like_server(node.value) else _lost_entries(node, entries)


def _swallowed_entries(parent: Node) -> Iterator[tuple[str, Node]]:
    """Entries that ended up inside another entry, for want of a closing brace."""
    for node in parent.children:
        if not isinstance(node.value, dict):
            continue
        is_entry = node.name not in _NOT_SERVERS and looks_like_server(node.value)
        if is_entry and states_any(node.value):
            yield node.name, node
        if is_entry or node.name in ("env", "headers", "tools"):
            yield from _swallowed_entries(node)


def _is_put_away(node: Node) -> bool:
    return bool(_PUT_AWAY.match(node.name)) and holds_servers(node.value)
