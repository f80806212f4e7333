"""What the registries last said about the versions that entries came from."""

from pydantic import BaseModel, ConfigDict

from saarthi_mcp.config.format.models import FromRegistry
from saarthi_mcp.config.values.registries import OFFICIAL, base_url
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.views import RegistryNews, with_optional
from saarthi_mcp.storage.store import Store


class Heard(BaseModel):
    model_config = ConfigDict(defer_build=True)

    at: float
    newer: str | None = None
    caution: str | None = None


class AllHeard(BaseModel):
    model_config = ConfigDict(defer_build=True)

    versions: dict[str, Heard] = {}


def registry_of(origin: FromRegistry) -> str:
    return base_url(origin.registry) if origin.registry else OFFICIAL


def key_of(origin: FromRegistry) -> str:
    return f"{registry_of(origin)} {origin.name} {origin.version}"


def news_of(store: Store[AllHeard], definition: Definition) -> RegistryNews | None:
    if not (origin := definition.config.from_registry):
        return None
    heard = store.read().versions.get(key_of(origin))
    known: RegistryNews = {"name": origin.name, "version": origin.version}
    return with_optional(known, newer=heard and heard.newer, caution=heard and heard.caution)
