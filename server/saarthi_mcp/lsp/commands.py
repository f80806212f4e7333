"""The commands behind quick fixes and lenses. They need nothing but plain LSP from the editor."""

from dataclasses import replace
from functools import partial

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.inspection.diagnostics import diagnose
from saarthi_mcp.lsp.documents import Documents
from saarthi_mcp.lsp.editor import LspFrontEnd
from saarthi_mcp.lsp.features import workspace_edit
from saarthi_mcp.protocol.editor_words import errors_worded_for
from saarthi_mcp.protocol.lookup import invoke
from saarthi_mcp.protocol.table import Request

_LOG_LINES_SHOWN = 30
_NOT_NOW = {"title": "Not now"}
_LOCK = {"title": "Lock"}
_RESTART = {"title": "Restart"}
_TRUST_SERVER = {"title": "Trust this server"}
_TRUST_IN_SANDBOX = {"title": "Trust, in a sandbox"}
_TRUST_FOLDER = {"title": "Trust the whole folder"}


def register_commands(server: LanguageServer, editor: LspFrontEnd, documents: Documents) -> None:
    host = editor.host

    # These commands also serve editors that know nothing of saarthi/didStartLogin.
    request = partial(invoke, Request(host, replace(host.user, open_url=editor.open_url), editor))

    async def choose(message: str, *actions: object) -> object:
        question = {"type": types.MessageType.Warning.value, "message": message, "actions": list(actions)}
        return (await editor.rpc.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, question)).get("result")

    @server.command("saarthi.action.trust")
    async def trust(name: str) -> None:
        prompt = await request("describeTrust", server=name)
        in_sandbox = [_TRUST_IN_SANDBOX] if prompt.get("sandbox") == "offered" else []
        chosen = await choose(f'Trust "{name}"?\n{prompt["text"]}', _NOT_NOW, _TRUST_SERVER, _TRUST_FOLDER, *in_sandbox)
        if chosen in in_sandbox:
            await request("trust", server=name, digest=prompt["digest"], sandbox=True)
        elif chosen == _TRUST_SERVER:
            await request("trust", server=name, digest=prompt["digest"])
        elif chosen == _TRUST_FOLDER:
            await request("trust", server=name, digest=prompt["digest"], folder=prompt["folder"] or None)

    @server.command("saarthi.action.lock")
    async def lock(name: str) -> None:
        report = await request("lockTools", server=name)
        if await choose(f'Lock the tools of "{name}"?\n{report["text"]}', _NOT_NOW, _LOCK) == _LOCK:
            await request("lockTools", server=name, write=True, digest=report["digest"])

    @server.command("saarthi.action.pinVersion")
    async def pin_version(name: str) -> None:
        await request("pinVersion", server=name)

    @server.command("saarthi.action.restart")
    async def restart(name: str) -> None:
        warning = (await request("describeRestart", server=name)).get("warning")
        if warning is None or await choose(warning, _NOT_NOW, _RESTART) == _RESTART:
            await request("restartServer", server=name)

    @server.command("saarthi.action.start")
    async def start(name: str) -> None:
        await request("listTools", server=name, wait=True)

    @server.command("saarthi.action.enable")
    async def enable(name: str) -> None:
        await request("updateServer", server=name, set={"disabled": None})

    @server.command("saarthi.action.disable")
    async def disable(name: str) -> None:
        await request("updateServer", server=name, set={"disabled": True})

    @server.command("saarthi.action.enableAutoApproval")
    async def enable_auto_approval(*_subject: str) -> None:
        await request("setAutoApproval", on=True)

    @server.command("saarthi.action.signIn")
    async def login(name: str) -> None:
        await request("login", server=name)

    @server.command("saarthi.action.showLog")
    async def show_log(name: str) -> None:
        lines = (await request("serverLog", server=name))["text"].splitlines()
        editor.tell("\n".join(lines[-_LOG_LINES_SHOWN:]) or "The log is empty.")

    @server.command("saarthi.action.showTools")
    async def show_tools(name: str) -> None:
        tools = (await request("listTools", server=name))["tools"]
        editor.tell(", ".join(tool["name"] for tool in tools) or "It has no tools.")

    @server.command("saarthi.action.setSecret")
    def set_secret(name: str) -> None:
        editor.tell(f"LSP cannot ask for a secret. In a terminal, run: saarthi-mcp secret set {name}")

    @server.command("saarthi.action.moveToVault")
    async def move_to_vault(uri: str, start: int, name: str) -> None:
        from saarthi_mcp.host.manage import adding

        file = documents.file(uri)
        fixes = (fix for each in (diagnose(host, file) if file else ()) if each.start == start for fix in each.fixes)
        fix = next((each for each in fixes if each.subject == name), None)
        if not (file and fix and fix.secret):
            raise SaarthiError("conflict", "The text has changed since this fix was offered. Ask for it again.")
        with errors_worded_for(host):
            edit = workspace_edit(uri, file, adding.move_to_vault(host, fix.secret, fix.edits))
        await editor.rpc.ask(types.WORKSPACE_APPLY_EDIT, {"label": fix.title, "edit": edit})
