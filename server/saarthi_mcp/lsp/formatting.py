"""Format Document, in plain LSP."""

import asyncio
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from saarthi_mcp.jsonc.formatting import format_document
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.limits import CONFIG_BYTES
from saarthi_mcp.lsp.documents import Documents
from saarthi_mcp.lsp.rpc import Rpc
from saarthi_mcp.wire import Json

_WIDEST_INDENT = 32
_FOR_OWN_LANGUAGE = {
    "id": "formatting",
    "method": types.TEXT_DOCUMENT_FORMATTING,
    "registerOptions": {"documentSelector": [{"scheme": "file", "language": "saarthi-config"}]},
}


class Formatting:
    """The extension also sends other products' mcp_settings.json. A second formatter for those would make VS Code ask
    which one to use, so there it is registered after the start, for Saarthi's own language only.
    """

    def __init__(self, server: LanguageServer, rpc: Rpc, documents: Documents) -> None:
        self._server, self._rpc, self._documents = server, rpc, documents
        self._put_off = False
        self._registering: asyncio.Task[Json] | None = None

    def offer_at_start(self, capabilities: types.ClientCapabilities, *, is_extension: bool) -> None:
        support = capabilities.text_document and capabilities.text_document.formatting
        self._put_off = bool(is_extension and support and support.dynamic_registration)
        if not self._put_off:
            self._serve()

    def offer_if_put_off(self) -> None:
        if self._put_off and not self._registering:
            self._serve()
            asking = self._rpc.ask(types.CLIENT_REGISTER_CAPABILITY, {"registrations": [_FOR_OWN_LANGUAGE]})
            self._registering = asyncio.create_task(asking)

    def _serve(self) -> None:
        @self._server.feature(types.TEXT_DOCUMENT_FORMATTING)
        def format_file(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
            return _edits(self._text(params.text_document.uri), params.options)

    def _text(self, uri: str) -> str:
        """Empty for a file that is not Saarthi's, or is too large."""
        if (file := self._documents.file(uri)) is None:
            return ""
        # pygls has the text as it was sent. If that starts with a byte order mark, the editor's columns count it.
        opened = self._server.workspace.text_documents.get(unquote(uri))
        text = opened.source if opened else file.document.text
        return text if len(text) <= CONFIG_BYTES else ""


def _edits(text: str, options: types.FormattingOptions) -> list[types.TextEdit]:
    step = " " * min(options.tab_size, _WIDEST_INDENT) if options.insert_spaces else "\t"
    lines = LineIndex(text)

    def position(offset: int) -> types.Position:
        return types.Position(*lines.position(offset))

    return [
        types.TextEdit(types.Range(position(edit.start), position(edit.end)), edit.text)
        for edit in format_document(text, step, final_newline=bool(options.insert_final_newline))
    ]
