"""Starts the gateway on stdio."""

import os
from argparse import Namespace
from collections.abc import Awaitable, Callable
from pathlib import Path

from saarthi_mcp.cli.invocation import UsageError
from saarthi_mcp.connections.context import PARENT_CONFIG_VARIABLE
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.gateway_client import GatewayClient
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.storage.paths import holds_home, project_file

ServeGateway = Callable[[Host, GatewayOptions], Awaitable[None]]
# These put an empty text in for a variable that their entry passes on but that is not set.
_PASS_UNSET_AS_EMPTY = ("gemini",)


async def run_gateway(options: Namespace, workspace: Workspace, serve: ServeGateway) -> None:
    if options.agent in _PASS_UNSET_AS_EMPTY:
        for name in [name for name, value in os.environ.items() if not value]:
            del os.environ[name]
    _place(workspace, options)
    host = Host(workspace)
    if os.environ.get(PARENT_CONFIG_VARIABLE) == str(host.paths.global_file):
        message = "This gateway was started from its own config, and would start itself for ever. Remove that entry."
        raise SaarthiError("invalidConfig", message)
    await serve(host, GatewayOptions(options.profile, options.search, agent=options.agent))


def _place(workspace: Workspace, options: Namespace) -> None:
    outside_project = options.project is None and not os.path.lexists(project_file(workspace.first_folder))
    if outside_project and holds_home(workspace.first_folder):
        workspace.folders = []
    workspace.client = GatewayClient(
        options.agent, options.profile, gives_folders=outside_project, roots_are_due=not workspace.folders
    )
    if options.task_dir is not None:
        if not os.path.isdir(folder := os.path.expanduser(str(options.task_dir))):
            raise UsageError(f"--task-dir {options.task_dir} is not a folder. Create it first.")
        workspace.task_dir = Path(os.path.abspath(folder))
