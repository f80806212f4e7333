"""Methods about servers and their state."""

import asyncio
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.config.agents.table import AgentId
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.host.inspection import examining, processes, status
from saarthi_mcp.host.manage import stopping, trusting
from saarthi_mcp.host.views import ServerList, TestReport
from saarthi_mcp.protocol.table import Done, Endpoint, NoParams, Params, Request, ServerParams, method, path_of

_LOG_BURST_SECONDS = 0.1


class Text(TypedDict):
    text: str


@method
async def list_servers(request: Request, params: NoParams) -> ServerList:
    """The settings, and every configured server with its state. Starts nothing."""
    return status.list_servers(request.host)


class RestartParams(Params):
    server: str | None = None


@method
async def restart_server(request: Request, params: RestartParams) -> Done:
    """Reads the files again and restarts one server, or all. Answers at once."""
    request.host.restart(params.server)
    return {}


class RestartWarning(TypedDict):
    warning: NotRequired[str]


@method
async def describe_restart(request: Request, params: RestartParams) -> RestartWarning:
    """What to tell the user before `restartServer`, if others use a shared server that it would restart."""
    warning = processes.restart_warning(request.host, params.server)
    return {"warning": warning} if warning else {}


@method
async def list_processes(request: Request, params: NoParams) -> processes.ProcessList:
    """Every Saarthi process and its local servers, with their users and memory."""
    return processes.list_processes(request.host)


@method
async def stop_servers(request: Request, params: RestartParams) -> stopping.StoppedServers:
    """Ends the shared servers of this name, or all, in every project. Answers once they have gone."""
    return await stopping.stop_shared(request.host, params.server)


class TestParams(ServerParams):
    scope: Scope | None = None
    folder: str | None = None


@method
async def test_server(request: Request, params: TestParams) -> TestReport:
    """Walks through the steps to a working server, and names the one that fails. With `scope`, it never reports on an
    entry of the other scope, and with a project's `folder`, never on another folder's.
    """
    # Released callers pass ServerParams, which has neither.
    scope, folder = getattr(params, "scope", None), getattr(params, "folder", None)
    return await examining.test_server(request.host, params.server, scope, path_of(folder) if folder else None)


class LogParams(ServerParams):
    follow: bool | None = None
    trace: bool | None = None


@method
async def server_log(request: Request, params: LogParams) -> Text:
    """A server's log. `follow` switches `saarthi/didLog` on or off, and `trace` the logging of its messages."""
    log = request.host.log(request.host.definition(params.server).name)
    timer: asyncio.TimerHandle | None = None

    def send() -> None:
        nonlocal timer
        timer = None
        if log.follower is schedule and (text := log.take_unread()):
            request.front_end.notify("saarthi/didLog", {"server": params.server, "text": text})

    def schedule() -> None:
        nonlocal timer
        timer = timer or asyncio.get_running_loop().call_later(_LOG_BURST_SECONDS, send)

    if params.trace is not None:
        log.tracing = params.trace
    if params.follow is not None:
        log.take_unread()
        log.follower = schedule if params.follow else None
    return {"text": log.text()}


class TaskDirParams(Params):
    task_dir: str | None = None


@method
async def set_task_dir(request: Request, params: TaskDirParams) -> Done:
    """Changes `${taskDir}`, as when a task moves to a worktree. Restarts only the servers that use it."""
    request.host.move(task_dir=path_of(params.task_dir) if params.task_dir else None)
    return {}


class WorkspaceTrustParams(Params):
    trusted: bool


@method
async def set_workspace_trust(request: Request, params: WorkspaceTrustParams) -> Done:
    """Says whether the editor trusts the workspace. If not, no project entry and no stdio server runs."""
    trusting.set_workspace_trust(request.host, trusted=params.trusted)
    return {}


class GatewayParams(Params):
    search: bool = False
    leave_ask_to_client: bool = False


@method
async def start_gateway(request: Request, params: GatewayParams) -> Endpoint:
    """Serves the gateway on loopback HTTP, for a client that sends the token as a bearer. Calling again changes its
    options.
    """
    return await request.front_end.serve_gateway(search=params.search, leave_ask_to_client=params.leave_ask_to_client)


class SnippetParams(Params):
    client: Literal[AgentId, "other"] = "other"
    search: bool = False
    profile: str | None = None


class Snippet(TypedDict):
    text: str
    file: str


@method
async def gateway_snippet(request: Request, params: SnippetParams) -> Snippet:
    """The config with which another client starts the gateway, and the file that it goes in."""
    from saarthi_mcp.host.serving import snippets

    text, file = snippets.gateway_snippet(request.host, params.client, params.profile, search=params.search)
    return {"text": text, "file": file}
