"""Starts a package with npx or uvx, with the few options of theirs that a record may set."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from saarthi_mcp.config.registry.form import Form, unusable
from saarthi_mcp.config.registry.records import Input, Package
from saarthi_mcp.config.registry.start import SAID_ANYWAY, Start, fixed_value, flag_of, leave_out
from saarthi_mcp.config.values.commands import find_command

_NPM_NAME = r"(?:@[a-zA-Z0-9][\w.-]*/)?[a-zA-Z0-9][\w.-]*"
_NPM_VERSION = r"\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?"
_PYPI_NAME, _EXTRAS = r"[a-zA-Z0-9][\w.-]*", r"(?:\[[\w,-]+\])?"
_PYPI_VERSION = r"(?:\d+!)?\d+(?:\.\d+)*(?:[._-]?(?:a|b|rc|alpha|beta|post|dev)[._-]?\d*)*(?:\+[\w.]+)?"
_NAMING_FLAGS = {"npx": ("-p", "--package"), "uvx": ("--from",)}
_FLAGS_WITH_A_VALUE = ("-p", "--package", "--from", "--python", "--with", "-c", "--call")
# Any other option that the user fills in is the package's, and stands in the wrong list.
_RUNNERS_OWN = re.compile(
    r"-\w|--(?:call|package|registry|(?:script-)?shell|node-options|prefix|cache.*|userconfig|from|with.*|python.*"
    r"|.*index.*|prerelease|env-file|directory|refresh|isolated|quiet|offline)"
)


def npx(package: Package, form: Form) -> Start:
    name, version = _exact(package, _NPM_NAME, _NPM_VERSION)
    asked = _read_options(package, "npx", name, form)
    if asked.program:
        return Start(["-y", "--package"], [f"{name}@{version}", asked.program], asked.arguments)
    return Start(["-y"], [f"{name}@{version}"], asked.arguments)


def uvx(package: Package, form: Form) -> Start:
    written, version = _exact(package, _PYPI_NAME + _EXTRAS, _PYPI_VERSION)
    name = written.partition("[")[0]
    asked = _read_options(package, "uvx", name, form)
    whole, options = (
        name + asked.extras if asked.extras else written,
        ["--python", asked.python] if asked.python else [],
    )
    if asked.program:
        return Start([*options, "--from"], [f"{whole}=={version}", asked.program], asked.arguments)
    return Start(options, [f"{whole}@{version}"], asked.arguments)


def _exact(package: Package, name: str, version: str) -> tuple[str, str]:
    """Anything else could be a range, a file, an address or an option."""
    if not re.fullmatch(name, package.identifier, re.ASCII):
        raise unusable("Its record does not name a package.")
    if not re.fullmatch(version, package.version.removeprefix("v"), re.ASCII):
        raise unusable("Its record does not name one exact version of the package.")
    return package.identifier, package.version.removeprefix("v")


@dataclass
class _Asked:
    extras: str = ""
    program: str | None = None
    python: str | None = None
    arguments: list[Input] = field(default_factory=list)


def _read_options(package: Package, command: str, name: str, form: Form) -> _Asked:
    """Many records spell out the whole command line, the package and its arguments included."""
    itself = re.compile(rf"{re.escape(name)}({_EXTRAS})(?:(?:==|@)[\w.!+-]+)?", re.ASCII)
    asked, is_named = _Asked(), False
    options = _paired(package.runtime_arguments)
    for each in options:
        value = fixed_value(each)
        same = itself.fullmatch(value)
        if same and each.name in _NAMING_FLAGS[command]:
            asked.extras, is_named = same[1], True
        elif not each.name and (same or (is_named and _is_own_program(value, name))):
            asked.extras, asked.program = (asked.extras or same[1], None) if same else (asked.extras, value)
            # Some list them in both places.
            listed = {(other.name, other.value) for other in package.package_arguments}
            asked.arguments += [other for other in options if (other.name, other.value) not in listed]
        elif command == "uvx" and each.name in ("--python", "-p") and re.fullmatch(r"3\.\d+", value):
            asked.python = value
        elif (
            each.name and each.value is None and not _RUNNERS_OWN.fullmatch(each.name) and each.name not in SAID_ANYWAY
        ):
            asked.arguments.append(each)
        elif flag_of(each) not in SAID_ANYWAY:
            leave_out(each, command, form)
    return asked


def _paired(options: list[Input]) -> Iterator[Input]:
    """A flag and its value may be given as two words."""
    rest = iter(options)
    for each in rest:
        is_alone = flag_of(each) in _FLAGS_WITH_A_VALUE and not (each.name and fixed_value(each))
        value = next(rest, None) if is_alone else None
        yield value.model_copy(update={"type": "named", "name": flag_of(each)}) if value else each


def _is_own_program(program: str, package: str) -> bool:
    """Where the package lacks it, a runner takes the one on PATH, be that a shell or Saarthi itself."""
    is_related = "mcp" in program or package.rpartition("/")[2].startswith(program)
    is_plain = re.fullmatch(r"(?!python|node$)[a-zA-Z0-9][\w.-]*", program, re.ASCII)
    return bool(is_related and is_plain) and not find_command(program, os.environ.get("PATH", os.defpath), Path.home())
