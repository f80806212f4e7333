"""Format Document, in plain LSP."""

from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from saarthi_mcp.jsonc.formatting import format_document
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.limits import CONFIG_BYTES
from saarthi_mcp.lsp.documents import Documents

_WIDEST_INDENT = 32


def register_formatting(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    def format_file(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
        uri, options = params.text_document.uri, params.options
        if (file := documents.file(uri)) is None:
            return []
        # pygls has the text as it was sent. If that starts with a byte order mark, the editor's columns count it.
        opened = server.workspace.text_documents.get(unquote(uri))
        text = opened.source if opened else file.document.text
        if len(text) > CONFIG_BYTES:
            return []
        step = " " * min(options.tab_size, _WIDEST_INDENT) if options.insert_spaces else "\t"
        lines = LineIndex(text)

        def position(offset: int) -> types.Position:
            return types.Position(*lines.position(offset))

        return [
            types.TextEdit(types.Range(position(edit.start), position(edit.end)), edit.text)
            for edit in format_document(text, step, final_newline=bool(options.insert_final_newline))
        ]
