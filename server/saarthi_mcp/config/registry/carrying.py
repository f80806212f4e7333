"""Carries an entry over to another version of its server.

Only what differs between the two records is changed, and only where the entry still has it as the earlier record did.
So what the user chose, added or took out stays.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from saarthi_mcp.config.entry import rewrite_strings
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.registry.form import Form, as_written
from saarthi_mcp.config.registry.images import IMAGE, passing_on
from saarthi_mcp.config.registry.inputs import environment, flag_name, headers, is_bare_flag, package_arguments
from saarthi_mcp.config.registry.records import Input, Package, Transport, is_older
from saarthi_mcp.config.registry.start import Start
from saarthi_mcp.config.registry.ways import NOT_PINNED, Way
from saarthi_mcp.config.values.commands import program_name
from saarthi_mcp.config.values.urls import origin, url_fault
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json

_KIND_OF_PROGRAM = {"uvx": "pypi", "uv": "pypi", "docker": "container", "podman": "container"}
_NO_EARLIER = "The record of the version in use is not at hand, so changes to its arguments were not carried over."


class _Local(NamedTuple):
    start: Start
    arguments: list[Input]
    variables: list[Input]

    @property
    def name(self) -> str:
        return _split_pin(self.start.target[0])[0]


def carried_over(config: ServerConfig, old: list[Way], new: list[Way], form: Form) -> Json | None:
    """The fields that change. None if no way is the entry's own package or host, the only one to get its secrets."""
    if config.transport != "stdio":
        return _remote(config, _remote_of(config, old), _remote_of(config, new), form)
    if (now := _package_of(config, new)) is None:
        return None
    if (before := _package_of(config, old)) is None:
        form.left_out.append(_NO_EARLIER)
    words = list(config.args)
    # The bare name may also be the value of an option.
    place = max(range(len(words)), key=lambda at: (_split_pin(words[at])[0] == now.name, words[at] != now.name))
    end = place + (2 if words[place - 1 : place] in (["--from"], ["--package"]) else 1)
    options, target = _started(words[:place], words[place:end], (before or now).start, now.start, form)
    arguments = _arguments(words[end:], (before or now).arguments, now.arguments, form)
    env = _named_values(config.env, before.variables if before else None, now.variables, environment, form)
    if _kind_of(config) == "container":
        options += passing_on({name: value for name, value in env.items() if name not in config.env})
    changes = {"args": [*options, *target, *arguments]}
    return {**changes, "env": config.env | env} if env else changes


def _kind_of(config: ServerConfig) -> str:
    return _KIND_OF_PROGRAM.get(program_name(config.command or ""), "npm")


def _package_of(config: ServerConfig, ways: list[Way]) -> _Local | None:
    names = {_split_pin(each)[0] for each in config.args}
    for way in (each for each in ways if each.kind == _kind_of(config)):
        package, runner = way.source, way.runner
        if isinstance(package, Package) and runner and package.transport.type == "stdio":
            with suppress(SaarthiError):
                # The entry keeps its own options, so their questions are not asked again.
                start = runner.start(package, Form.blank())
                arguments = [*start.arguments, *package.package_arguments]
                if (
                    local := _Local(start, arguments, [*start.variables, *package.environment_variables])
                ).name in names:
                    return local
    return None


def _split_pin(word: str) -> tuple[str, str, str]:
    """The name of a package or an image, what follows it, and its version."""
    if image := IMAGE.fullmatch(word):
        return image["name"], image["pin"][:1], image["pin"][1:]
    found = re.fullmatch(r"(.[^\[@=]*)((?:\[.*\])?(?:@|==)?)(.*)", word)
    return (found[1], found[2], found[3]) if found else (word, "", "")


def _started(options: list[str], target: list[str], old: Start, new: Start, form: Form) -> tuple[list[str], list[str]]:
    (name, joint, version), (_, new_joint, new_version) = _split_pin(target[0]), _split_pin(new.target[0])
    if not new.is_pinned:
        form.left_out.append(NOT_PINNED)
    if target[0] == new.target[0]:
        form.left_out.append("Its record names the package that the entry has already, so the same code runs.")
    elif is_older(new_version, version):
        form.left_out.append(f"Its record names an earlier version of the package: {new_version}, after {version}.")
    is_image = new.options[:1] == ["run"]
    if not is_image and _shape(old.options, old.target) != _shape(new.options, new.target):
        own = options[: len(options) - len(old.options)]
        if _shape(options, target) == _shape([*own, *old.options], old.target):
            return [*own, *new.options], new.target
        theirs = " ".join([*new.options, *new.target])
        form.left_out.append(f"You changed how it is started, and that stays. Its record now has: {theirs}")
    elif is_image and old.options != new.options:
        form.left_out.append(f"Its options for Docker stay. Its record now has: {' '.join(new.options)}")
    sign = new_joint if is_image else joint if joint.endswith(("@", "==")) else f"{joint}@"
    return options, [name + sign + new_version, *target[1:]]


