"""What the fields of an entry mean in each agent's config."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from saarthi_mcp.config.agents import reshaping, variable_syntax
from saarthi_mcp.config.agents.rules import claude_code, gemini, opencode, others
from saarthi_mcp.config.agents.rules.outer import RuleReader
from saarthi_mcp.config.agents.variable_syntax import Syntax
from saarthi_mcp.wire import Json


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Its parts apply in this order."""

    # Saarthi's names for its fields, besides the spellings that work in any file.
    names: Mapping[str, str] = field(default_factory=dict)
    variables: Syntax = variable_syntax.editor
    reshape: Callable[[Json], Iterable[str]] = reshaping.unchanged
    # None if that is not known. A number too large for seconds is then taken for milliseconds.
    time_unit: Literal["s", "ms"] | None = None
    rules: RuleReader = others.none
    # It keeps the switches of its interface in a database, which is not read.
    hides_switches: bool = False


ANY_PRODUCT = WINDSURF = Dialect()
CLAUDE_CODE = Dialect(
    variables=variable_syntax.claude_code, reshape=reshaping.claude_code, time_unit="ms", rules=claude_code.read
)
CODEX = Dialect(
    names={"http_headers": "headers", "tool_timeout_sec": "timeout", "startup_timeout_sec": "connectTimeout"},
    variables=variable_syntax.literal,
    reshape=reshaping.codex,
    time_unit="s",
    rules=others.codex,
)
GEMINI = Dialect(variables=variable_syntax.gemini, reshape=reshaping.gemini, time_unit="ms", rules=gemini.read)
OPENCODE = Dialect(
    names={"environment": "env"},
    variables=variable_syntax.opencode,
    reshape=reshaping.opencode,
    time_unit="ms",
    rules=opencode.read,
)
CURSOR = Dialect(rules=others.cursor, hides_switches=True)
VSCODE = Dialect(hides_switches=True)
CLAUDE_DESKTOP = Dialect(variables=variable_syntax.literal, hides_switches=True)
ZED = Dialect(variables=variable_syntax.literal, rules=others.zed)
CLINE = Dialect(reshape=reshaping.cline)
COPILOT = Dialect(variables=variable_syntax.shell, time_unit="ms", rules=others.copilot)
GOOSE = Dialect(
    names={"cmd": "command", "uri": "url", "envs": "env"},
    variables=variable_syntax.goose,
    reshape=reshaping.goose,
    time_unit="s",
    rules=others.goose,
)
KIRO = Dialect(reshape=reshaping.kiro, time_unit="ms")
