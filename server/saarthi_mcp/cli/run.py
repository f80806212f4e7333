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
from saarthi_mcp.cli.stand_in import stand_in_entry, worded_for_stand_in
from saarthi_mcp.cli.terminal import elicit, print_json, warn
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.pipes import cancel_on_signals
from saarthi_mcp.protocol.table import REQUEST_FAILED
from saarthi_mcp.storage.paths import nearest_project
from saarthi_mcp.wording import STAND_IN

if TYPE_CHECKING:
    from saarthi_mcp.cli.gateway import ServeGateway

# By module and function, so that only the command that runs is imported.
_COMMANDS = {
    "list": "using.list_servers",
    "tools": "using.list_tools",
    "find-tools": "searching.find_tools",
    "meaning": "searching.meaning",
    "call": "using.call",
    "resources": "reading.list_resources",
    "read": "reading.read",
    "prompts": "reading.list_prompts",
    "prompt": "reading.prompt",
    "test": "using.test",
    "verify": "verify.verify",
    "history": "history.history",
    "lock": "lock.lock",
    "ps": "processes.ps",
    "stop": "processes.stop",
    "check": "check.check",
    "add": "editing.add",
    "search": "registry.search",
    "update": "registry.update",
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
        workspace = Workspace([project_folder(options.project)], trust_project=options.trust, protocol=options.protocol)
        if options.command == "gateway":
            from saarthi_mcp.cli.gateway import run_gateway

            await run_gateway(options, workspace, serve_gateway)
            return 0
        async with Host(workspace, Caller("user", elicit=elicit)).running(serve=False) as host:
            options = _with_stand_in(host, options)
            for name in host.definitions if options.trace else ():
                _trace(host, name, is_alone=getattr(options, "server", None) == name)
            return 0 if await _command(options.command)(Invocation(host, options)) else 1
    except SaarthiError as error:
        message = worded_for_stand_in(error.message, options) if options.stands_in else error.message
        if options.has_dashes and error.kind == "unknownServer":
            message += '\nTo run a command in place of a server, put all else before "--": call TOOL -- COMMAND'
        if options.json:
            print_json({"error": {"code": REQUEST_FAILED, "message": message, "data": {"kind": error.kind}}})
        warn(f"error: {message}")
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


def _with_stand_in(host: Host, options: Namespace) -> Namespace:
    """Where the words can also be read as naming a configured server, they do."""
    if options.as_named and options.as_named.server in host.definitions:
        return options.as_named
    if options.stands_in:
        host.use_stand_in(stand_in_entry(options))
    return options


def _trace(host: Host, name: str, *, is_alone: bool) -> None:
    def print_news() -> None:
        line = log.take_unread().rstrip("\n")
        warn(line if is_alone or name == STAND_IN else f"{name}: {line}")

    log = host.log(name)
    log.tracing, log.follower = True, print_news


def _command(name: str) -> Callable[[Invocation], Awaitable[bool]]:
    module, function = _COMMANDS[name].split(".")
    return getattr(import_module(f"saarthi_mcp.cli.{module}"), function)


def project_folder(given: str | None) -> Path:
    if given is None:
        return nearest_project(Path.cwd())
    if not os.path.isdir(folder := os.path.abspath(os.path.expanduser(given))):
        raise UsageError(f"--project {given} is not a folder. Give the folder that holds .saarthi.")
    return Path(folder)
