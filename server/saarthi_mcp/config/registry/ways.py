"""The ways to run a server that its record offers, and the entry for each."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from saarthi_mcp.config.entry import rewrite_strings, strings_in
from saarthi_mcp.config.pasting.draft import without_empty
from saarthi_mcp.config.registry.form import Form, as_written, unusable
from saarthi_mcp.config.registry.images import docker, passing_on
from saarthi_mcp.config.registry.inputs import environment, headers, package_arguments
from saarthi_mcp.config.registry.packages import npx, uvx
from saarthi_mcp.config.registry.records import Input, Package, Server, Transport, one_line
from saarthi_mcp.config.registry.start import Start
from saarthi_mcp.config.values.registries import OFFICIAL
from saarthi_mcp.config.values.urls import issuer_fault
from saarthi_mcp.wire import Json

NOT_PINNED = "Its record names no version of the image, so what runs is whichever Docker has, or fetches first."


class Runner(NamedTuple):
    kind: str
    command: str
    # What to install to get the command.
    product: str
    start: Callable[[Package, Form], Start]


_RUNNERS = {
    "npm": Runner("npm", "npx", "Node.js", npx),
    "pypi": Runner("pypi", "uvx", "uv", uvx),
    "oci": Runner("container", "docker", "Docker", docker),
}


@dataclass(frozen=True)
class Way:
    id: str
    source: Package | Transport
    registry: str

    @property
    def runner(self) -> Runner | None:
        return _RUNNERS.get(self.source.registry_type) if isinstance(self.source, Package) else None

    @property
    def kind(self) -> str:
        return _kind_of(self.source)

    @property
    def subject(self) -> str:
        return one_line(self.source.identifier if isinstance(self.source, Package) else self.source.url)

    def entry(self, form: Form) -> Json:
        """It has only what starts or reaches the server, and so no rule."""
        source = self.source
        entry = without_empty(
            _local(source, self.registry, form) if isinstance(source, Package) else _remote(source, form)
        )
        if any("${" in text for _, text in strings_in((), entry)):
            form.left_out.append("A registry may not read your variables, so its ${...} is passed on as text.")
        return rewrite_strings(entry, as_written)


def _kind_of(source: Package | Transport) -> str:
    if isinstance(source, Transport):
        return "remote"
    return _RUNNERS[source.registry_type].kind if source.registry_type in _RUNNERS else source.registry_type[:20]


def ways_of(server: Server, registry: str) -> list[Way]:
    seen: Counter[str] = Counter()
    ways = []
    for source in (*server.packages, *server.remotes):
        seen[kind := _kind_of(source)] += 1
        ways.append(Way(kind if seen[kind] == 1 else f"{kind}-{seen[kind]}", source, registry))
    return ways


def _local(package: Package, registry: str, form: Form) -> Json:
    if (runner := _RUNNERS.get(package.registry_type)) is None:
        raise unusable(f'Saarthi cannot run a package of the kind "{package.registry_type}".')
    if package.transport.type != "stdio":
        raise unusable("This package listens on a port, so you would have to start it yourself.")
    start = runner.start(package, form)
    arguments = package_arguments([*start.arguments, *package.package_arguments], form)
    env = environment([*start.variables, *package.environment_variables], form)
    if not start.is_pinned:
        form.left_out.append(NOT_PINNED)
    if package.file_sha256:
        form.left_out.append("The checksum in its record is not compared with what is downloaded.")
    is_image = runner.kind == "container"
    options = [*start.options, *passing_on(env)] if is_image else [*_index(package, registry, form), *start.options]
    return {"command": runner.command, "args": [*options, *start.target, *arguments], "env": env}


def _index(package: Package, registry: str, form: Form) -> list[str]:
    """A company's own index is used, as a public one may have another package of that name.

    Any other is only offered, as the user may have to reach it through a mirror. The official registry takes no other.
    """
    if not (address := package.registry_base_url) or registry == OFFICIAL:
        return []
    # npm and uv put variables into an address that has ${...}.
    if issuer_fault(address) or not re.fullmatch(r"[\w:/.@~\[\]-]+", address, re.ASCII):
        raise unusable("Its package is at an address that is not plain https://.")
    about = 'Where the package is fetched from. "own" leaves that to your package manager\'s settings.'
    default = address if _domain(address) == _domain(registry) else "own"
    asked = Input.model_validate({"description": about, "default": default, "choices": [address, "own"]})
    if form.values("index", asked) != [address]:
        form.left_out.append(f'It is fetched as your package manager is set to. For {address}, set "index" to that.')
        return []
    if package.registry_type == "npm":
        return [f"--registry={address}"]
    return [f"--default-index={address.rstrip('/').removesuffix('/simple')}/simple"]


def _domain(address: str) -> list[str]:
    return (urlsplit(address).hostname or "").split(".")[-2:]


def _remote(remote: Transport, form: Form) -> Json:
    if remote.type not in ("streamable-http", "sse") or not remote.url:
        raise unusable(f'Saarthi cannot reach a server by "{remote.type}", or without an address.')
    address = Input(value=remote.url, variables=remote.variables).model_copy(update={"is_required": True})
    (url,) = form.values("url", address, asks_for_braces=True)
    return {"type": remote.type, "url": url, "headers": headers(remote.headers, form)}
