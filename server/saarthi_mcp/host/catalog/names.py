"""Names for tools that every model provider accepts."""

import re
from collections import Counter
from collections.abc import Iterable

from saarthi_mcp.wire import digest

AGENT_PATTERN = "mcp__{}__{}"
GATEWAY_PATTERN = "{}_{}"
_LONGEST = 64
_HASH_LENGTH = 8
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]")


def qualified_names(pairs: Iterable[tuple[str, str]], pattern: str) -> dict[tuple[str, str], str]:
    """By server and tool. A name that is altered or would collide gets a hash, whatever the order."""
    plain = {pair: pattern.format(*pair) for pair in pairs}
    uses = Counter(plain.values())
    return {
        pair: name if uses[name] == 1 and len(name) <= _LONGEST and not _UNSAFE.search(name) else _hashed(pair, pattern)
        for pair, name in plain.items()
    }


def _hashed(pair: tuple[str, str], pattern: str) -> str:
    room = _LONGEST - _HASH_LENGTH - 1
    # The server's name gives way first, as the tool's says more.
    server = pair[0][: max(12, room - len(pattern.format("", pair[1])))]
    return f"{_UNSAFE.sub('_', pattern.format(server, pair[1]))[:room]}_{digest(pair)[:_HASH_LENGTH]}"
