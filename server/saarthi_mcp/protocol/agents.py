"""Methods that connect other agents to the gateway."""

from saarthi_mcp.config.agents.table import AgentId
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.host.connecting.views import AgentChanges, AgentList
from saarthi_mcp.protocol.table import Params, Request, method


class ListAgentsParams(Params):
    check: bool = False


@method
async def list_agents(request: Request, params: ListAgentsParams) -> AgentList:
    """Every agent that Saarthi knows. With `check`, each written command is run to see that it still starts."""
    raise NotImplementedError


class DisconnectParams(Params):
    agents: list[AgentId] = []
    scope: Scope | None = None
    write: bool = False
    only: list[str] | None = None


class ConnectParams(DisconnectParams):
    search: bool = False
    profile: str | None = None
    move: bool = False


@method
async def connect_agents(request: Request, params: ConnectParams) -> AgentChanges:
    """Previews the changes that connect `agents`, or all that are found. With `write` it makes them, or those whose
    ids are in `only`. `move` imports an agent's own servers, and switches them off there.
    """
    raise NotImplementedError


@method
async def disconnect_agents(request: Request, params: DisconnectParams) -> AgentChanges:
    """Undoes `connectAgents`, for `agents` or all that are connected, in one `scope` or both. It previews and writes
    in the same way.
    """
    raise NotImplementedError
