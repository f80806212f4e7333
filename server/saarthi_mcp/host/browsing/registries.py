"""The user's registries, and the way to one record in them."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pydantic import ValidationError

from saarthi_mcp.config.registry.records import NAME, Record
from saarthi_mcp.config.registry.ways import Way, ways_of
from saarthi_mcp.config.values.registries import address_fault, registries_in
from saarthi_mcp.connections.loading import load_sdk
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog.words import words
from saarthi_mcp.host.host import Host
from saarthi_mcp.storage.registry_copy import Listed, RegistryCopy, Words
from saarthi_mcp.wire import digest

if TYPE_CHECKING:
    from saarthi_mcp.connections.sdk.registry_client import RegistryClient

_DEPRECATED_WEIGHT = 0.5
_SECONDS_WITH_A_COPY = 3
T = TypeVar("T")


class Found(NamedTuple):
    registry: str
    record: Record
    # Why it is from the copy, although the registry was asked.
    fault: str | None = None

    @property
    def ways(self) -> list[Way]:
        return ways_of(self.record.server, self.registry)

    @property
    def revision(self) -> str:
        return digest([self.registry, self.record.as_listed()["server"]])


def registries(host: Host) -> list[str]:
    """While the settings are in doubt, the official registry does not stand in for the user's own."""
    file = host.resolution.global_source.saved
    if fault := file.fault or file.settings_fault:
        raise SaarthiError("invalidConfig", host.masker.text(f"Mend the settings first: {file.describe(fault)}"))
    written = file.document.root and file.document.root.find("settings")
    for key in written.members() if written else ():
        if key != "registries" and key.lower().startswith("registr"):
            raise SaarthiError("invalidConfig", f'{file.location.path} has "{key}". Did you mean "registries"?')
    addresses = registries_in(host.resolution.own_settings)
    if not addresses:
        raise SaarthiError(
            "invalidConfig", 'Browsing is off, as "registries" is empty. Add one, or remove the setting.'
        )
    for wrong in filter(None, map(address_fault, addresses)):
        raise SaarthiError("invalidConfig", f'{wrong} Correct "registries" in {file.location.path}.')
    return addresses


@asynccontextmanager
async def client_for(host: Host, registry: str) -> AsyncIterator["RegistryClient"]:
    await load_sdk("saarthi_mcp.connections.sdk.registry_client")
    from saarthi_mcp.connections.sdk.registry_client import open_registry

    async with open_registry(registry, host.resolution.ca_file(host.resolution.settings)) as client:
        yield client


async def within(seconds: float | None, registry: str, work: Awaitable[T]) -> T:
    try:
        return await asyncio.wait_for(work, seconds)
    except TimeoutError as error:
        raise SaarthiError("timeout", f"{registry} took more than {seconds:g} s.") from error


def from_the_copy(fault: str) -> str:
    return f"This is from the local copy, and may be out of date. {fault}"


def read_record(given: Any) -> Record | None:
    try:
        return Record.model_validate(given)
    except ValidationError:
        return None


def listed(record: Record) -> Listed:
    server, standing = record.server, record.standing
    packages = " ".join(each.identifier.rpartition("/")[2] for each in server.packages)
    # As one word, so that "github-clones" is not taken for GitHub.
    owner = re.sub(r"\W", "", server.owner).lower()
    fields = (server.own_name, owner, f"{server.title} {server.owner}", server.description, packages)
    weight = _DEPRECATED_WEIGHT if standing.status == "deprecated" else 1
    indexed = Words(*(" ".join(words(each)) for each in fields))
    return Listed(server.name, record.as_listed(), indexed, weight, standing.updated_at)


async def fetch(client: "RegistryClient", name: str, version: str = "latest") -> Record | None:
    if (given := await client.record(name, version)) is None:
        return None
    if (record := read_record(given)) is None or record.server.name != name:
        raise SaarthiError("serverError", f"The registry's record of {name} is malformed. Tell its publisher.")
    return record


async def fetch_latest(host: Host, client: "RegistryClient", registry: str, name: str) -> Record | None:
    """Brings the copy in step with the answer."""
    record = await fetch(client, name)
    kept = [listed(record)] if record and record.standing.status != "deleted" else []
    await asyncio.to_thread(RegistryCopy(host.paths).store, registry, kept, [name], time.time())
    return record


def copied(host: Host, registry: str, name: str) -> Record | None:
    return read_record(RegistryCopy(host.paths).records(registry, [name]).get(name))


def keep_in_use(host: Host, registry: str, record: Record) -> None:
    """An update goes by what differs from this record, which the registry may by then have dropped."""
    RegistryCopy(host.paths).keep_version(registry, record.server.name, record.server.version, record.as_listed())


def from_copy(host: Host, name: str) -> Found | None:
    found = (Found(each, record) for each in registries(host) if (record := copied(host, each, name)))
    return next(found, None)


async def look_up(host: Host, name: str) -> Found:
    """The latest version, as the first registry that has it says now. The copy stands in for one that is away."""
    addresses = registries(host)
    for registry in addresses if re.fullmatch(NAME, name) else ():
        fault, kept = None, copied(host, registry, name)
        try:
            async with client_for(host, registry) as client:
                record = await within(
                    _SECONDS_WITH_A_COPY if kept else None, registry, fetch_latest(host, client, registry, name)
                )
        except SaarthiError as error:
            record, fault = kept, error.message
            # It may have this name, and would then come before the others.
            if record is None and (
                registry == addresses[-1] or not RegistryCopy(host.paths).progress(registry).copied_at
            ):
                raise
        if record and record.standing.status == "deleted":
            raise SaarthiError("unavailable", f"{record.caution} Find another with: saarthi-mcp search")
        if record:
            return Found(registry, record, fault)
    spelt = RegistryCopy(host.paths).name_in_any_case(name) if name.isascii() else None
    hint = f'Did you mean "{spelt}"?' if spelt and spelt != name else "A name is like io.github.owner/server."
    message = f'No registry has "{name}". {hint} Find it with: saarthi-mcp search'
    raise SaarthiError("unknownServer", message)
