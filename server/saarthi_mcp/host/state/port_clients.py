"""The agents that share a gateway on a port. None of them started it, so none gives it folders or variables."""

from saarthi_mcp.config.values.variables import Reference
from saarthi_mcp.host.state.gateway_client import GatewayClient


class PortClients(GatewayClient):
    def how_to_set(self, reference: Reference) -> str:
        name = reference.name
        rewrite = f", and write ${{secret:{name}}} in place of ${{env:{name}}}" if reference.source else ""
        return (
            "The user can set it where the gateway starts and restart that, "
            f"or put it in the vault with: saarthi-mcp secret set {name}{rewrite}"
        )
