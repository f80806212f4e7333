"""What an editor built on VS Code says about itself, and what it asks for its user's terminals and first steps."""

from typing import Literal

from saarthi_mcp.config.agents.vscode_profiles import profile_folder
from saarthi_mcp.host.connecting import command, getting_started
from saarthi_mcp.host.connecting.command import CommandPlace
from saarthi_mcp.host.connecting.getting_started import FirstSteps
from saarthi_mcp.host.host import Host
from saarthi_mcp.protocol.servers import NoParams
from saarthi_mcp.protocol.table import Done, Params, Request, method, path_of

# Other editors have VS Code's API too, but their chats read files of their own.
_VSCODE_SCHEMES = ("vscode", "vscodium", "code-oss", "code-server")


class EditorInfo(Params):
    """`storage` is the extension's global storage folder, and `workspace` the URI of the window's folder or workspace
    file. `chat` is the API through which the gateway is offered to the editor's chat, if it is.
    """

    uri_scheme: str
    storage: str
    workspace: str | None = None
    chat: Literal["vscode", "cursor"] | None = None


def adopt_editor(host: Host, editor: EditorInfo) -> None:
    host.workspace.has_extension = True
    is_vscode = editor.uri_scheme.startswith(_VSCODE_SCHEMES)
    host.workspace.editor_folder = profile_folder(path_of(editor.storage), editor.workspace) if is_vscode else None
    host.workspace.served_agent = editor.chat if is_vscode or editor.chat == "cursor" else None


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
