"""Secrets written into the file, and sample values left in their place."""

import re
from collections.abc import Iterator

from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.launch import Launch, StdioLaunch
from saarthi_mcp.config.problems import Fix, Problem, Secret, problem
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.masking import MASK

_SECRET_NAME = re.compile(
    r"(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|secret|[_-])[_-]?key|credentials?"
    r"|authorization|cookie|(?:^|[_-])(?:pat|pass)|[_-]auth)$",
    re.IGNORECASE,
)
_NOT_SECRET_NAME = re.compile(r"(?:public|project|sort|primary|partition|cache|page|eos|pad)[_-]?(?:key|token)$", re.I)
_KNOWN_TOKEN = re.compile(
    r"\b(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{20,}|sk[-_](?=[\w-]{0,99}\d)[\w-]{20,}"
    r"|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|eyJ[\w-]{10,999}\.[\w-]{10,}\.[\w-]+)"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@]+)@")
_ASSIGNMENT = re.compile(
    r"(?:^|[?&;\s])-{0,2}([\w-]{1,80})(?:=|:(?!//)\s*)((?:(?:Bearer|Basic|Token) )?[^\s&;]+)", re.I
)
_SCHEME = re.compile(r"^(?:Bearer|Basic|Token)\s+", re.IGNORECASE)
_NOT_A_SECRET = re.compile(
    r"[\d.]{1,11}$|[/~.$%-]|[A-Za-z]:\\|\w+://|(?:true|false|none|null|(?:en|dis)abled)$|.*\$\{|.*\.(?:json|pem)$"
)
_SAMPLE = re.compile(
    r"(?:^|[=:/\s])(?:<[\w -]+>$|your[_ -][\w -]+$|(?:[a-z]{2,4}[_-])?(?:x{4,}|\.{3}|\*{3,})$"
    r"|change[_-]?me$|replace[_ -]?(?:me|with)"
    r"|[\w-]{1,60}[_-]here$)|(?:^|[=:])(?:/|[A-Z]:\\)(?:absolute[/\\]|full[/\\])?path[/\\]to[/\\]|^/Users/(?:your_?)?username/",
    re.IGNORECASE,
)
_SHORTEST = 6


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _NOT_SECRET_NAME.search(name)


def secrets_in(label: str, text: str) -> Iterator[tuple[str, str]]:
    """What looks like a secret in a value, each with the name that it goes by there."""
    if is_secret_name(label):
        candidates = [(label, text)]
    else:
        candidates = [(name, value) for name, value in _ASSIGNMENT.findall(text) if is_secret_name(name)]
    for name, value in candidates:
        value = _SCHEME.sub("", value)
        if len(value) >= _SHORTEST and not _NOT_A_SECRET.match(value):
            yield name, value
    if "@" in text:
        yield from (("password", each) for each in _URL_PASSWORD.findall(text) if "${" not in each)
    yield from ((label or "token", each) for each in _KNOWN_TOKEN.findall(text))


def label_of(entry: Entry, path: JsonPath) -> str:
    """The key of a value, or the flag before an argument."""
    last = path[-1]
    if isinstance(last, str):
        return last
    return _flag_name(entry.fields["args"][last - 1]) if path[0] == "args" and last else ""


def _flag_name(word: str) -> str:
    return word.lstrip("-") if word.startswith("-") and "=" not in word else ""


def without_secrets(source: str) -> str:
    """Masks what looks secret in raw source, where a syntax error or a comment keeps the checks from seeing it."""
    pairs = re.findall(r"""(?=["']-{0,2}([\w-]{1,80})["']\s*[:,=]?\s*["']([^"']+))""", source)
    strings = (("", each) for each in re.split("[\"']", source))
    for _, secret in [found for label, text in (*pairs, *strings) for found in secrets_in(label, text)]:
        source = source.replace(secret, MASK) if not _SAMPLE.search(secret) else source
    return source


def launch_secrets(launch: Launch | None) -> Iterator[str]:
    """The values that a launch passes on as secrets, wherever they came from."""
    if isinstance(launch, StdioLaunch):
        labelled = [*launch.env.items(), *zip(map(_flag_name, ("", *launch.args)), launch.args, strict=False)]
    elif launch:
        labelled = [("", launch.url), *launch.headers.items()]
        yield from filter(None, (launch.oauth.client_secret, launch.oauth.private_key))
    else:
        return
    yield from (value for label, text in labelled for _, value in secrets_in(label, text))


def secret_problems(entry: Entry) -> Iterator[Problem]:
    for path, text in entry.strings:
        found = next(secrets_in(label_of(entry, path), text), None)
        if path[0] != "tools" and (_SAMPLE.search(text) or (found and _SAMPLE.search(found[1]))):
            yield problem("placeholder-value", entry.at(*path), "This looks like a sample. Put the real value in.")
        elif found:
            yield _plaintext(entry, path, text, *found)


def vault_name(label: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", label).strip("_").upper() or "SECRET"


def _plaintext(entry: Entry, path: JsonPath, text: str, label: str, value: str) -> Problem:
    label = "token" if label.lower() == "authorization" else label
    name = vault_name(label if path[0] == "env" and label == path[-1] else f"{entry.name}_{label}")
    before, _, after = text.rpartition(f"{value}@" if f":{value}@" in text else value)
    moved = f"{before}${{secret:{name}}}{'@' if f':{value}@' in text else ''}{after}"
    edit = entry.editor.replace(entry.at(*path), moved)
    fix = Fix("Move to the vault", [edit], "moveToVault", name, Secret(name, value))
    message = "This looks like a secret in plain text, which anyone who sees the file can use. Move it to the vault."
    return problem("plaintext-secret", entry.at(*path), message, fix)
