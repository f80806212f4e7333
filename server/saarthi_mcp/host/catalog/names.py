"""Names for tools that every model provider accepts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import count

from saarthi_mcp.wire import digest

AGENT_PATTERN = "mcp__{}__{}"
GATEWAY_PATTERN = "{}_{}"
# Providers take 64 characters, and clients put a prefix such as "mcp__saarthi__" in front.
_LONGEST = 50
# Names up to this long were given out by 0.1.0, and may be in users' prompts and scripts.
_LONGEST_RELEASED = 64
_HASH_LENGTH = 8
_SHORTEST_SERVER = 12
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]")

# A server, and its own name for a tool or a prompt.
Pair = tuple[str, str]


def qualified_names(pairs: Iterable[Pair], pattern: str) -> dict[Pair, str]:
    """By server and tool. A name that is altered or would collide gets a hash, whatever the order."""
    names = _released_names(pairs, pattern)
    taken = set(names.values())
    for pair in sorted(pair for pair, name in names.items() if len(name) > _LONGEST):
        candidates = (_hashed(pair, pattern, _LONGEST, attempt) for attempt in count())
        names[pair] = next(name for name in candidates if name not in taken)
        taken.add(names[pair])
    return names


def callable_names(pairs: Collection[Pair], pattern: str) -> dict[str, Pair]:
    """The offered names, the longer ones of 0.1.0, and those that a collision with a server now absent would give."""
    hashed = {_hashed(pair, pattern, longest): pair for longest in (_LONGEST, _LONGEST_RELEASED) for pair in pairs}
    given = (*qualified_names(pairs, pattern).items(), *_released_names(pairs, pattern).items())
    return hashed | {name: pair for pair, name in given}


def may_belong_to(name: str, server: str, pattern: str) -> bool:
    """For a server whose tools are not known."""
    shortened = len(server) > _SHORTEST_SERVER and re.search(rf"_[0-9a-f]{{{_HASH_LENGTH}}}$", name)
    start = pattern.partition("{}")[0] + server[:_SHORTEST_SERVER] if shortened else pattern.format(server, "")
    return name.startswith(_UNSAFE.sub("_", start))


def _released_names(pairs: Iterable[Pair], pattern: str) -> dict[Pair, str]:
    plain = {pair: pattern.format(*pair) for pair in pairs}
    uses = Counter(plain.values())

    def fits(name: str) -> bool:
        return uses[name] == 1 and len(name) <= _LONGEST_RELEASED and not _UNSAFE.search(name)

    return {pair: name if fits(name) else _hashed(pair, pattern, _LONGEST_RELEASED) for pair, name in plain.items()}


def _hashed(pair: Pair, pattern: str, longest: int, attempt: int = 0) -> str:
    room = longest - _HASH_LENGTH - 1
    # The server's name gives way first, as the tool's says more.
    server = pair[0][: max(_SHORTEST_SERVER, room - len(pattern.format("", pair[1])))]
    suffix = digest((*pair, attempt) if attempt else pair)[:_HASH_LENGTH]
    return f"{_UNSAFE.sub('_', pattern.format(server, pair[1]))[:room]}_{suffix}"
