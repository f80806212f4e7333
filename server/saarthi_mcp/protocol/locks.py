"""Methods that fix what a project's servers are: their tools, and their versions."""

from typing_extensions import TypedDict

from saarthi_mcp.host.manage import locking, versions
from saarthi_mcp.protocol.table import Params, Request, ServerParams, method, path_of


class LockParams(Params):
    folder: str | None = None
    server: str | None = None
    write: bool = False
    digest: str | None = None


@method
async def lock_tools(request: Request, params: LockParams) -> locking.LockReport:
    """Starts a project's servers, or one, and compares their tools with its lock file. With `write` it updates that."""
    folder = path_of(params.folder) if params.folder else None
    return await locking.lock(request.host, folder, params.server, write=params.write, shown=params.digest)


class Pinned(TypedDict):
    package: str


@method
async def pin_version(request: Request, params: ServerParams) -> Pinned:
    """Gives the package that an entry runs with npx or uvx its latest version, as npm or uv reports it."""
    return {"package": await versions.pin(request.host, params.server)}
