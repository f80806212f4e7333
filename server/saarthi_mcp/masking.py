"""Hides secret values in text that Saarthi shows or stores."""

import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

MASK = "***"
# Masking anything shorter would shred ordinary text and give the value away by context.
_SHORTEST_SECRET = 4


class Masker:
    """Only ever learns values: a replaced secret may still be in a running server's output."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def learn(self, secrets: Iterable[str]) -> None:
        new = {form for secret in secrets for form in _forms(secret) if len(form) >= _SHORTEST_SECRET} - self._secrets
        if new:
            self._secrets |= new
            self._pattern = None

    def text(self, text: str) -> str:
        if not self._secrets:
            return text
        if self._pattern is None:
            self._pattern = re.compile("|".join(map(re.escape, sorted(self._secrets, key=len, reverse=True))))
        return self._pattern.sub(MASK, text)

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


def _forms(secret: str) -> set[str]:
    """The ways a secret turns up in output: as it is, escaped, or one line of it at a time."""
    escaped = {json.dumps(secret)[1:-1], repr(secret)[1:-1], quote(secret, safe="", errors="replace")}
    return {secret, *escaped, *(line.strip() for line in secret.splitlines())}
