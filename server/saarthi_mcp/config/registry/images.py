"""Starts an image with docker, with the few options of its that a record may set."""

import re
from urllib.parse import urlsplit

from saarthi_mcp.config.registry.form import ONLY_TYPED, Form, unusable
from saarthi_mcp.config.registry.records import Input, Package, Variable
from saarthi_mcp.config.registry.start import SAID_ANYWAY, Start, fixed_value, flag_of, leave_out
from saarthi_mcp.config.values.urls import issuer_fault

IMAGE = re.compile(
    r"(?P<name>[a-zA-Z0-9][\w.-]*(?::\d+(?=/))?(?:/[\w.-]+)*)(?P<pin>(?::\w[\w.-]*)?(?:@\w+:\w+)?)", re.ASCII
)
_TAG = r"\w[\w.-]*|sha256:[a-f0-9]{64}"
_MOUNTS = {
    "--mount": re.compile(
        r"type=bind,(?:src|source)=\{([^{}]+)\},(?:dst|destination|target)=([\w/.{}-]+)(?:,(?:ro|readonly))?"
    ),
    "-v": re.compile(r"\{([^{}]+)\}:([\w/.{}-]+)(?::r[ow])?"),
}
_MOUNTS["--volume"] = _MOUNTS["-v"]


def docker(package: Package, form: Form) -> Start:
    if not (image := IMAGE.fullmatch(package.identifier)):
        raise unusable("Its record does not name an image.")
    name, pin = image["name"], image["pin"]
    if not pin and re.fullmatch(_TAG, package.version, re.ASCII):
        pin = ("@" if ":" in package.version else ":") + package.version
    # An older form of the record has the image's host apart.
    host = package.registry_base_url and not issuer_fault(package.registry_base_url)
    if host and not re.match(r"[^/]*[.:][^/]*/", name):
        name = f"{urlsplit(package.registry_base_url).netloc}/{name}"
    if not IMAGE.fullmatch(name):
        raise unusable("Its record does not name an image.")
    start = Start(["run", "-i", "--rm"], [name + pin], is_pinned=pin not in ("", ":latest"))
    repeated = {image["name"], package.identifier, *(each.name for each in package.environment_variables)} - {""}
    for each in package.runtime_arguments:
        if flag_of(each) in ("--init", "--read-only"):
            start.options.append(flag_of(each))
        elif each.name in ("-e", "--env") and "=" in fixed_value(each):
            variable, _, value = fixed_value(each).partition("=")
            start.variables.append(each.model_copy(update={"name": variable, "value": value, "is_repeated": False}))
        elif mount := _mount_of_a_chosen_folder(each):
            start.options += [word for value in form.values(each.name, mount) for word in (each.name, value)]
        elif not (flag_of(each) in SAID_ANYWAY or fixed_value(each) in repeated):
            leave_out(each, "docker", form)
    return start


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


def _offered(given: Variable) -> list[str]:
    return [given.value or "", given.default or "", *given.choices]


def passing_on(env: dict[str, str]) -> list[str]:
    """Only those that the entry sets. Any other would be taken from the user's own environment."""
    return [word for name in env for word in ("-e", name)]
