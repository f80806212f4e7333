"""The programs that fetch and run a package, and the few options of theirs that a record may set."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from saarthi_mcp.config.registry.form import Form, plain, unusable
from saarthi_mcp.config.registry.records import Input, Package, Variable, one_line
from saarthi_mcp.config.values.urls import issuer_fault

_NPM_NAME = r"(?:@[a-zA-Z0-9][\w.-]*/)?[a-zA-Z0-9][\w.-]*"
_NPM_VERSION = r"\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?"
_PYPI_NAME, _EXTRAS = r"[a-zA-Z0-9][\w.-]*", r"(?:\[[\w,-]+\])?"
_PYPI_VERSION = r"(?:\d+!)?\d+(?:\.\d+)*(?:[._-]?(?:a|b|rc|alpha|beta|post|dev)[._-]?\d*)*(?:\+[\w.]+)?"
_IMAGE = re.compile(
    r"(?P<name>[a-zA-Z0-9][\w.-]*(?::\d+(?=/))?(?:/[\w.-]+)*)(?P<pin>(?::\w[\w.-]*)?(?:@\w+:\w+)?)", re.ASCII
)
_TAG = r"\w[\w.-]*|sha256:[a-f0-9]{64}"
# Launchers run any program on PATH that they are asked for, a shell too.
_OWN_PROGRAM = r"(?=[\w.-]*mcp)[a-zA-Z0-9][\w.-]*"
_SAID_ANYWAY = {"-y", "--yes", "run", "-i", "--interactive", "--rm"}
_MOUNTS = {
    "--mount": re.compile(
        r"type=bind,(?:src|source)=\{([^{}]+)\},(?:dst|destination|target)=([\w/.{}-]+)(?:,(?:ro|readonly))?"
    ),
    "-v": re.compile(r"\{([^{}]+)\}:([\w/.{}-]+)(?::r[ow])?"),
}
_MOUNTS["--volume"] = _MOUNTS["-v"]


@dataclass
class Start:
    """A runner's arguments, as far as those of the package."""

    options: list[str]
    # The package and its version, and then the program in it if that has another name.
    target: list[str]
    # Variables that the record gives as options.
    variables: list[Input] = field(default_factory=list)
    is_pinned: bool = True


class Runner(NamedTuple):
    kind: str
    command: str
    # What to install to get the command.
    product: str
    start: Callable[[Package, Form], Start]


def _npx(package: Package, form: Form) -> Start:
    name, version = _exact(package, _NPM_NAME, _NPM_VERSION)
    options = ["-y", *(f"--registry={each}" for each in _index(package, form))]
    named, program, rest = _own_program(package, ("-p", "--package"), re.escape(name) + r"(?:@[\w.+-]+)?")
    _leave_out(rest, "npx", form)
    if named and program and program != name:
        return Start([*options, "--package"], [f"{name}@{version}", program])
    return Start(options, [f"{name}@{version}"])


def _uvx(package: Package, form: Form) -> Start:
    written, version = _exact(package, _PYPI_NAME + _EXTRAS, _PYPI_VERSION)
    name, bracket, extras = written.partition("[")
    options = [f"--default-index={each.rstrip('/').removesuffix('/simple')}/simple" for each in _index(package, form)]
    named, program, rest = _own_program(package, ("--from",), rf"{re.escape(name)}({_EXTRAS})(?:(?:==|@)[\w.!+-]+)?")
    for each in list(rest):
        if each.name in ("--python", "-p") and re.fullmatch(r"3\.\d+", _fixed(each)):
            options += ["--python", _fixed(each)]
            rest.remove(each)
    _leave_out(rest, "uvx", form)
    extras = (named and named[1]) or bracket + extras
    if program and program != name:
        return Start([*options, "--from"], [f"{name}{extras}=={version}", program])
    return Start(options, [f"{name}{extras}@{version}"])