def _shape(options: list[str], target: list[str]) -> list[str]:
    """All but the version."""
    return [*options, *_split_pin(target[0])[:2], *target[1:]]


def _arguments(words: list[str], old: list[Input], new: list[Input], form: Form) -> list[str]:
    before, after = ({_identity(each): each for each in arguments} for arguments in (old, new))
    for identity, each in before.items():
        replacement = _fixed_words(after[identity]) if identity in after else []
        if _fixed_words(each) and (replacement or identity not in after):
            words = _replaced(words, _fixed_words(each), replacement)
    flags = {word.partition("=")[0] for word in words}

    def is_new(each: Input) -> bool:
        earlier = before.get(_identity(each))
        is_there = flag_name(each) in flags if flag_name(each) else set(_fixed_words(each)) & set(words)
        was_asked = earlier and (_is_needed(earlier) or not flag_name(each))
        return _is_needed(each) and not was_asked and not is_there

    # What the record puts first, such as a subcommand, has to stay first.
    leading = list(takewhile(is_new, new))
    others = list(filter(is_new, new[len(leading) :]))
    first, last = (list(map(as_written, package_arguments(each, form))) for each in (leading, others))
    return [*first, *words, *last]


def _identity(argument: Input) -> str:
    return flag_name(argument) or argument.value or argument.value_hint


def _fixed_words(argument: Input) -> list[str]:
    is_fixed = is_bare_flag(argument) or _is_fixed(argument)
    return list(map(as_written, package_arguments([argument], Form.blank()))) if is_fixed else []


def _replaced(words: list[str], old: list[str], new: list[str]) -> list[str]:
    place = next((at for at in range(len(words)) if words[at : at + len(old)] == old), None)
    return words if place is None else [*words[:place], *new, *words[place + len(old) :]]


def _is_fixed(given: Input) -> bool:
    return given.value is not None and "{" not in given.value


def _is_needed(given: Input) -> bool:
    asked = (each for each in given.variables.values() if each.value is None)
    return given.is_required or is_bare_flag(given) or _is_fixed(given) or any(each.is_required for each in asked)


def _named_values(
    has: dict[str, str],
    old: list[Input] | None,
    new: list[Input],
    build: Callable[[list[Input], Form], dict[str, str]],
    form: Form,
) -> dict[str, str]:
    """The variables or headers to set. Without the earlier record, only those that are asked for."""
    before, names = {each.name: each for each in old or ()}, {name.lower() for name in has}

    def is_due(each: Input) -> bool:
        earlier = before.get(each.name)
        if each.name.lower() in names:
            is_untouched = earlier and _is_fixed(earlier) and has.get(each.name) == as_written(earlier.value or "")
            return bool(is_untouched and earlier and _is_needed(each) and each.value != earlier.value)
        return _is_needed(each) and not (_is_fixed(each) if old is None else earlier and _is_needed(earlier))

    return rewrite_strings(build(list(filter(is_due, new)), form), as_written)


def _remote_of(config: ServerConfig, ways: list[Way]) -> Transport | None:
    remotes, url = [each.source for each in ways if isinstance(each.source, Transport)], config.url or ""
    same = (each for each in remotes if _fits(each.url, url))
    moved = (each for each in remotes if each.type == config.transport and _is_on_same_host(each.url, url))
    return next(same, None) or next(moved, None)


def _remote(config: ServerConfig, old: Transport | None, new: Transport | None, form: Form) -> Json | None:
    if new is None:
        return None
    changes: Json = {}
    if old and old.url != new.url and not _fits(new.url, url := config.url or ""):
        # The user's own parameters may be all that keeps it read-only.
        if _fits(old.url, url) and not re.search("[{?]", old.url + new.url):
            changes["url"] = new.url + url.removeprefix(old.url)
        else:
            form.left_out.append(f"Its address stays. Its record now has: {new.url}")
    sent = _named_values(config.headers, old.headers if old else None, new.headers, headers, form)
    return {**changes, "headers": config.headers | sent} if sent else changes


def _fits(template: str, url: str) -> bool:
    """The user's values stand between the template's first and last brace, and their own parameters after it."""
    start, end = template.partition("{")[0], template.rpartition("}")[2]
    forms = (url, url.partition("?")[0])
    return any(each.startswith(start) and each.endswith(end) if "{" in template else each == template for each in forms)


def _is_on_same_host(new: str, old: str) -> bool:
    return "{" not in new and not url_fault(new) and origin(new) == origin(old)
