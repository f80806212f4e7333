"""Starts the gateway, or gives out the token for its port."""

import os
from argparse import Namespace
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from saarthi_mcp.cli.invocation import UsageError
from saarthi_mcp.cli.terminal import say
from saarthi_mcp.config.agents.table import agent_with_id
from saarthi_mcp.config.values.folders import holds_home
from saarthi_mcp.connections.context import PARENT_CONFIG_VARIABLE
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.asking import posting
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller, Patience
from saarthi_mcp.host.state.gateway_client import GatewayClient
from saarthi_mcp.host.state.port_clients import PortClients
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.limits import ASK_SECONDS
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.storage.gateway_token import GatewayToken
from saarthi_mcp.storage.paths import Paths, project_file
from saarthi_mcp.wire import Json

ServeGateway = Callable[[Host, GatewayOptions], Awaitable[None]]
# These put an empty text in for a variable that their entry passes on but that is not set.
_PASS_UNSET_AS_EMPTY = ("gemini",)


async def run_gateway(options: Namespace, workspace: Workspace, serve: ServeGateway) -> None:
    if options.print_token or options.rotate_token:
        token = GatewayToken(Paths.for_user())
        say(token.rotate() if options.rotate_token else token.lasting())
        return
    if options.agent in _PASS_UNSET_AS_EMPTY:
        for name in [name for name, value in os.environ.items() if not value]:
            del os.environ[name]
    workspace.task_dir = _task_dir(options.task_dir)
    if options.port is None:
        _place(workspace, options)
    else:
        workspace.client = PortClients(options.agent, options.profile)
    host = Host(workspace)
    if os.environ.get(PARENT_CONFIG_VARIABLE) == str(host.paths.global_file):
        message = "This gateway was started from its own config, and would start itself for ever. Remove that entry."
        raise SaarthiError("invalidConfig", message)
    host.user = Caller(elicit=partial(_ask_outside_calls, host, options))
    leave_ask, seconds = options.leave_ask_to_client, options.ask_timeout
    await serve(host, GatewayOptions(options.profile, options.search, leave_ask, options.agent, ask_seconds=seconds))


async def _ask_outside_calls(host: Host, options: Namespace, server: str, request: Json) -> Json:
    """A question that belongs to no call has no way to the client."""
    patience = Patience(lambda: ASK_SECONDS if options.ask_timeout is None else options.ask_timeout)
    name = agent.name if (agent := agent_with_id(options.agent)) else options.agent
    return await posting.ask_for_input(host, name, patience, server, request) or {"action": "cancel"}


def _place(workspace: Workspace, options: Namespace) -> None:
    outside_project = options.project is None and not os.path.lexists(project_file(workspace.first_folder))
    if outside_project and holds_home(workspace.first_folder):
        workspace.folders = []
    workspace.client = GatewayClient(
        options.agent, options.profile, gives_folders=outside_project, roots_are_due=not workspace.folders
    )


def _task_dir(given: str | None) -> Path | None:
    if given is None:
        return None
    if not os.path.isdir(folder := os.path.expanduser(given)):
        raise UsageError(f"--task-dir {given} is not a folder. Create it first.")
    return Path(os.path.abspath(folder))
