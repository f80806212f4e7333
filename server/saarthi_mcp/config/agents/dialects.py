"""What the fields of an entry mean in each agent's config."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from saarthi_mcp.config.agents import reshaping, rule_readers, variable_syntax
from saarthi_mcp.config.agents.outer_rules import RuleReader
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
    rules: RuleReader = rule_readers.none
    # It keeps the switches of its interface in a database, which is not read.
    hides_switches: bool = False


ANY_PRODUCT = WINDSURF = Dialect()
CLAUDE_CODE = Dialect(
    variables=variable_syntax.claude_code, reshape=reshaping.claude_code, time_unit="ms", rules=rule_readers.claude_code
)
CODEX = Dialect(
    names={"http_headers": "headers", "tool_timeout_sec": "timeout", "startup_timeout_sec": "connectTimeout"},
    variables=variable_syntax.literal,
    reshape=reshaping.codex,
    time_unit="s",
    rules=rule_readers.codex,
)
GEMINI = Dialect(variables=variable_syntax.gemini, reshape=reshaping.gemini, time_unit="ms", rules=rule_readers.gemini)
OPENCODE = Dialect(
    names={"environment": "env"},
    variables=variable_syntax.opencode,
    reshape=reshaping.opencode,
    time_unit="ms",
    rules=rule_readers.opencode,
)
CURSOR = Dialect(rules=rule_readers.cursor, hides_switches=True)
VSCODE = Dialect(hides_switches=True)
CLAUDE_DESKTOP = Dialect(variables=variable_syntax.literal, hides_switches=True)
ZED = Dialect(variables=variable_syntax.literal, rules=rule_readers.zed)
CLINE = Dialect(reshape=reshaping.cline)
COPILOT = Dialect(variables=variable_syntax.shell, time_unit="ms", rules=rule_readers.copilot)
GOOSE = Dialect(
    names={"cmd": "command", "uri": "url", "envs": "env"},
    variables=variable_syntax.goose,
    reshape=reshaping.goose,
    time_unit="s",
    rules=rule_readers.goose,
)
KIRO = Dialect(reshape=reshaping.kiro, time_unit="ms")
