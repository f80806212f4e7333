"""Tells the sample values of a README from real ones."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from saarthi_mcp.config.values.secret_spotting import is_secret_name
from saarthi_mcp.config.values.variables import PLACEHOLDER

# Longer text is a script, a key or prose.
_LONGEST = 2000
_THING = (
    "api|app|key|token|secret|pass(?:word)?|user(?:name)?|name|e?mail|domain|company|org|site|host|server|project"
    "|account|team|workspace|instance|db|database|bucket|repo|path|folder|dir|id"
)
_YOUR = rf"(?<![a-z0-9])your(?:[_. -][a-z]|(?:{_THING}){{1,3}}(?![a-z]))"
_YOUR_ELSEWHERE = "seu|sua|tu|votre|deine?|ihre?"
_URL = re.compile(r"\b[a-z][\w+]{0,20}://(?P<authority>[^\s/?\"',]*)[^\s\"']*", re.IGNORECASE)
_SAMPLE_AUTHORITY = re.compile(rf"{_YOUR}|^(?:my)?user(?:name)?:(?:my)?pass(?:word)?@|(?:^|[@.-])x{{3,}}[.:-]", re.I)
_EXAMPLE_DOMAIN = re.compile(r"(?:^|[@.-])example(?:$|[.:])")
_COUNTING_ID = re.compile(r"[A-Z]{1,2}(?:0?12345\d*|\d{0,2}7654321\d?)")
_PATH = re.compile(r"(?:^|(?<=[=,;\"])|(?<=:)(?!//))(?:[A-Za-z]:(?=[/\\]))?[^=,;:\"]*[/\\][^=,;:\"]*")
_SAMPLE_PATH = re.compile(
    rf"(?:^|[/\\_-])path[/\\_-]to[/\\_-]|(?:^|[/\\])(?:{_YOUR}|your[/\\])"
    r"|^(?:[A-Z]:)?[/\\]+(?:Users|home)[/\\]+(?:user_?name|you)(?:$|[/\\])",
    re.IGNORECASE,
)
_BRACKETED = re.compile(
    r"<<?[^\W\d_](?:[\w .,'/|()-]|: )*>>?|\{\{? ?[A-Za-z][\w -]*\}\}?|(?<![\w\]])\[[A-Za-z][\w -]*\]"
)
_WORDS_ONLY = re.compile(r"(?:(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}|[aA](?= ))\d{0,2}[\W_]*+)++")
_TOKEN = re.compile(r"(?<![\w.*…@+-])[\w.*…@+][\w.*…@+-]*+(?![=:])")
_PHRASE = re.compile(r"(?:(?:Bearer|Basic|Token) )?((?:[A-Za-z]+ ){1,5}[A-Za-z]+|(?i:your|path to) [A-Za-z ]+)")
_ASKS_FOR_A_VALUE = re.compile(
    rf"^(?:[a-z0-9]{{1,8}}[_-]){{0,2}}{_YOUR}|[_ -]your[_ -].*(?:{_THING})$|(?:{_THING}|value|url|goes)[_ -]here$"
    rf"|^(?:change|replace|fill)[_ -]?(?:me|this)(?:$|[_ -])|^replace[_ -]?with|^path to "
    rf"|^(?:insert|enter|paste|{_YOUR_ELSEWHERE})[_ -].*(?:{_THING})$|^(?:你的|您的|あなたの)",
    re.IGNORECASE,
)
_BLANKED = re.compile(r"(?:[a-z0-9]{1,10}[_-]){0,3}[a-z0-9]{0,6}?(?:x{3,}[x_.-]*|\.{3}|…|\*{3,})", re.IGNORECASE)
_SECRET_WORDS = re.compile(r"(?<![a-z])(?:your)?(?:api)?(?:key|token|secret|password|pat)(?![a-z])", re.IGNORECASE)
# A secret that only says what it is, as in API_KEY or my-access-token.
_NAMES_ITSELF = re.compile(
    r"(?:[A-Z]+_)+(?:KEY|TOKEN|SECRET|PASSWORD)|TOKEN|APIKEY|TODO"
    r"|(?i:(?:my|some|example|sample)[_-](?:[a-z]+[_-])*(?:key|token)|(?:api|access|auth)[_-](?:key|token)|placeholder)"
)
# A key that was cut short, or made up by counting.
_MADE_UP = re.compile(r"[\w-]+(?:\.{3}|…)|[A-Z0-9]+EXAMPLE(?:KEY)?|(?:[a-z]+[_-])+(?:0?123456789|abc123)[a-z0-9]*")
# Nothing, a word for a secret, or text in another script.
_NO_KEY = re.compile(
    r"|(?:[a-z]+[_ -])*(?:key|token|secret|password)|abc123|[^/\\$]*[^\0-\u024f][^/\\]*", re.IGNORECASE
)
_HOME = re.compile(r"(?:[A-Za-z]:)?[/\\]+(?:Users|home)[/\\]+[^/\\]+")
_BEFORE_A_VALUE, _AFTER_A_VALUE = " =:/\\@\"',._-", " :/\\@\"',._-&;?"
_NAME_BEFORE = re.compile(r"([A-Za-z][\w-]*)[\"']?(?:=|: ?)[\"']?(?:(?:Bearer|Basic|Token) )?$")


class Sample(NamedTuple):
    start: int
    end: int
    # What the value is passed as. Empty for a bare argument.
    name: str
    is_secret: bool


def samples_in(label: str, text: str) -> list[Sample]:
    """`label` is the value's key, or the flag before it."""
    if len(text) > _LONGEST:
        return []
    taken = [each.span() for each in PLACEHOLDER.finditer(text)]
    found: list[Sample] = []
    for each in (*_places(label, text), *_values(label, text)):
        if not any(start < each.end and each.start < end for start, end in taken):
            taken.append((each.start, each.end))
            if not _is_on_this_machine(text[each.start : each.end]):
                found.append(each)
    return sorted(found)


