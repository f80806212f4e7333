"""Searching a copy of a large registry."""

import random
import statistics
import time
from itertools import accumulate

from tests.servers.registry import LONG_AGO, Registry, package

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def _made_up_servers(count):
    """Words are as unevenly common as in real text."""
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(8000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(count):
        return chance.choices(vocabulary, cum_weights=weights, k=count)

    variables = [{"name": f"OPTION_{number}", "description": " ".join(words(10))} for number in range(4)]
    servers = [
        {
            "name": f"io.github.user{number}/{'-'.join(words(2))}",
            "version": "1.0.0",
            "description": " ".join(words(10)),
            "packages": [package("npm", "-".join(words(2)), environmentVariables=variables)],
        }
        for number in range(count)
    ]
    return servers, [" ".join(words(chance.randint(1, 3))) for _ in range(101)]


def _seconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def query(world, _peers, size=20_000):
    servers, queries = _made_up_servers(size)
    registry = world.enter_context(Registry())
    for server in servers:
        registry.put(server, LONG_AGO)
    world.configure(settings=registry.settings)
    editor = world.editor()
    assert editor.rpc("refreshRegistry")["copies"][0]["count"] == size

    def scan(query):
        words = query.split()
        texts = (f"{each['name']} {each['description']}".lower() for each in servers)
        return sorted((sum(word in text for word in words) for text in texts), reverse=True)[:50]

    rounds = [(_seconds(editor.rpc, "searchRegistry", query=each), _seconds(scan, each)) for each in queries]
    return tuple(map(statistics.median, zip(*rounds, strict=True)))
