"""The language server's life: from `initialize` to one stop path for shutdown, end of input and signals."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from typing import Any, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound
from pygls.lsp.server import LanguageServer

from saarthi_mcp import __version__
from saarthi_mcp.lsp.commands import register_commands
from saarthi_mcp.lsp.documents import Documents
from saarthi_mcp.lsp.editor import GatewayFactory, LspFrontEnd
from saarthi_mcp.lsp.features import register_features
from saarthi_mcp.lsp.folders import follow_folders, local_folders
from saarthi_mcp.lsp.formatting import Formatting
from saarthi_mcp.lsp.rpc import Rpc
from saarthi_mcp.pipes import cancel_on_signals, standard_streams
from saarthi_mcp.protocol.initialization import InitializationOptions, adopt_editor
from saarthi_mcp.protocol.lookup import find_method
from saarthi_mcp.protocol.table import Request, path_of


class _Server(LanguageServer):
    def report_server_error(self, error: Exception, source: Any) -> None:
        logging.getLogger(__name__).error("%s", error)


async def serve(make_gateway: GatewayFactory) -> int:
    cancel_on_signals()
    # Full sync, because pygls splits lines at characters that editors do not, and so misplaces incremental edits.
    server = _Server("saarthi-mcp", __version__, types.TextDocumentSyncKind.Full, protocol_cls=Rpc)
    rpc = cast(Rpc, server.protocol)
    async with standard_streams() as (reader, rpc.write), AsyncExitStack() as lifetime:
        editor = LspFrontEnd(rpc, lifetime, make_gateway)
        documents = Documents(editor)
        rpc.mask = editor.host.masker.text
        rpc.own_request = lambda name, params: _answer(editor, name, params) if name.startswith("saarthi/") else None
        _register_lifecycle(server, editor, documents, lifetime)
        _register_sync(server, documents)
        follow_folders(server, rpc, editor.host)
        register_features(server, editor.host, documents)
        register_commands(server, editor, documents)
        try:
            return await rpc.read_until_exit(reader)
        finally:
            rpc.cancel_requests()


async def _answer(editor: LspFrontEnd, name: str, given: Any) -> Any:
    if (method := find_method(name)) is None:
        raise JsonRpcMethodNotFound(f"There is no method {name}.")
    params = method.params.model_validate({} if given in (None, []) else given)
    token = given.get("workDoneToken") if given else None
    if not isinstance(token, int | str):
        return await method.handler(Request(editor.host, editor.host.user, editor), params)
    async with editor.reporting_progress(token, getattr(params, "tool", None) or method.name) as caller:
        return await method.handler(Request(editor.host, caller, editor), params)


def _register_lifecycle(
    server: LanguageServer, editor: LspFrontEnd, documents: Documents, lifetime: AsyncExitStack
) -> None:
    host, rpc = editor.host, editor.rpc
    refreshing: list[Awaitable[Any]] = []
    formatting = Formatting(server, rpc, documents)

    @server.feature(types.INITIALIZE)
    async def initialize(params: types.InitializeParams) -> None:
        options = InitializationOptions.model_validate(params.initialization_options or {})
        uris = [folder.uri for folder in params.workspace_folders or ()] or [params.root_uri or params.root_path or ""]
        host.workspace.folders = local_folders(uris)
        host.workspace.task_dir = path_of(options.task_dir) if options.task_dir else None
        host.workspace.trust_project, host.workspace.restricted = options.trust_project, not options.workspace_trusted
        if options.editor:
            adopt_editor(host, options.editor)
            host.logs.keep_traffic()
        await lifetime.enter_async_context(host.running(serve=True))
        formatting.offer_at_start(params.capabilities, is_extension=options.editor is not None)
        rpc.initialized = True
        editor.takes_inbox = options.inbox

    @server.feature(types.INITIALIZED)
    def initialized(_params: types.InitializedParams) -> None:
        host.changes.listeners.append(announce)
        host.restarts.listeners.append(lambda names: editor.notify("saarthi/didRestart", {"servers": names}))
        host.changes.add([])
        editor.listen_to_inbox()
        formatting.offer_if_put_off()

    def announce(names: list[str]) -> None:
        documents.publish_all()
        editor.notify("saarthi/didChange", {"servers": names})
        workspace = server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            refreshing[:] = [asyncio.create_task(rpc.ask(types.WORKSPACE_CODE_LENS_REFRESH, None))]

    @server.feature(types.SHUTDOWN)
    async def shutdown(_params: None) -> None:
        rpc.cancel_requests()
        host.changes.listeners.clear()
        host.restarts.listeners.clear()
        await lifetime.aclose()


def _register_sync(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        documents.update(params.text_document.uri, params.text_document.text, params.text_document.version)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        for change in params.content_changes[-1:]:
            documents.update(params.text_document.uri, change.text, params.text_document.version)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        documents.saved(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        documents.close(params.text_document.uri)
