"""The commands behind quick fixes and lenses. They need nothing but plain LSP from the editor."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.inspection.diagnostics import diagnose
from saarthi_mcp.host.manage import adding, editing, trusting
from saarthi_mcp.host.signin import sign_in
from saarthi_mcp.lsp.documents import Documents
from saarthi_mcp.lsp.editor import Editor
from saarthi_mcp.lsp.features import workspace_edit

_LOG_LINES_SHOWN = 30
_NOT_NOW, _TRUST_SERVER, _TRUST_FOLDER = "Not now", "Trust this server", "Trust the whole folder"


def register_commands(server: LanguageServer, editor: Editor, documents: Documents) -> None:
    host = editor.host

    @server.command("saarthi.action.trust")
    async def trust(name: str) -> None:
        prompt = trusting.prompt(host, name)
        actions = [{"title": title} for title in (_NOT_NOW, _TRUST_SERVER, _TRUST_FOLDER)]
        question = {
            "type": types.MessageType.Warning.value,
            "message": f'Trust "{name}"?\n{prompt["text"]}',
            "actions": actions,
        }
        chosen = (await editor.rpc.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, question)).get("result")
        if chosen in actions[1:]:
            trusting.trust_server(host, name, prompt["digest"])
        if chosen == actions[2]:
            trusting.trust_folder(host, host.definition(name).location.folder)

    @server.command("saarthi.action.restart")
    def restart(name: str) -> None:
        host.restart(name)

    @server.command("saarthi.action.enable")
    def enable(name: str) -> None:
        editing.update_server(host, name, {"disabled": None})

    @server.command("saarthi.action.disable")
    def disable(name: str) -> None:
        editing.update_server(host, name, {"disabled": True})

    @server.command("saarthi.action.enableAutoApproval")
    def enable_auto_approval(*_subject: str) -> None:
        editing.update_settings(host, {"mode": "auto"})

    @server.command("saarthi.action.signIn")
    async def login(name: str) -> None:
        await sign_in.login(host, name, None, editor.open_url)

    @server.command("saarthi.action.showLog")
    def show_log(name: str) -> None:
        lines = host.log(host.definition(name).name).text().splitlines()
        editor.tell("\n".join(lines[-_LOG_LINES_SHOWN:]) or "The log is empty.")

    @server.command("saarthi.action.showTools")
    def show_tools(name: str) -> None:
        editor.tell(", ".join(tool["name"] for tool in offers.list_tools(host, name)) or "It has no tools.")

    @server.command("saarthi.action.setSecret")
    def set_secret(name: str) -> None:
        editor.tell(f"LSP cannot ask for a secret. In a terminal, run: saarthi-mcp secret set {name}")

    @server.command("saarthi.action.moveToVault")
    async def move_to_vault(uri: str, start: int, name: str) -> None:
        file = documents.file(uri)
        fixes = (fix for each in (diagnose(host, file) if file else ()) if each.start == start for fix in each.fixes)
        fix = next((each for each in fixes if each.subject == name), None)
        if not (file and fix and fix.secret):
            raise SaarthiError("conflict", "The text has changed since this fix was offered. Ask for it again.")
        edit = workspace_edit(uri, file, adding.move_to_vault(host, fix.secret, fix.edits))
        host.reload()
        await editor.rpc.ask(types.WORKSPACE_APPLY_EDIT, {"label": fix.title, "edit": edit})
