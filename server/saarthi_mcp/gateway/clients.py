"""Who the gateway's client is."""

from saarthi_mcp.config.agents.table import AGENTS, Agent, agent_with_id
from saarthi_mcp.connections import apps
from saarthi_mcp.gateway.requests import ClientRequest

_LONGEST_NAME = 40


def known_agent(request: ClientRequest, agent_id: str | None) -> Agent | None:
    """An entry that `connect` did not write may lack `--agent`. The agents' own names begin with their ids."""
    if agent_id:
        return agent_with_id(agent_id)
    return next((each for each in AGENTS.values() if request.client_name.startswith(each.id)), None)


def given_name(request: ClientRequest, agent_id: str | None) -> str | None:
    """For a client that is not a known agent."""
    return " ".join((agent_id or request.client_name).split())[:_LONGEST_NAME] or None


def draws_apps(request: ClientRequest) -> bool:
    kinds = (request.capability("extensions", apps.EXTENSION) or {}).get("mimeTypes")
    return isinstance(kinds, list) and apps.PAGE_TYPE in kinds
