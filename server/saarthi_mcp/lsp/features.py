"""Quick fixes, code lenses, completion and hover, in plain LSP."""

import re
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.problems import Fix, Problem
from saarthi_mcp.config.saved_checks.reading import CheckFile
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection import assist, check_assist
from saarthi_mcp.host.inspection.diagnostics import diagnose, hides
from saarthi_mcp.host.inspection.status import describe_server, text_range
from saarthi_mcp.host.views import Server
from saarthi_mcp.jsonc.tree import Edit
from saarthi_mcp.lsp.documents import Documents
from saarthi_mcp.wire import Json
from saarthi_mcp.wording import counted

_KINDS = {
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "variable": types.CompletionItemKind.Variable,
    "tool": types.CompletionItemKind.Function,
    "snippet": types.CompletionItemKind.Snippet,
}
_STATE_WORDS = {"needsSignIn": "needs sign-in", "needsSecret": "needs a secret", "untrusted": "not trusted"}
_HIDES = {"global": "hides the global entry", "project": "hides another folder's entry"}
_HIDDEN = {"global": "hidden by the project's entry", "project": "hidden by another folder's entry"}


def workspace_edit(uri: str, file: ConfigFile, edits: Iterable[Edit]) -> Json:
    ordered = sorted(edits, key=lambda edit: edit.start)
    return {
        "changes": {uri: [{"range": text_range(file, each.start, each.end), "newText": each.text} for each in ordered]}
    }


def register_features(server: LanguageServer, host: Host, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    def code_actions(params: types.CodeActionParams) -> list[Json]:
        uri, file = params.text_document.uri, documents.file(params.text_document.uri)
        if file is None:
            return []
        start, end = _offset(file, params.range.start), _offset(file, params.range.end)
        return [
            {
                **_action(uri, file, problem, fix),
                "diagnostics": [documents.to_diagnostic(file, problem)],
                "isPreferred": fix is problem.fixes[0],
            }
            for problem in diagnose(host, file)
            if problem.start <= end and start <= problem.end
            for fix in problem.fixes
        ]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lenses(params: types.CodeLensParams) -> list[Json]:
        file = documents.file(params.text_document.uri)
        lenses: list[Json] = []
        for name, entry in file.entries.items() if file else ():
            assert file
            winner, label = host.definitions.get(name), entry.node.label
            if winner and winner.location == file.location:
                commands = list(_lenses(describe_server(host, winner)))
            else:
                is_hidden = winner and hides(host, winner, file)
                commands = [_label(_HIDDEN[file.location.scope] if is_hidden else "not loaded")]
            lenses += [{"range": text_range(file, label.start, label.end), "command": each} for each in commands]
        return lenses

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=['"', "$", "{", ":"]))
    def complete(params: types.CompletionParams) -> Json:
        file, items = documents.file(params.text_document.uri), []
        if file:
            start, end, suggestions = _assistant(file).complete(host, file, _offset(file, params.position))
            quoted, snippets = file.document.text.startswith('"', start), _takes_snippets(server.client_capabilities)
            items = [_item(each, text_range(file, start, end), quoted, snippets) for each in suggestions]
        return {"isIncomplete": False, "items": items}

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> Json | None:
        file = documents.file(params.text_document.uri)
        if not file or not (found := _assistant(file).explain(host, file, _offset(file, params.position))):
            return None
        contents = {"kind": "markdown" if found.markdown else "plaintext", "value": found.text}
        return {"contents": contents, "range": text_range(file, found.start, found.end)}


def _assistant(file: ConfigFile) -> ModuleType:
    return check_assist if isinstance(file, CheckFile) else assist


def _offset(file: ConfigFile, position: types.Position) -> int:
    return file.lines.offset(position.line, position.character)


def _command(title: str, action: str, *arguments: Any) -> Json:
    return {"title": title, "command": f"saarthi.action.{action}", "arguments": list(arguments)}


def _label(title: str) -> Json:
    return {"title": title, "command": ""}


def _action(uri: str, file: ConfigFile, problem: Problem, fix: Fix) -> Json:
    action: Json = {"title": fix.title, "kind": "quickfix"}
    if fix.action == "moveToVault":
        return {**action, "command": _command(fix.title, fix.action, uri, problem.start, fix.subject)}
    if fix.action:
        return {**action, "command": _command(fix.title, fix.action, fix.subject)}
    return {**action, "edit": workspace_edit(uri, file, fix.edits)}


def _lenses(server: Server) -> Iterable[Json]:
    name, state, count = server["name"], server["state"], server["toolCount"]
    is_incomplete = state in ("disabled", "invalid", "needsSecret")
    yield _command(_STATE_WORDS.get(state, state), "showLog", name)
    if "hides" in server:
        yield _label(_HIDES[server["hides"]["scope"]])
    if count or state == "ready":
        yield _command(counted(count, "tool"), "showTools", name)
    if state == "needsSecret":
        yield from (_command(f"Set {secret}", "setSecret", secret) for secret in server["missingSecrets"])
    if server["trust"] != "trusted" and not is_incomplete:
        yield _command("Trust", "trust", name)
    if server.get("signIn", {}).get("needed"):
        yield _command("Sign in", "signIn", name)
    if not is_incomplete and state != "untrusted":
        # Starting a shared server only joins it, where others may be using it.
        joins = state == "idle" and "sharedWith" in server
        yield _command("Start" if state == "idle" else "Restart", "start" if joins else "restart", name)
    yield _command("Enable", "enable", name) if server["disabled"] else _command("Disable", "disable", name)


def _takes_snippets(capabilities: types.ClientCapabilities) -> bool:
    completion = capabilities.text_document and capabilities.text_document.completion
    return bool(completion and completion.completion_item and completion.completion_item.snippet_support)


def _item(suggestion: assist.Suggestion, span: object, quoted: bool, snippets: bool) -> Json:
    plain = re.sub(r"\\([\\$}])|\$\{\d:([^}]*)\}|\$\d", lambda match: match[1] or match[2] or "", suggestion.snippet)
    text_format = types.InsertTextFormat.Snippet if snippets else types.InsertTextFormat.PlainText
    return {
        "label": suggestion.label,
        "kind": _KINDS[suggestion.kind].value,
        "documentation": suggestion.documentation,
        # The replaced span starts at the opening quote, and clients filter by all of it.
        "filterText": f'"{suggestion.label}"' if quoted else suggestion.label,
        "insertTextFormat": text_format.value,
        "textEdit": {"range": span, "newText": suggestion.snippet if snippets else plain},
    }
