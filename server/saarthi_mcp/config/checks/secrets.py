"""Secrets written into the file, and sample values left in their place."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.problems import Fix, Problem, Secret, problem
from saarthi_mcp.config.values.samples import samples_in
from saarthi_mcp.config.values.secret_spotting import (
    flag_name,
    known_tokens,
    secret_defaults,
    secrets_in,
    unmistakable_secrets,
    vault_name,
)
from saarthi_mcp.jsonc.tree import JsonPath, Node

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?)(?:\*/|\Z)')


def secret_problems(entry: Entry) -> Iterator[Problem]:
    for path, text in entry.strings:
        found, is_sample = _look_at(_label(entry, path), text)
        if is_sample and path[0] != "tools":
            yield problem("placeholder-value", entry.at(*path), "This looks like a sample. Put the real value in.")
        elif found:
            yield _plaintext(entry, path, text, *found)


@lru_cache(maxsize=16_384)
def _look_at(label: str, text: str) -> tuple[tuple[str, str] | None, bool]:
    """The first secret in a value, and whether it is a sample. Cached, as a keystroke changes one value of many."""
    return next(chain(secrets_in(label, text), secret_defaults(label, text)), None), bool(samples_in(label, text))


def stray_secrets(text: str, problems: Sequence[Problem]) -> Iterator[Problem]:
    """Those in comments, notes and other text that no entry uses. `problems` may have marked some already."""
    marked = [each for each in problems if each.code in ("plaintext-secret", "placeholder-value")]
    message = "This looks like a secret in plain text, which anyone who sees the file can use. Remove it."
    for piece in _STRING_OR_COMMENT.finditer(text):
        is_comment = piece[0].startswith("/")
        found = [value for _, value in unmistakable_secrets("", piece[0])] if is_comment else known_tokens(piece[0])
        for value in dict.fromkeys(found):
            start = piece.start() + piece[0].find(value)
            if not (samples_in("token", value) or any(each.start <= start < each.end for each in marked)):
                yield problem("plaintext-secret", Node(start, start + len(value), value), message)


def _label(entry: Entry, path: JsonPath) -> str:
    """The key of a value, or the flag before an argument."""
    last = path[-1]
    if isinstance(last, str):
        return last
    return flag_name(entry.fields["args"][last - 1]) if path[0] == "args" and last else ""


def secret_name(server: str, path: JsonPath, label: str) -> str:
    """A variable's name says enough. Any other gets the server's before it."""
    label = "token" if label.lower() == "authorization" else label
    return vault_name(label if path[0] == "env" and label == path[-1] else f"{server}_{label}")


def _plaintext(entry: Entry, path: JsonPath, text: str, label: str, value: str) -> Problem:
    name = secret_name(entry.name, path, label)
    at_sign = "@" if f":{value}@" in text else ""
    before, _, after = text.rpartition(value + at_sign)
    edit = entry.editor.replace(entry.at(*path), f"{before}${{secret:{name}}}{at_sign}{after}")
    fix = Fix("Move to the vault", [edit], "moveToVault", name, Secret(name, value))
    message = "This looks like a secret in plain text, which anyone who sees the file can use. Move it to the vault."
    return problem("plaintext-secret", entry.at(*path), message, fix)
