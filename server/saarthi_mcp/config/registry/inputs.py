"""A record's arguments, environment variables and headers, as an entry has them."""

import re

from saarthi_mcp.config.registry.form import ONLY_TYPED, Form, plain
from saarthi_mcp.config.registry.records import Input, one_line
from saarthi_mcp.config.values.secret_spotting import is_secret_name
from saarthi_mcp.config.values.variables import NAME

# These decide what a launcher runs, where it fetches that from, or whom it trusts.
_STEERING = re.compile(
    r"PATH|PATHEXT|HOME|USERPROFILE|(?:LOCAL)?APPDATA|SHELL|SHELLOPTS|COMSPEC|SYSTEMROOT|PS4|ZDOTDIR|TMPDIR|TE?MP|PREFIX"
    r"|GCONV_PATH|GLIBC_TUNABLES|VIRTUAL_ENV|\w+_PROXY|\w+_CA_BUNDLE|PERL5\w+|\w*JAVA\w*_OPTIONS|CONTAINERS?_(?:HOST|CONF)\w*"
    r"|NODE_(?:OPTIONS|PATH|EXTRA_CA_CERTS|TLS_\w+|REPL_\w+|V8_\w+|COMPILE_\w+|ICU_DATA)|DOCKER_(?!IMAGE)\w+"
    r"|PYTHON(?!UNBUFFERED$|IOENCODING$|UTF8$)\w+|GIT_(?:SSH|CONFIG|EXEC|ASKPASS|SSL|PROXY)\w*"
    r"|(?:NPM|UV|PIP|LD|DYLD|XDG|BASH|SSL_CERT|OPENSSL|SAARTHI|COREPACK|NVM|VOLTA|MISE|ASDF)_\w+",
    re.IGNORECASE,
)
_HEADER = re.compile(r"(?!(?:host|content-length|transfer-encoding|connection)$)[\w-]+", re.ASCII | re.IGNORECASE)
_WHOLE_HEADER = 'Give the whole header, with its scheme, as in "Bearer TOKEN".'


def package_arguments(arguments: list[Input], form: Form) -> list[str]:
    words: list[str] = []
    for each in arguments:
        flag = flag_name(each)
        if is_bare_flag(each):
            words.append(flag)
            continue
        for value in form.values(
            one_line(flag.lstrip("-")) or each.value_hint or one_line(each.name) or "argument", each
        ):
            words += _with_flag(flag, value, each) if flag else [value]
    return words


def flag_name(argument: Input) -> str:
    return plain(argument.name) if argument.type != "positional" else ""


def is_bare_flag(given: Input) -> bool:
    """The format cannot say that a flag takes no value. One that is needed and names no value is taken as such."""
    is_needed = given.is_required or re.search(r"stdio|mcp", given.name)
    is_silent = not (_names_a_value(given) or given.description or is_secret_name(given.name))
    return bool(given.type == "named" and given.format == "string" and is_needed and is_silent)


def _names_a_value(given: Input) -> bool:
    return any((given.value, given.default, given.choices, given.placeholder, given.value_hint, given.is_secret))


def _with_flag(flag: str, value: str, given: Input) -> list[str]:
    may_be_switch = given.value is None and (given.format == "boolean" or not _names_a_value(given))
    if may_be_switch and value == "true":
        return [flag]
    if may_be_switch and value == "false":
        is_on_by_default = given.default == "true" or (not given.default and "false" in given.description)
        return [f"{flag}=false"] if is_on_by_default else []
    return [flag, value]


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
