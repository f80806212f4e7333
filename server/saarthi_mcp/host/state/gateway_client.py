"""The agent that started this process as its gateway."""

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

    def how_to_set(self, reference: Reference) -> str:
        name = reference.name
        rewrite = f", and write ${{secret:{name}}} in place of ${{env:{name}}}" if reference.source else ""
        return (
            "Agents pass on only some variables. The user can set it where the agent starts, "
            f'run "saarthi-mcp connect {self.agent or "AGENT"}" to have it passed on, and restart the agent. '
            f'Or they can put it in the vault with "saarthi-mcp secret set {name}"{rewrite}.'
        )
