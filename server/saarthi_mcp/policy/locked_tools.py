"""A tool as a lock file has it: the same on every machine, and without secrets."""

import re
from collections.abc import Mapping

from saarthi_mcp.config.entry import rewrite_strings
from saarthi_mcp.config.values.secret_spotting import known_tokens
from saarthi_mcp.masking import Masker
from saarthi_mcp.wire import Json, encode

# All that a model reads, or a rule relies on.
_LOCKED = ("title", "description", "inputSchema", "outputSchema", "annotations")


def locked_form(tool: Json, places: Mapping[str, str], masker: Masker) -> Json:
    """`places` has this machine's paths, each with the variable that stands for it."""
    look, tokens = masker.distinctive.value({key: tool[key] for key in _LOCKED if tool.get(key) is not None}), Masker()
    tokens.learn(known_tokens(encode(look).decode()))
    look = tokens.value(look)
    if places:
        longest_first = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
        path = re.compile(rf"(?<![\w.])({longest_first})(?![\w-]|\.\w)((?:\\[\w.-]+)*)")
        look = rewrite_strings(
            look, lambda text: path.sub(lambda found: places[found[1]] + found[2].replace("\\", "/"), text)
        )
    # A line of the file for each line of the text, so that a review shows which one changed.
    if isinstance(description := look.get("description"), str) and "\n" in description:
        look["description"] = re.split(r"\r?\n", description)
    return look
