"""The servers in pasted JSON, with their comments."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from saarthi_mcp.config.agents import dialects
from saarthi_mcp.config.agents.loose import Unconvertible, as_dict, as_list, dig
from saarthi_mcp.config.agents.rules.outer import Surroundings
from saarthi_mcp.config.agents.variable_syntax import Syntax, editor
from saarthi_mcp.config.documents.converting import convert_entry
from saarthi_mcp.config.documents.sandboxes import convert_sandbox
from saarthi_mcp.config.documents.snippets import Snippet, read_snippet
from saarthi_mcp.config.documents.writing import keeping_numbers
from saarthi_mcp.config.entry import LAUNCH_FIELDS, rewrite_strings
from saarthi_mcp.config.pasting.draft import Draft, DraftServer
from saarthi_mcp.config.values.commands import split_words
from saarthi_mcp.config.values.variables import PLACEHOLDER
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.comments import Comments, comments_by_path
from saarthi_mcp.jsonc.tree import Node
from saarthi_mcp.wire import Json

_SHELL_VARIABLE = re.compile(r"((?:Bearer )?)\$([A-Z][A-Z_]+)")
PROGRAM_WITH_ARGUMENTS = re.compile(r"[a-z][\w-]* +\S")


def read_json(text: str) -> Draft:
    snippet = read_snippet(text)
    holder, around = snippet.holder or (), snippet.root.value
    inputs = [*as_list(around.get("inputs")), *as_list(dig(around, "mcp", "inputs"))]
    draft = Draft([], {str(each["id"]): each for each in map(as_dict, inputs) if "id" in each})
    for node in snippet.servers:
        if not isinstance(node.value, dict):
            raise SaarthiError("invalidConfig", f'"{node.name}" must be an object with a "command" or a "url".')
        config = _config(node, snippet.text, draft.notes, around.get("sandbox"))
        config.pop("inputs", None)
        draft.servers.append(DraftServer(node.name or str(config.pop("name", "")), config))
    _hand_out_comments(snippet, draft.servers)
    if others := [key for key in around if holder and key not in (holder[0], "inputs", "sandbox", "$schema")]:
        draft.notes.append(f"Only the servers are added. Left out: {', '.join(others)}.")
    return draft


def _config(node: Node, text: str, notes: list[str], sandbox: object) -> Json:
    """As it was written, unless Saarthi could not read it so."""
    if dialect := _foreign_dialect(node.value):
        # The rules in that product's own files on this machine have nothing to do with a paste.
        dialect = replace(dialect, rules=dialects.ANY_PRODUCT.rules, hides_switches=False)
        dialect = replace(dialect, variables=partial(_keeping_inputs, dialect.variables))
        converted = convert_entry(node, text, dialect, Surroundings(Path(), {"sandbox": sandbox}, None))
        if converted.config is None:
            raise SaarthiError("invalidConfig", converted.notes[0])
        notes += converted.notes
        return converted.config
    config = keeping_numbers(node, text)
    if PROGRAM_WITH_ARGUMENTS.match(str(config.get("command"))) and not config.get("args"):
        program, *arguments = split_words(config["command"])
        config |= {"command": program, "args": arguments}
    env = as_dict(config.get("env"))
    try:
        notes += convert_sandbox(config, sandbox)
        for key in config.keys() & LAUNCH_FIELDS:
            config[key] = rewrite_strings(config[key], lambda text, key=key: _own_variables(text, key, env))
    except Unconvertible as reason:
        raise SaarthiError("invalidConfig", str(reason)) from reason
    return config


def _foreign_dialect(entry: Json) -> dialects.Dialect | None:
    if isinstance(entry.get("command"), list) or "environment" in entry:
        return dialects.OPENCODE
    if entry.keys() & {"httpUrl", "includeTools", "excludeTools"}:
        return dialects.GEMINI
    if isinstance(entry.get("tools"), list):
        return dialects.COPILOT
    in_milliseconds = isinstance(timeout := entry.get("timeout"), int) and timeout > 3600
    return dialects.ANY_PRODUCT if in_milliseconds or isinstance(entry.get("command"), dict) else None


def _keeping_inputs(syntax: Syntax, text: str, field: str, env: Json) -> str:
    parts = re.split(r"(\$\{input:[^{}]+\})", text)
    return "".join(part if index % 2 else syntax(part, field, env) for index, part in enumerate(parts))


def _own_variables(text: str, field: str, env: Json) -> str:
    """Inputs stay, to be asked for."""
    if field in ("env", "headers") and (variable := _SHELL_VARIABLE.fullmatch(text)):
        return f"{variable[1]}${{env:{variable[2]}}}"
    if "${" not in text:
        return text

    def convert(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith("${input:") else editor(found[0], field, env)

    return "$${".join(PLACEHOLDER.sub(convert, each) for each in text.split("$${"))


def _hand_out_comments(snippet: Snippet, servers: list[DraftServer]) -> None:
    """Those around the wrapper go above the first server."""
    found = comments_by_path(snippet.root, snippet.text)
    if (holder := snippet.holder) is None:
        servers[0].comments = found
        return
    depth, by_name = len(holder), {each.name: each for each in servers}
    for path, comments in found.items():
        if len(path) > depth and path[:depth] == holder and (server := by_name.get(str(path[depth]))):
            server.comments[path[depth + 1 :]] = comments
    outer = [each for size in range(depth + 1) for each in found.get(holder[:size], Comments()).all]
    servers[0].comments.setdefault((), Comments()).above[:0] = outer