def _docker(package: Package, form: Form) -> Start:
    if not (image := _IMAGE.fullmatch(package.identifier)):
        raise unusable("Its record does not name an image.")
    name, pin = image["name"], image["pin"]
    if not pin and re.fullmatch(_TAG, package.version, re.ASCII):
        pin = ("@" if ":" in package.version else ":") + package.version
    # An older form of the record has the image's host apart.
    host = package.registry_base_url and not issuer_fault(package.registry_base_url)
    if host and not re.match(r"[^/]*[.:][^/]*/", name):
        name = f"{urlsplit(package.registry_base_url).netloc}/{name}"
    if not _IMAGE.fullmatch(name):
        raise unusable("Its record does not name an image.")
    start = Start(["run", "-i", "--rm"], [name + pin], is_pinned=pin not in ("", ":latest"))
    for each in package.runtime_arguments:
        if _flag(each) in ("--init", "--read-only"):
            start.options.append(_flag(each))
        elif each.name in ("-e", "--env") and "=" in _fixed(each):
            variable, _, value = _fixed(each).partition("=")
            start.variables.append(each.model_copy(update={"name": variable, "value": value, "is_repeated": False}))
        elif mount := _mount_of_a_chosen_folder(each):
            start.options += [word for value in form.values(each.name, mount) for word in (each.name, value)]
        elif not (each.name in ("-e", "--env") and _fixed(each) in (v.name for v in package.environment_variables)):
            _leave_out([each], "docker", form)
    return start


RUNNERS = {
    "npm": Runner("npm", "npx", "Node.js", _npx),
    "pypi": Runner("pypi", "uvx", "uv", _uvx),
    "oci": Runner("container", "docker", "Docker", _docker),
}


def package_name(word: str) -> str:
    """Of an argument that names a package or an image, with or without a version."""
    if image := _IMAGE.fullmatch(word):
        return image["name"]
    return re.split(r"(?<=.)(?:\[|@|==)", word, maxsplit=1)[0]


def _exact(package: Package, name: str, version: str) -> tuple[str, str]:
    """Anything else could be a range, a file, an address or an option."""
    if not re.fullmatch(name, package.identifier, re.ASCII):
        raise unusable("Its record does not name a package.")
    if not re.fullmatch(version, package.version.removeprefix("v"), re.ASCII):
        raise unusable("Its record does not name one exact version of the package.")
    return package.identifier, package.version.removeprefix("v")


def _index(package: Package, form: Form) -> list[str]:
    """Another index may have another package of the same name."""
    if not (address := package.registry_base_url):
        return []
    # npm and uv put variables into an address that has ${...}.
    if issuer_fault(address) or not re.fullmatch(r"[\w:/.@~\[\]-]+", address, re.ASCII):
        raise unusable("Its package is at an address that is not plain https://.")
    about = 'Where the package is fetched from. "own" leaves that to your package manager\'s settings.'
    asked = Input.model_validate({"description": about, "default": address, "choices": [address, "own"]})
    return [each for each in form.values("index", asked) if each != "own"]


def _own_program(
    package: Package, flags: tuple[str, ...], itself: str
) -> tuple[re.Match[str] | None, str | None, list[Input]]:
    """The option that names the package itself, the program to run from it, and the other options."""
    rest = [each for each in package.runtime_arguments if _flag(each) not in _SAID_ANYWAY]
    for place, each in enumerate(rest):
        if each.name in flags and (named := re.fullmatch(itself, _fixed(each), re.ASCII)):
            following = "".join(_fixed(each) for each in rest[place + 1 : place + 2] if not each.name)
            is_its_own = following == package.identifier or re.fullmatch(_OWN_PROGRAM, following, re.ASCII)
            program = following if is_its_own else None
            return named, program, rest[:place] + rest[place + (2 if program else 1) :]
    return None, None, rest


def _mount_of_a_chosen_folder(given: Input) -> Input | None:
    """The record may ask for a folder, but not choose it."""
    if not (found := given.name in _MOUNTS and _MOUNTS[given.name].fullmatch(given.value or "")):
        return None
    source, variables = found[1], dict(given.variables)
    others = (text for name, each in variables.items() if name != source for text in _offered(each))
    if source not in variables or not all(re.fullmatch(r"[\w/.-]*", each) for each in others):
        return None
    variables[source] = variables[source].model_copy(update=ONLY_TYPED)
    return given.model_copy(update={"variables": variables})


ONLY_TYPED = {"value": None, "default": None, "choices": []}


def _offered(given: Variable) -> list[str]:
    return [given.value or "", given.default or "", *given.choices]


def _fixed(given: Input) -> str:
    return plain(given.value or given.default or "")


def _flag(given: Input) -> str:
    """Records give a bare flag as a name, or as a value."""
    return given.name or _fixed(given)


def _leave_out(options: list[Input], command: str, form: Form) -> None:
    for each in (each for each in options if _flag(each) not in _SAID_ANYWAY):
        words = one_line(f"{each.name} {_fixed(each) or each.value_hint}")
        form.left_out.append(f"Left out an option for {command}, which a registry may not set: {words}")
