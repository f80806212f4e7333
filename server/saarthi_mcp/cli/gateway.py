"""Starts the gateway on stdio."""

import os
from argparse import Namespace
from collections.abc import Awaitable, Callable

from saarthi_mcp.connections.context import PARENT_CONFIG_VARIABLE
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.protocol.table import GatewayOptions

ServeGateway = Callable[[Host, GatewayOptions], Awaitable[None]]


async def run_gateway(options: Namespace, workspace: Workspace, serve: ServeGateway) -> None:
    host = Host(workspace)
    if os.environ.get(PARENT_CONFIG_VARIABLE) == str(host.paths.global_file):
        message = "This gateway was started from its own config, and would start itself for ever. Remove that entry."
        raise SaarthiError("invalidConfig", message)
    await serve(host, GatewayOptions(options.profile, options.search, agent=options.agent))
