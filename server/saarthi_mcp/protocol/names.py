"""Methods that check a name while it is typed. They change nothing."""

from typing import NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.host.manage import editing, scaffolding
from saarthi_mcp.protocol.config import NameParams
from saarthi_mcp.protocol.table import Request, method, path_of
from saarthi_mcp.storage.vault import name_fault


class NameCheck(TypedDict):
    """`fault` says why the name cannot be used."""

    fault: NotRequired[str]


class NewServerCheckParams(NameParams):
    scope: Scope | None = None
    folder: str | None = None
    directory: str | None = None
    secrets: list[str] = []


@method
async def check_new_server(request: Request, params: NewServerCheckParams) -> NameCheck:
    """What `newServer` would refuse. Without `scope`, the name must be free in every file."""
    folder, directory = (path_of(each) if each else None for each in (params.folder, params.directory))
    location = editing.location_for(request.host, params.scope, folder) if params.scope else None
    refusal = scaffolding.refusal(request.host, params.name, location, directory, params.secrets)
    return {"fault": refusal.message} if refusal else {}


class SecretNameCheck(NameCheck):
    exists: bool
    usedBy: list[str]


@method
async def check_secret_name(request: Request, params: NameParams) -> SecretNameCheck:
    """Whether `setSecret` takes the name, whether it would replace a value, and which servers read it."""
    host, name = request.host, params.name
    users = [each.name for each in host.definitions.values() if name in each.vault_secrets]
    check: SecretNameCheck = {"exists": name in host.vault.names(), "usedBy": users}
    return {**check, "fault": fault} if (fault := name_fault(name)) else check
