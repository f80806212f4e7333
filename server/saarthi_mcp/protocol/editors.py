"""What an editor built on VS Code says about itself, and what it asks for its user's terminals and first steps."""

from saarthi_mcp.host.connecting import command, getting_started
from saarthi_mcp.host.connecting.command import CommandPlace
from saarthi_mcp.host.connecting.getting_started import FirstSteps
from saarthi_mcp.protocol.initialization import EditorInfo, adopt_editor
from saarthi_mcp.protocol.table import Done, NoParams, Params, Request, method


@method
async def set_editor(request: Request, params: EditorInfo) -> Done:
    """Replaces the `editor` of the initialization options, as when the gateway is no longer offered to its chat."""
    adopt_editor(request.host, params)
    request.host.changes.add([])
    return {}


class PathParams(Params):
    write: bool = False


@method
async def put_on_path(_request: Request, params: PathParams) -> CommandPlace:
    """Says whether `saarthi-mcp` is on the PATH. If not, `write` adds it to `~/.local/bin`, replacing no file."""
    return command.put_on_path(write=params.write)


@method
async def first_steps(request: Request, params: NoParams) -> FirstSteps:
    """Which of a new user's first steps are done, through any front end. Starts nothing."""
    return getting_started.first_steps(request.host)
