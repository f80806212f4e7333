"""Methods that find servers in the [registries](registry.md), add them and update them."""

import asyncio
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from saarthi_mcp.config.format.models import Permission, Scope
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.browsing import copying, finding, installing, news, registries, updating
from saarthi_mcp.host.browsing.views import (
    Copies,
    RegistryAdded,
    RegistryPage,
    RegistryPreview,
    RegistryResults,
    ToolComparison,
    UpdateList,
    UpdatePreview,
)
from saarthi_mcp.host.manage import editing
from saarthi_mcp.protocol.table import Params, Request, ServerParams, method, path_of


class RefreshRegistryParams(Params):
    force: bool = False
    seconds: Annotated[float, Field(gt=0)] | None = None


@method
async def refresh_registry(request: Request, params: RefreshRegistryParams) -> Copies:
    """Brings the local copy of each [registry](registry.md) up to date, if it is over an hour old or with `force`.
    It reports progress, and one that is cancelled goes on from there the next time. So does one that has
    a complete copy to fall back on, and takes more than `seconds`.
    """
    copies = await copying.refresh(
        request.host, force=params.force, seconds=params.seconds, on_progress=request.caller.on_progress
    )
    if not any("fault" in each for each in copies):
        with suppress(SaarthiError, TimeoutError):
            async with asyncio.timeout(params.seconds):
                await news.check(request.host, unless_within=0 if params.force else copying.HOUR)
    return {"copies": copies}


class SearchRegistryParams(Params):
    query: str = ""
    limit: Annotated[int, Field(ge=1, le=1000)] = 50


@method
async def search_registry(request: Request, params: SearchRegistryParams) -> RegistryResults:
    """Searches the local copy, and fetches nothing. Without a `query`, the servers that changed last come first."""
    return await asyncio.to_thread(finding.search, request.host, params.query, params.limit)


class RegistryServerParams(Params):
    name: str


@method
async def registry_server(request: Request, params: RegistryServerParams) -> RegistryPage:
    """The latest version of a server, by its name in a registry, with the ways to run it and what each asks for."""
    return finding.page_of(request.host, await registries.look_up(request.host, params.name))


class AddRegistryParams(RegistryServerParams):
    """`server` is the name for its entry, and `way` the id of one of its ways."""

    revision: str
    way: str
    server: str
    scope: Scope
    folder: str | None = None
    values: dict[str, str] = {}
    sandbox: bool = False
    permission: Permission | None = None


def _choice(request: Request, params: AddRegistryParams) -> installing.Choice:
    location = editing.location_for(request.host, params.scope, path_of(params.folder) if params.folder else None)
    return installing.Choice(location=location, **params.model_dump(exclude={"scope", "folder"}))


@method
async def preview_registry_server(request: Request, params: AddRegistryParams) -> RegistryPreview:
    """What `addRegistryServer` would write and run. It fetches, writes and starts nothing."""
    return installing.preview(request.host, _choice(request, params))


@method
async def add_registry_server(request: Request, params: AddRegistryParams) -> RegistryAdded:
    """Adds and trusts a registry's server, pinned to its version. Its secrets go to the vault."""
    return installing.add(request.host, _choice(request, params))


class CheckUpdatesParams(Params):
    server: str | None = None
    if_due: bool = False


@method
async def check_updates(request: Request, params: CheckUpdatesParams) -> UpdateList:
    """Asks about each server that came from a registry. With `ifDue` it does so at most once a day, and only where the
    user has browsed or added before.
    """
    within = copying.DAY if params.if_due else None
    return {"servers": await news.check(request.host, unless_within=within, only=params.server)}


class PreviewUpdateParams(ServerParams):
    revision: str | None = None
    values: dict[str, str] = {}


@method
async def preview_update(request: Request, params: PreviewUpdateParams) -> UpdatePreview:
    """How a server's entry would change for its newer version. Without a `revision`, the registry is asked first."""
    return await updating.preview(request.host, params.server, params.values, params.revision)


class ShownUpdateParams(ServerParams):
    revision: str
    values: dict[str, str] = {}


@method
async def compare_update(request: Request, params: ShownUpdateParams) -> ToolComparison:
    """Starts the newer version with the entry's secrets and sandbox, lists its tools and ends it. It writes nothing."""
    return await updating.compare(request.host, params.server, params.values, params.revision)


@method
async def apply_update(request: Request, params: ShownUpdateParams) -> RegistryAdded:
    """Writes what `previewUpdate` showed, and trusts it."""
    return updating.apply(request.host, params.server, params.values, params.revision)
