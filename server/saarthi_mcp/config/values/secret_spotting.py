"""Tells which values look like secrets, by their names and shapes."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from saarthi_mcp.config.values.variables import references
from saarthi_mcp.masking import EVERYDAY_WORD, MASK, Masker

_SECRET_NAME = re.compile(
    r"(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|secret|[_-])[_-]?key|credentials?"
    r"|authorization|cookie|(?:^|[_-])(?:pat|pass)|[_-](?:auth|pwd))(?:_base|_?\d+)?$",
    re.IGNORECASE,
)
_NOT_SECRET_NAME = re.compile(
    r"(?:public|project|sort|primary|partition|cache|page|eos|pad|ssh)[_-]?(?:key|token)$"
    r"|(?:^|[_-])(?:no|use|skip|ask|enable|disable|require)[_-]",
    re.IGNORECASE,
)
_KNOWN_TOKEN = re.compile(
    # In JSON, the letter of an escaped line break touches the token.
    r"(?:\b|(?<=\\[nrt]))"
    r"(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{20,}|sk[-_](?=[\w-]{0,99}\d)[\w-]{20,}"
    r"|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|eyJ[\w-]{10,999}\.[\w-]{10,}\.[\w-]+)"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@]+)@")
# NAME=value, Name: value, or a member of JSON inside a string.
_ASSIGNMENT = re.compile(
    r"""(?:^|[?&;\s"'])-{0,2}([\w-]{1,80})(?:=|["']?:(?!//)\s*["']?)((?:(?:Bearer|Basic|Token) )?[^\s&;"'\\]+)""",
    re.IGNORECASE,
)
# As in TOML: NAME = "value".
_SPACED_EQUALS = re.compile(r""" = (?=["'])""")
# As in a command line that was not split: --token value.
_SPACED_FLAG = re.compile(r"(--[\w-]{1,80}) +(?=[^\s-])")
_SCHEME = re.compile(r"^(?:Bearer|Basic|Token)\s+", re.IGNORECASE)
_NOT_A_SECRET = re.compile(
    r"[/~.%-]|\$[A-Z_]+$|[A-Za-z]:\\|\w+://|(?:true|false|none|null|(?:en|dis)abled)$|.*\$\{|.*\.(?:json|pem)$"
)
_SHORTEST = 6

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_WORD = re.compile(
    r"\w*(?:tokens?|secrets?|passw(?:or)?ds?|passphrase|apikeys?|credentials?)|authorization|cookies?|creds|jwt|pat|pwd"
)
_WEAK_WORDS = {"key", "keys", "auth", "pass", "bearer", "session", "signature", "sig"}
_COUNTING = {"max", "min", "num", "tokens"}
# A name that ends in one of these says where a secret is, or how it is used.
_ABOUT_A_SECRET = frozenset(
    re.split(
        " ",
        "file path dir directory folder location url uri endpoint host port domain address sock type mode method flow "
        "format algorithm provider backend store helper command name user username header prefix var scope scopes "
        "issuer audience version region limit count length size ttl timeout expiry seconds enabled required desktop",
    )
)
_PLAINLY_NO_SECRET = re.compile(r"(?i:true|false|none|null|(?:en|dis)abled)|\$[A-Z_]+|\S*\.(?:json|pem)|\*+")
_SHORTEST_MASKED = 4
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9+=]{12,}|-----BEGIN [A-Z ]*PRIVATE KEY.*", re.DOTALL)
_FLAG = re.compile(r"--[a-z]+(?:-[a-z]+)*")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _NOT_SECRET_NAME.search(name)


def flag_name(word: Any) -> str:
    """The name under which the argument after this one is passed."""
    return word.lstrip("-") if isinstance(word, str) and word.startswith("-") and "=" not in word else ""


def secrets_in(label: str, text: str) -> Iterator[tuple[str, str]]:
    """What looks like a secret in a value, each with the name that it goes by there."""
    if is_secret_name(label):
        candidates = [(label, text)]
    else:
        candidates = [(name, value) for name, value in _ASSIGNMENT.findall(text) if is_secret_name(name)]
    for name, value in candidates:
        value = _SCHEME.sub("", value)
        is_count = value.isdigit() and len(value) < 12 and "pass" not in name.lower()
        if len(value) >= _SHORTEST and not is_count and not _NOT_A_SECRET.match(value):
            yield name, value
    if "@" in text:
        yield from (("password", each) for each in _URL_PASSWORD.findall(text) if "${" not in each)
    yield from ((label or "token", each) for each in _KNOWN_TOKEN.findall(text))


