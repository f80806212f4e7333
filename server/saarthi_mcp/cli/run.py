"""Runs a command against a host, and turns its outcome into an exit status."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Awaitable, Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import elicit, print_json, warn
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.pipes import cancel_on_signals
from saarthi_mcp.protocol.table import REQUEST_FAILED
from saarthi_mcp.storage.paths import nearest_project

if TYPE_CHECKING:
    from saarthi_mcp.cli.gateway import ServeGateway

# By module and function, so that only the command that runs is imported.
_COMMANDS = {
    "list": "using.list_servers",
    "tools": "using.list_tools",
    "call": "using.call",
    "test": "using.test",
    "history": "history.history",
    "lock": "lock.lock",
    "ps": "processes.ps",
    "stop": "processes.stop",
    "check": "check.check",
    "add": "editing.add",
    "remove": "editing.remove",
    "import": "editing.import_servers",
    "new": "editing.new",
    "connect": "agents.connect",
    "disconnect": "agents.disconnect",
    "agents": "agents.list_agents",
    "trust": "access.trust",
    "approve": "approving.approve",
    "approvals": "access.approvals",
    "secret": "access.secret",
    "login": "access.login",
    "logout": "access.logout",
}


async def run(options: Namespace, serve_gateway: "ServeGateway") -> int:
    cancel_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        workspace = Workspace([_project(options.project)], trust_project=options.trust)
        if options.command == "gateway":
            from saarthi_mcp.cli.gateway import run_gateway

            await run_gateway(options, workspace, serve_gateway)
            return 0
        async with Host(workspace, Caller("user", elicit=elicit)).running(serve=False) as host:
            return 0 if await _command(options.command)(Invocation(host, options)) else 1
    except SaarthiError as error:
        if options.json:
            print_json({"error": {"code": REQUEST_FAILED, "message": error.message, "data": {"kind": error.kind}}})
        warn(f"error: {error.message}")
        return 1
    except ValidationError as invalid:
        warn("error: " + "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in invalid.errors()))
        return 2
    except UsageError as error:
        warn(f"error: {error}")
        return 2
    except BrokenPipeError:
        # The reader, such as head, has had enough. Python must not try to flush to it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _command(name: str) -> Callable[[Invocation], Awaitable[bool]]:
    module, function = _COMMANDS[name].split(".")
    return getattr(import_module(f"saarthi_mcp.cli.{module}"), function)


def _project(given: str | None) -> Path:
    if given is None:
        return nearest_project(Path.cwd())
    if not os.path.isdir(folder := os.path.abspath(os.path.expanduser(given))):
        raise UsageError(f"--project {given} is not a folder. Give the folder that holds .saarthi.")
    return Path(folder)
