"""Rewrites each agent's variables as Saarthi's. Each function takes one string, its field and the entry's `env`."""

import re
import sys
from collections.abc import Callable

from saarthi_mcp.config.agents.loose import Unconvertible
from saarthi_mcp.config.values.variables import BUILT_IN, NAME
from saarthi_mcp.wire import Json

Syntax = Callable[[str, str, Json], str]

_BRACED = re.compile(r"\$\{([^{}]*)\}")
_SHELL = re.compile(rf"\$(?P<bare>{NAME})|\$\{{(?:env:)?(?P<braced>{NAME})(?P<default>:-[^}}]*)?\}}|\$\{{")
_EDITOR_NAMES = {
    "/": "pathSeparator",
    "workspaceRoot": "workspaceFolder",
    "workspaceRootFolderName": "workspaceFolderBasename",
}
_EDITOR_STATE = re.compile(
    r"(?:config|command|file|workspaceFolder\w*|extensionInstallFolder):.*|file|(?:file|relativeFile)[A-Z]\w*"
    r"|relativeFile|lineNumber|columnNumber|selectedText|execPath|cwd"
)


def literal(text: str, field: str = "", env: Json | None = None) -> str:
    """For an agent that has no variables, so that `${NAME}` reaches the server as it did."""
    return text.replace("${", "$${")


def input_as_secret(input_id: str) -> str:
    return re.sub(r"[^\w.-]", "_", input_id, flags=re.ASCII).lstrip(".-") or "input"


def editor(text: str, field: str, env: Json) -> str:
    """VS Code's, which most products follow."""

    def rewrite(match: re.Match[str]) -> str:
        name = _EDITOR_NAMES.get(match[1], match[1])
        if name.startswith("input:"):
            return f"${{secret:{input_as_secret(name[6:])}}}"
        if _EDITOR_STATE.fullmatch(name):
            raise _no_such_variable(match[0])
        # A server such as mcp-remote fills this in itself, from its own environment.
        return literal(match[0]) if field == "args" and name in env and name not in BUILT_IN else f"${{{name}}}"

    return _BRACED.sub(rewrite, text)


def claude_code(text: str, field: str, env: Json) -> str:
    return re.sub(r"\$\{CLAUDE_PROJECT_DIR(?::-[^{}]*)?\}", "${projectDir}", editor(text, field, env))


def shell(text: str, field: str, env: Json) -> str:
    """`$NAME`, `${NAME}` and `${NAME:-default}`."""

    def rewrite(match: re.Match[str]) -> str:
        name = match["bare"] or match["braced"]
        if not name or (field == "args" and name in env):
            return literal(match[0])
        return f"${{env:{name}{match['default'] or ''}}}"

    return _SHELL.sub(rewrite, text)


def gemini(text: str, field: str, env: Json) -> str:
    if sys.platform == "win32" and field in ("env", "headers"):
        text = re.sub(rf"%({NAME})%", r"${\1}", text)
    return shell(text, field, env)


def opencode(text: str, field: str, env: Json) -> str:
    if found := re.search(r"\{file:[^}]+\}", text):
        raise _no_such_variable(found[0])
    # A dollar before {env:NAME} is a slip that opencode passes on. It is read as what was meant.
    return re.sub(r"\$?\{env:([^}]+)\}|\$\{", lambda match: f"${{env:{match[1]}}}" if match[1] else "$${", text)


def goose(text: str, field: str, env: Json) -> str:
    """Only an address and headers have variables, and those come from the entry's own `envs` and `env_keys`."""
    if field not in ("url", "headers"):
        return literal(text)

    def rewrite(match: re.Match[str]) -> str:
        name = match["bare"] or match["braced"]
        return literal(str(env[name])) if name in env else f"${{{name}}}" if name else "$${"

    return _SHELL.sub(rewrite, text)


def _no_such_variable(written: str) -> Unconvertible:
    return Unconvertible(f"Saarthi has nothing like {written}. Add the server by hand, with a value or a secret there.")
