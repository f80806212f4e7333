"""From a launch to the command that the system runs."""

import os
from collections.abc import Mapping

from saarthi_mcp.config.values.commands import WINDOWS, find_command, search_path
from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.connections.batch_files import batch_command, is_batch_file
from saarthi_mcp.connections.context import PARENT_CONFIG_VARIABLE, Context
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.local.process import Command


def command_for(launch: StdioLaunch, context: Context, inherited: Mapping[str, str]) -> Command:
    program = find_command(launch.command, search_path(os.environ, launch.env), launch.cwd)
    if program is None:
        raise Failure("command", f'"{launch.command}" is not on PATH. Install it, or give its full path.')
    if launch.sandbox is None:
        return _command(launch, context, program, inherited)
    from saarthi_mcp.connections.sandbox.wrapping import inherited_in_sandbox, sandboxed

    assert context.witness
    return sandboxed(_command(launch, context, program, inherited_in_sandbox(launch)), launch, context.witness.places)


def _command(launch: StdioLaunch, context: Context, program: str, inherited: Mapping[str, str]) -> Command:
    environment = dict(inherited)
    for name, value in launch.env.items():
        # Windows ignores the case of a variable's name, and Python has Saarthi's own in upper case.
        environment[name.upper() if WINDOWS else name] = value
    environment[PARENT_CONFIG_VARIABLE] = str(context.global_file)
    if os.path.isabs(launch.command):
        # A version manager's npx finds its own node only through PATH.
        environment["PATH"] = search_path(os.environ, launch.env) + os.pathsep + os.path.dirname(program)
    words = [program, *launch.args]
    if WINDOWS and is_batch_file(program):
        words, variables = batch_command(program, launch.args)
        environment |= variables
    return Command(program, words, str(launch.cwd), environment)