def may_be_secret(name: str, value: str) -> bool:
    """Wider than `secrets_in`: a false warning annoys, but a missed mask leaks."""
    if len(value) < _SHORTEST_MASKED or _PLAINLY_NO_SECRET.fullmatch(value) or any(references(value)):
        return False
    words = [each.lower() for each in _WORD.findall(name[:100])]
    if not words or name in ("PWD", "OLDPWD") or (os.path.isabs(value) and os.path.exists(value)):
        return False
    if "webhook" in words and "://" in value:
        return True
    if (words[-1] in _ABOUT_A_SECRET or _NOT_SECRET_NAME.search(name)) and not _RANDOM.fullmatch(value):
        return False
    if value.isdigit() and (_COUNTING.intersection(words) or (words[0] == "token" and words[-1] != "token")):
        return False
    if is_secret_name(name):
        return True
    # A weak word counts after another, as in DB_PASS_PROD, or with a value that is not a plain word.
    not_a_word = len(value) >= 16 or (len(value) >= 8 and not value.isalpha())
    weakly_named = _WEAK_WORDS.intersection(words if not_a_word else set(words[1:]) & {"key", "pass"})
    return bool(weakly_named or any(map(_SECRET_WORD.fullmatch, words))) and not EVERYDAY_WORD.fullmatch(value)


def known_tokens(text: str) -> list[str]:
    return _KNOWN_TOKEN.findall(text)


def unmistakable_secrets(label: str, text: str) -> Iterator[tuple[str, str]]:
    """Narrower than `secrets_in`, for prose and defaults, where a plain word is seldom a secret."""
    for name, value in secrets_in(label, text):
        if _KNOWN_TOKEN.fullmatch(value) or _RANDOM.fullmatch(re.sub(r"[_-]", "", value)):
            yield name, value


def secret_defaults(label: str, text: str) -> Iterator[tuple[str, str]]:
    """As in "DB_PASSWORD": "${PW:-value}", where either name may give it away."""
    for each in references(text) if "${" in text else ():
        for name in (label, each.name):
            yield from unmistakable_secrets(name, each.default or "")


def _maybe_secrets_in(label: str, text: str) -> Iterator[str]:
    return (secret for _, secret in named_secrets(label, text))


def named_secrets(label: str, text: str) -> Iterator[tuple[str, str]]:
    """All that is masked in a value, each with the name that it goes by there."""
    yield from secrets_in(label, text)
    yield from secret_defaults(label, text)
    defaults = ((each.name, each.default) for each in references(text) if each.default) if "${" in text else ()
    assigned = _ASSIGNMENT.findall(text)
    # As in "--env=API_KEY=value".
    nested = (pair for _, value in assigned if "=" in value for pair in _ASSIGNMENT.findall(value))
    for name, value in ((label, text), *defaults, *assigned, *nested):
        if may_be_secret(name, value := _SCHEME.sub("", value)):
            yield name, value


def secrets_to_mask(value: Any, label: str = "") -> Iterator[str]:
    """All that may be secret anywhere in a JSON value."""
    if isinstance(value, str):
        yield from _to_mask(label, value)
    elif isinstance(value, dict):
        yield from (secret for key, item in value.items() for secret in secrets_to_mask(item, key))
    elif isinstance(value, list | tuple):
        for before, item in pairwise(("", *value)):
            if not (isinstance(item, str) and _FLAG.fullmatch(item)):
                yield from secrets_to_mask(item, flag_name(before))


def _to_mask(label: str, text: str) -> Iterator[str]:
    for secret in dict.fromkeys(_maybe_secrets_in(label, text)):
        # Masking a password such as "postgres" wherever the word stands would garble text, and give it away.
        is_word = secret.isalpha() and secret.islower() and f":{secret}@" in text
        yield f":{secret}@" if is_word else secret


def inherited_secrets(environment: Mapping[str, str]) -> list[str]:
    """Local servers inherit Saarthi's environment, and may print any of it."""
    return [value for name, value in environment.items() if len(value) >= 8 and may_be_secret(name, value)]


def masker_for(value: Any) -> Masker:
    masker = Masker()
    masker.learn(secrets_to_mask(value))
    return masker


def without_secrets(source: str) -> str:
    """Masks what looks secret in raw source, where a comment or a syntax error hides it from the checks."""
    assigning = _SPACED_FLAG.sub(r"\1=", _SPACED_EQUALS.sub(": ", source.replace('\\"', '"')))
    for secret in list(_maybe_secrets_in("", assigning)):
        source = source.replace(f":{secret}@", f":{MASK}@") if f":{secret}@" in source else source.replace(secret, MASK)
    return source


def vault_name(label: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", label).strip("_").upper() or "SECRET"
