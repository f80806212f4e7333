"""The agent that started this process as its gateway."""

import json
from dataclasses import dataclass

from saarthi_mcp.config.values.variables import Reference


@dataclass
class GatewayClient:
    agent: str | None = None
    # Used in place of the active profile.
    profile: str | None = None
    # It started the gateway outside a project, so its roots say where the work is.
    gives_folders: bool = False
    # No server is started unasked meanwhile, as it would run in the wrong folder.
    roots_are_due: bool = False

    @property
    def agent_name(self) -> str | None:
        from saarthi_mcp.config.agents.table import agent_with_id

        return agent.name if (agent := agent_with_id(self.agent)) else None

    def how_to_set(self, reference: Reference) -> str:
        """For the user, and for the agent to pass on."""
        from saarthi_mcp.config.agents.entries import Gateway
        from saarthi_mcp.config.agents.table import agent_with_id

        name, agent = reference.name, agent_with_id(self.agent)
        rewrite = f", and write ${{secret:{name}}} in place of ${{env:{name}}}" if reference.source else ""
        in_vault = f"put it in the vault with: saarthi-mcp secret set {name}{rewrite}"
        if agent and agent.withholds_variables:
            return f"{agent.name} does not pass it on. The user can {in_vault}"
        if agent and name not in json.dumps(agent.entry(Gateway(["saarthi-mcp"], passed=[name]))):
            return f"The user can set it where {agent.name} starts and restart that, or {in_vault}"
        return (
            "The agent passes on only some variables. The user can set it where the agent starts, "
            f"run saarthi-mcp connect {agent.id if agent else 'AGENT'} again and restart the agent, or {in_vault}"
        )
