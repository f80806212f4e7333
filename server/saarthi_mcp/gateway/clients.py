"""Who the gateway's client is."""

from typing import Any

from mcp.server.context import ServerRequestContext

from saarthi_mcp.config.agents.table import AGENTS, Agent, agent_with_id

_LONGEST_NAME = 40


def known_agent(context: ServerRequestContext[Any, Any], agent_id: str | None) -> Agent | None:
    """An entry that `connect` did not write may lack `--agent`. The agents' own names begin with their ids."""
    if agent_id:
        return agent_with_id(agent_id)
    return next((each for each in AGENTS.values() if _own_name(context).startswith(each.id)), None)


def given_name(context: ServerRequestContext[Any, Any], agent_id: str | None) -> str | None:
    """For a client that is not a known agent."""
    return " ".join((agent_id or _own_name(context)).split())[:_LONGEST_NAME] or None


def _own_name(context: ServerRequestContext[Any, Any]) -> str:
    params = context.session.client_params
    return params.client_info.name if params else ""
