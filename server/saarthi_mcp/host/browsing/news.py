"""Asks the registries about the versions that entries came from."""

import asyncio
import re
import time

from saarthi_mcp.config.format.models import FromRegistry
from saarthi_mcp.config.registry.records import NAME, Record, is_older
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.browsing.copying import DAY, is_younger
from saarthi_mcp.host.browsing.registries import client_for, fetch, fetch_latest, keep_in_use, registries
from saarthi_mcp.host.browsing.views import ServerNews
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.registry_news import Heard, key_of, news_of, registry_of
from saarthi_mcp.host.views import with_optional
from saarthi_mcp.storage.registry_copy import RegistryCopy

_KEPT_SECONDS = 90 * DAY


async def check(host: Host, *, unless_within: float | None = None, only: str | None = None) -> list[ServerNews]:
    """With `unless_within`, nobody asked for it. Then only a registry that the user has used before is asked."""
    definitions = [host.definition(only)] if only else list(host.definitions.values())
    origins = {each.name: origin for each in definitions if (origin := each.config.from_registry)}
    due = {key_of(each): each for each in origins.values() if _is_due(host, each, unless_within)}
    by_registry: dict[str, list[FromRegistry]] = {}
    for origin in due.values():
        by_registry.setdefault(registry_of(origin), []).append(origin)
    answers = await asyncio.gather(*(_ask(host, each) for each in by_registry.values()))
    heard = {key: answer for each in answers for key, answer in each.items()}
    _remember(host, {key: each for key, each in heard.items() if isinstance(each, Heard)})
    faults = {key: each for key, each in heard.items() if isinstance(each, str)}
    found = ((each.name, news) for each in definitions if (news := news_of(host.registry_news, each)))
    return [with_optional({"server": name, **news}, fault=faults.get(key_of(origins[name]))) for name, news in found]


def is_newer(record: Record, version: str) -> bool:
    """Where versions have no order, the registry's word on which is the latest holds."""
    offered = record.server.version
    return record.standing.status != "deleted" and offered != version and not is_older(offered, version)


def own_registry(host: Host, origin: FromRegistry) -> str:
    """A project's entry may name any address, so only the user's own registries are asked."""
    if (registry := registry_of(origin)) not in registries(host):
        raise SaarthiError("invalidConfig", f'It came from {registry}. If you trust that, add it to "registries".')
    if not (re.fullmatch(NAME, origin.name) and origin.version.strip(".") and origin.version.isprintable()):
        raise SaarthiError("invalidConfig", 'Its "fromRegistry" needs a registry\'s "name" and a "version". Mend that.')
    return registry


def _is_due(host: Host, origin: FromRegistry, unless_within: float | None) -> bool:
    if unless_within is None:
        return True
    heard = host.registry_news.read().versions.get(key_of(origin))
    return (
        not (heard and is_younger(heard.at, unless_within)) and RegistryCopy(host.paths).count(registry_of(origin)) > 0
    )


async def _ask(host: Host, origins: list[FromRegistry]) -> dict[str, Heard | str]:
    """Of one registry. Once that is away, the rest do not wait for it too."""
    answers: dict[str, Heard | str] = {}
    for origin in origins:
        try:
            answers[key_of(origin)] = await _ask_about(host, origin)
        except SaarthiError as error:
            answers[key_of(origin)] = error.message
            if error.kind in ("unavailable", "timeout"):
                return {key_of(each): error.message for each in origins} | answers
    return answers


async def _ask_about(host: Host, origin: FromRegistry) -> Heard:
    registry = own_registry(host, origin)
    async with client_for(host, registry) as client:
        latest = await fetch_latest(host, client, registry, origin.name)
        is_in_use = latest and latest.server.version == origin.version
        in_use = latest if is_in_use else await fetch(client, origin.name, origin.version)
    if in_use:
        await asyncio.to_thread(keep_in_use, host, registry, in_use)
    newer = latest.server.version if latest and is_newer(latest, origin.version) else None
    # Some registries keep only the latest version.
    gone = None if newer else f"Its registry no longer has version {origin.version}."
    return Heard(at=time.time(), newer=newer, caution=in_use.caution if in_use else gone)


def _remember(host: Host, heard: dict[str, Heard]) -> None:
    if heard:
        with host.registry_news.change() as stored:
            stored.versions = {
                k: each for k, each in stored.versions.items() if is_younger(each.at, _KEPT_SECONDS)
            } | heard
        host.changes.add(host.definitions)
