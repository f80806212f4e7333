"""Methods that connect other agents to the gateway."""

from typing import Literal

from saarthi_mcp.config.agents.table import AgentId
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.host.connecting import listing, operations
from saarthi_mcp.host.connecting.linking import Choices
from saarthi_mcp.host.connecting.views import AgentChanges, AgentList
from saarthi_mcp.protocol.table import Params, Request, method


class ListAgentsParams(Params):
    check: bool = False


@method
async def list_agents(request: Request, params: ListAgentsParams) -> AgentList:
    """Every agent that Saarthi knows. With `check`, each written command is run to see that it still starts."""
    return await listing.list_agents(request.host, check=params.check)


class DisconnectParams(Params):
    agents: list[AgentId] = []
    scope: Scope | None = None
    write: bool = False
    only: list[str] | None = None


class ConnectParams(DisconnectParams):
    search: bool | None = None
    profile: str | None = None
    move: bool = False
    ask_in: Literal["saarthi", "agent"] | None = None


@method
async def connect_agents(request: Request, params: ConnectParams) -> AgentChanges:
    """Previews the changes that connect `agents`, or all that are found. With `write` it makes them, or those whose
    ids are in `only`. `move` imports an agent's own servers, and switches them off there. `askIn` says whose
    prompt asks. Without it, `search` or `profile`, an entry keeps its own; an empty `profile` removes it.
    """
    agent_asks = None if params.ask_in is None else params.ask_in == "agent"
    choices = Choices(params.search, params.profile, params.move, agent_asks)
    scope = params.scope or "global"
    return operations.connect(request.host, params.agents, scope, choices, write=params.write, only=params.only)


@method
async def disconnect_agents(request: Request, params: DisconnectParams) -> AgentChanges:
    """Undoes `connectAgents`, for `agents` or all that are connected, in one `scope` or both. It previews and writes
    in the same way.
    """
    return operations.disconnect(request.host, params.agents, params.scope, write=params.write, only=params.only)