def doubtful_in(label: str, text: str) -> list[Sample]:
    """Worth a question when a README is pasted, but too often real for a warning in a file."""
    if is_secret_name(label) and _NO_KEY.fullmatch(text):
        return [Sample(0, len(text), label, True)]
    paths = _PATH.finditer(text) if "://" not in text and len(text) <= _LONGEST else ()
    return [
        Sample(*path.span(), _name_at(label, text, path.start()), False)
        for path in paths
        # After a colon comes the container's side of a mount.
        if not text[: path.start()].endswith(":") and "${" not in path[0]
        if (home := _HOME.match(path[0])) and not _is_on_this_machine(home[0])
    ]


def _is_on_this_machine(path: str) -> bool:
    # Looking at a network share would contact its host.
    return bool(re.match(r"(?:~|[A-Za-z]:)?[/\\](?![/\\])", path)) and os.path.exists(os.path.expanduser(path))


def _places(label: str, text: str) -> Iterator[Sample]:
    """An address or a path is replaced whole, as the rest of it is a sample's too."""
    for url in _URL.finditer(text):
        authority = _BRACKETED.sub("", url["authority"])
        if _SAMPLE_AUTHORITY.search(authority) or (label != "url" and _EXAMPLE_DOMAIN.search(authority)):
            yield Sample(*url.span(), _name_at(label, text, url.start()), False)
    for path in _PATH.finditer(text) if "://" not in text else ():
        if _SAMPLE_PATH.search(path[0]):
            yield Sample(*path.span(), _name_at(label, text, path.start()), False)


def _values(label: str, text: str) -> Iterator[Sample]:
    phrase = _PHRASE.fullmatch(text)
    spans = [each.span() for each in _BRACKETED.finditer(text)] + ([phrase.span(1)] if phrase else [])
    is_prose = text.count(" ") > 5 and not text.startswith("{")
    for start, end in spans + ([] if is_prose else [each.span() for each in _TOKEN.finditer(text)]):
        # A generated password may have brackets or dots anywhere in it.
        if text[start - 1 : start] not in _BEFORE_A_VALUE or text[end : end + 1] not in _AFTER_A_VALUE:
            continue
        name, value = _name_at(label, text, start), text[start:end]
        # In "postgres://me:<password>@db/<name>" the label says nothing about either.
        fills_it = not text[:start].endswith(("/", "\\", "@")) and not text[end:].startswith(("/", "\\"))
        named_secret = fills_it and is_secret_name(name)
        if _is_sample(value, text, named_secret=named_secret):
            yield Sample(start, end, name, named_secret or bool(_SECRET_WORDS.search(value)))


def _is_sample(value: str, text: str, *, named_secret: bool) -> bool:
    is_words = not value.isascii() or _WORDS_ONLY.fullmatch(value[1:-1].strip("<>{} "))
    if value[0] in "<{[" and named_secret and not is_words:
        return False
    if value[0] == "<":
        return "</" not in text
    if value[0] in "{[":
        # Elsewhere these are a server's own templates and lists.
        return named_secret or "://" in text or bool(re.search(_YOUR, value, re.I) or _SECRET_WORDS.search(value))
    is_example_address = re.fullmatch(r"[\w.+-]+@example\.[a-z]+", value)
    if is_example_address or _ASKS_FOR_A_VALUE.search(value) or _COUNTING_ID.fullmatch(value):
        return True
    if _BLANKED.fullmatch(value):
        return named_secret or "xxxx" in value.lower() or text.endswith((f"={value}", f" {value}")) or value == text
    return named_secret and bool(_NAMES_ITSELF.fullmatch(value) or _MADE_UP.fullmatch(value))


def _name_at(label: str, text: str, start: int) -> str:
    before = _NAME_BEFORE.search(text, max(start - 100, 0), start)
    is_user = before and text[: before.start()].endswith("://")
    return "password" if is_user else before[1] if before else label
