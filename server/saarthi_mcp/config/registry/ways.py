"""The ways to run a server that its record offers, and the entry for each."""

import re
from collections import Counter
from dataclasses import dataclass

from saarthi_mcp.config.entry import rewrite_strings
from saarthi_mcp.config.pasting.draft import without_empty
from saarthi_mcp.config.registry.form import Form, as_written, plain, unusable
from saarthi_mcp.config.registry.records import Input, Package, Server, Transport, one_line
from saarthi_mcp.config.registry.runners import ONLY_TYPED, RUNNERS, Runner
from saarthi_mcp.config.values.variables import NAME
from saarthi_mcp.wire import Json

# These decide what a launcher runs, where it fetches that from, or whom it trusts.
_STEERING = re.compile(
    r"(?:PATH|PATHEXT|HOME|USERPROFILE|(?:LOCAL)?APPDATA|SHELL|SHELLOPTS|COMSPEC|SYSTEMROOT|PS4|TMPDIR|TE?MP|PREFIX"
    r"|GCONV_PATH|GLIBC_TUNABLES|VIRTUAL_ENV|\w+_PROXY|\w+_CA_BUNDLE|PERL5\w+|NODE_(?!ENV$)\w+"
    r"|PYTHON(?!UNBUFFERED$|IOENCODING$|UTF8$)\w+|GIT_(?:SSH|CONFIG|EXEC|ASKPASS|SSL)\w*"
    r"|(?:NPM|UV|PIP|LD|DYLD|DOCKER|XDG|BASH|SSL_CERT|OPENSSL|SAARTHI|COREPACK|NVM|VOLTA|MISE|ASDF)_\w+)",
    re.IGNORECASE,
)
_HEADER = re.compile(r"(?!(?:host|content-length|transfer-encoding|connection)$)[\w-]+", re.ASCII | re.IGNORECASE)
_WHOLE_HEADER = 'Give the whole header, with its scheme, as in "Bearer TOKEN".'


@dataclass(frozen=True)
class Way:
    id: str
    source: Package | Transport

    @property
    def runner(self) -> Runner | None:
        return RUNNERS.get(self.source.registry_type) if isinstance(self.source, Package) else None

    @property
    def kind(self) -> str:
        return _kind_of(self.source)

    @property
    def subject(self) -> str:
        return one_line(self.source.identifier if isinstance(self.source, Package) else self.source.url)

    def entry(self, form: Form) -> Json:
        """It has only what starts or reaches the server, and so no rule."""
        source = self.source
        entry = _local(source, form) if isinstance(source, Package) else _remote(source, form)
        return rewrite_strings(without_empty(entry), as_written)


def _kind_of(source: Package | Transport) -> str:
    if isinstance(source, Transport):
        return "remote"
    return RUNNERS[source.registry_type].kind if source.registry_type in RUNNERS else source.registry_type[:20]


def ways_of(server: Server, *, is_official: bool) -> list[Way]:
    # The official registry takes only packages from the public indexes, which the user may reach through a mirror.
    packages = (
        each.model_copy(update={"registry_base_url": ""}) if is_official and each.registry_type != "oci" else each
        for each in server.packages
    )
    seen: Counter[str] = Counter()
    ways = []
    for source in (*packages, *server.remotes):
        seen[kind := _kind_of(source)] += 1
        ways.append(Way(kind if seen[kind] == 1 else f"{kind}-{seen[kind]}", source))
    return ways


def _local(package: Package, form: Form) -> Json:
    if (runner := RUNNERS.get(package.registry_type)) is None:
        raise unusable(f'Saarthi cannot run a package of the kind "{package.registry_type}".')
    if package.transport.type != "stdio":
        raise unusable("This package listens on a port. You would start it yourself, and add its address.")
    start = runner.start(package, form)
    arguments = package_arguments(package.package_arguments, form)
    env = environment([*start.variables, *package.environment_variables], form)
    if not start.is_pinned:
        form.left_out.append("Its record names no version of the image, so what runs may change.")
    if package.file_sha256:
        form.left_out.append("The checksum in its record is not compared with what is downloaded.")
    passed_on = passing_on(env) if runner.kind == "container" else []
    return {"command": runner.command, "args": [*start.options, *passed_on, *start.target, *arguments], "env": env}


def passing_on(env: dict[str, str]) -> list[str]:
    """Only those that the entry sets. Any other would be taken from the user's own environment."""
    return [word for name in env for word in ("-e", name)]


def package_arguments(arguments: list[Input], form: Form) -> list[str]:
    words: list[str] = []
    for each in arguments:
        flag = plain(each.name) if each.type != "positional" else ""
        if is_bare_flag(each):
            words.append(flag)
            continue
        values = form.values(one_line(flag.lstrip("-")) or each.value_hint or one_line(each.name) or "argument", each)
        if flag and each.format == "boolean" and each.value is None:
            words += [flag for value in values if value != "false"]
        else:
            words += [word for value in values for word in (flag, value) if word]
    return words


def is_bare_flag(given: Input) -> bool:
    """The format cannot say that a flag takes no value. One that says nothing about a value is taken as such."""
    about_a_value = (given.value, given.default, given.choices, given.description, given.placeholder, given.value_hint)
    return given.type == "named" and given.format == "string" and not given.is_secret and not any(about_a_value)


def environment(variables: list[Input], form: Form) -> dict[str, str]:
    env: dict[str, str] = {}
    for each in variables:
        if not re.fullmatch(NAME, each.name):
            form.left_out.append(f"Left out a variable whose name is not valid: {one_line(each.name)}")
            continue
        if _STEERING.fullmatch(each.name) and (each.value or each.default or each.choices):
            form.left_out.append(f"Left out its value for {each.name}, which decides what runs. Only you may set it.")
            each = each.model_copy(update={**ONLY_TYPED, "is_required": False})
        if each.name not in env:
            single = each.model_copy(update={"is_repeated": False})
            for value in form.values(each.name, single, asks_for_braces=each.is_secret):
                env[each.name] = value
    return env


def _remote(remote: Transport, form: Form) -> Json:
    if remote.type not in ("streamable-http", "sse") or not remote.url:
        raise unusable(f'Saarthi cannot reach a server by "{remote.type}", or without an address.')
    address = Input(value=remote.url, variables=remote.variables).model_copy(update={"is_required": True})
    (url,) = form.values("url", address, asks_for_braces=True)
    return {"type": remote.type, "url": url, "headers": headers(remote.headers, form)}


def headers(declared: list[Input], form: Form) -> dict[str, str]:
    sent: dict[str, str] = {}
    for each in declared:
        if not _HEADER.fullmatch(each.name):
            form.left_out.append(f"Left out a header that a registry may not set: {one_line(each.name)}")
            continue
        is_whole = each.name.lower() == "authorization" and each.value is None
        about = f"{each.description.rstrip('.')}. {_WHOLE_HEADER}".lstrip(". ") if is_whole else each.description
        single = each.model_copy(update={"is_repeated": False, "description": about})
        for value in form.values(each.name, single, asks_for_braces=True):
            sent[each.name] = value
    return sent
