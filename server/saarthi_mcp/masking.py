"""Hides secret values in text that Saarthi shows or stores."""

import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote

MASK = "***"
# Masking anything shorter would shred ordinary text and give the value away by context.
_SHORTEST_SECRET = 4
# This much of a token is masked even where the rest was cut off.
_HEAD = 8
# Not an address, a path or a phrase, whose start many harmless texts share.
_TOKEN = re.compile(r"(?![a-z]{,15}$|[a-z]*[_/~.-][a-z_/~.-]*$|/[a-z]+/|/Users/|\w+://|[A-Za-z]:\\)\S{12,}")
# In a definition, clients act on these as they are.
_STRUCTURE = (
    "name",
    "uri",
    "uriTemplate",
    "url",
    "type",
    "mimeType",
    "required",
    "format",
    "$ref",
    "$schema",
)
_SAMPLES = ("default", "examples", "const", "enum", "pattern")
# Passwords for development, and values of settings. They are in many texts that have nothing to do with a secret.
EVERYDAY_WORD = re.compile(
    "admin|auto|basic|bearer|browser|change-?me|chrome|code|data|database|debug|default|demo|development|docker|dummy"
    "|edge|empty|example|file|firefox|guest|header|json|keychain|keyring|local|localhost|memory|mongo(?:db)?|mysql|neo4j"
    "|none|oauth2?|oracle|pass|password|postgres(?:ql)?|prod|production|public|query|read|redis|root|safari|secret"
    "|server|staging|system|test|testing|text|token|user|utf-?8|write",
    re.IGNORECASE,
)


class Masker:
    """Only ever learns values: a replaced secret may still be in a running server's output."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._tokens_by_head: dict[str, list[str]] = {}
        self._pattern: re.Pattern[str] | None = None
        self._distinctive: Masker | None = None

    @property
    def revision(self) -> int:
        """Changes whenever it learns something."""
        return len(self._secrets)

    @property
    def distinctive(self) -> "Masker":
        """For text that models work from. Masking an everyday word there would garble it, and give the word away."""
        if self._distinctive is None:
            self._distinctive = Masker()
            self._distinctive.learn(each for each in self._secrets if not EVERYDAY_WORD.fullmatch(each))
        return self._distinctive

    def learn(self, secrets: Iterable[str]) -> None:
        new = {form for secret in secrets for form in _forms(secret) if len(form) >= _SHORTEST_SECRET} - self._secrets
        if new:
            self._secrets |= new
            self._pattern = self._distinctive = None
        for token in filter(_TOKEN.fullmatch, new):
            self._tokens_by_head.setdefault(token[:_HEAD], []).append(token)

    def text(self, text: str) -> str:
        if not self._secrets:
            return text
        if self._pattern is None:
            longest_first = sorted({*self._secrets, *self._tokens_by_head}, key=len, reverse=True)
            self._pattern = re.compile("|".join(map(re.escape, longest_first)))
        pieces: list[str] = []
        done = 0
        while found := self._pattern.search(text, done):
            pieces += [text[done : found.start()], MASK]
            tokens = self._tokens_by_head.get(found[0][:_HEAD], ())
            done = max([found.end(), *(_end_of_part(token, text, found.start()) for token in tokens)])
        return "".join(pieces) + text[done:] if pieces else text

    def value(self, value: Any) -> Any:
        """A copy of a JSON value with every string masked."""
        if not self._secrets:
            return value
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        return value

    def definition(self, value: Any) -> Any:
        """A server's definition of a tool, a resource or a form, masked so that it can still be used.

        A default or a list of choices with a secret in it is left out, or the mask would be sent as a value.
        """
        if isinstance(value, list):
            return [self.definition(item) for item in value]
        if not (self._secrets and isinstance(value, dict)):
            return self.value(value)
        shown: dict[str, Any] = {}
        for key, item in value.items():
            if key == "properties" and isinstance(item, dict):
                shown[key] = {name: self.definition(schema) for name, schema in item.items()}
            elif key == "_meta":
                shown[key] = self.value(item)
            elif key in _STRUCTURE and not isinstance(item, dict):
                shown[key] = item
            elif key not in _SAMPLES or self.value(item) == item:
                shown[key] = self.definition(item)
        return shown


def _end_of_part(token: str, text: str, start: int) -> int:
    pairs = enumerate(zip(token, text[start : start + len(token)], strict=False))
    return start + next((at for at, (own, seen) in pairs if own != seen), min(len(token), len(text) - start))


def _forms(secret: str) -> set[str]:
    """The ways a secret turns up in output: as it is, escaped, unescaped, or one line of it at a time."""
    in_json = _in_json({secret})
    # A result's text is often JSON itself, which a message escapes again.
    escaped = {
        *in_json,
        *_in_json(in_json),
        repr(secret)[1:-1],
        quote(secret, safe="", errors="replace"),
        unquote(secret),
    }
    return {secret, *escaped, *(line.strip() for line in secret.splitlines())}


def _in_json(texts: set[str]) -> set[str]:
    return {json.dumps(text, ensure_ascii=only_ascii)[1:-1] for text in texts for only_ascii in (True, False)}
