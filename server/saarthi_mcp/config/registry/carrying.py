"""Carries an entry over to another version of its server. What the user chose or changed stays."""

from itertools import takewhile

from saarthi_mcp.config.entry import rewrite_strings
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.registry.form import Form, as_written
from saarthi_mcp.config.registry.records import Input, Package, Transport
from saarthi_mcp.config.registry.runners import Runner, package_name
from saarthi_mcp.config.registry.ways import Way, environment, headers, is_bare_flag, package_arguments, passing_on
from saarthi_mcp.config.values.commands import program_name
from saarthi_mcp.config.values.urls import origin, url_fault
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json

_KIND_OF_PROGRAM = {"uvx": "pypi", "uv": "pypi", "docker": "container", "podman": "container"}


def carried_over(config: ServerConfig, ways: list[Way], form: Form) -> Json | None:
    """The fields that change. None if no way is the entry's own package or host, the only one to get its secrets."""
    if config.transport != "stdio":
        return _remote(config, [each.source for each in ways if isinstance(each.source, Transport)], form)
    kind = _KIND_OF_PROGRAM.get(program_name(config.command or ""), "npm")
    for way in ways:
        package, runner = way.source, way.runner
        if isinstance(package, Package) and runner and runner.kind == kind and package.transport.type == "stdio":
            try:
                changes = _local(config, package, runner, form)
            except SaarthiError:
                continue
            if changes is not None:
                return changes
    return None


def _local(config: ServerConfig, package: Package, runner: Runner, form: Form) -> Json | None:
    # The entry keeps its own options, so their questions are not asked again.
    start = runner.start(package, Form.blank())
    name, words = package_name(start.target[0]), list(config.args)
    places = [index for index, word in enumerate(words) if package_name(word) == name]
    if not places:
        return None
    # The bare name may also be the value of an option.
    place = next((each for each in places if words[each] != name), places[0])
    if runner.kind == "container":
        words[place] = start.target[0]
    else:
        sign = "==" if "==" in words[place] else "@"
        extras = words[place].removeprefix(name).partition(sign)[0]
        words[place] = f"{name}{extras}{sign}{package.version.removeprefix('v')}"
    end = place + (2 if words[place - 1 : place] in (["--from"], ["--package"]) else 1)
    given = words[end:]
    # What the record puts first, such as a subcommand, has to stay first.
    leading = list(takewhile(lambda each: _is_lacking(each, given), package.package_arguments))
    others = [each for each in package.package_arguments[len(leading) :] if _is_lacking(each, given)]
    before, after = (list(map(as_written, package_arguments(each, form))) for each in (leading, others))
    words[end:] = [*before, *given, *after]
    variables = (*start.variables, *package.environment_variables)
    env = environment([each for each in variables if _is_needed(each) and each.name not in config.env], form)
    words[place:place] = passing_on(env) if runner.kind == "container" else []
    changes = {"args": words}
    return {**changes, "env": {**config.env, **rewrite_strings(env, as_written)}} if env else changes


def _is_needed(given: Input) -> bool:
    """An optional one that the entry lacks may have been left out on purpose."""
    if given.value is None:
        return given.is_required
    asked = [each for each in given.variables.values() if each.value is None]
    return given.is_required or any(each.is_required for each in asked) or "{" not in given.value


def _is_lacking(argument: Input, words: list[str]) -> bool:
    if argument.name and argument.type != "positional":
        is_there = any(word.partition("=")[0] == argument.name for word in words)
        return not is_there and (_is_needed(argument) or is_bare_flag(argument))
    if argument.value is not None and not argument.variables:
        return as_written(argument.value) not in words
    # Nothing tells which of the entry's words would be this one.
    return _is_needed(argument) and not words


def _remote(config: ServerConfig, remotes: list[Transport], form: Form) -> Json | None:
    url = config.url or ""
    same = [each for each in remotes if _fits(each.url, url)]
    moved = [each for each in remotes if each.type == config.transport and _is_on_same_host(each.url, url)]
    if not (remote := next(iter(same or moved), None)):
        return None
    changes: Json = {} if same else {"url": remote.url}
    has = {name.lower() for name in config.headers}
    added = headers([each for each in remote.headers if _is_needed(each) and each.name.lower() not in has], form)
    return {**changes, "headers": {**config.headers, **rewrite_strings(added, as_written)}} if added else changes


def _fits(template: str, url: str) -> bool:
    """The user's values stand between the template's first and last brace."""
    return url == template or (
        "{" in template and url.startswith(template.partition("{")[0]) and url.endswith(template.rpartition("}")[2])
    )


def _is_on_same_host(new: str, old: str) -> bool:
    return "{" not in new and not url_fault(new) and origin(new) == origin(old)
