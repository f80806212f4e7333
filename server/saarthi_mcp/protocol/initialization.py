"""What an editor says about itself when it starts the language server."""

from typing import Literal

from saarthi_mcp.config.agents.vscode_profiles import profile_folder
from saarthi_mcp.host.host import Host
from saarthi_mcp.protocol.table import Params, path_of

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


class InitializationOptions(Params):
    """`trustProject` trusts project entries for this run only. `workspaceTrusted` is the editor's own verdict.
    With `inbox` false, the client is not asked other agents' questions.
    """

    task_dir: str | None = None
    trust_project: bool = False
    workspace_trusted: bool = True
    editor: EditorInfo | None = None
    inbox: bool = True


def adopt_editor(host: Host, editor: EditorInfo) -> None:
    host.workspace.has_extension = True
    is_vscode = editor.uri_scheme.startswith(_VSCODE_SCHEMES)
    host.workspace.editor_folder = profile_folder(path_of(editor.storage), editor.workspace) if is_vscode else None
    host.workspace.served_agent = editor.chat if is_vscode or editor.chat == "cursor" else None
