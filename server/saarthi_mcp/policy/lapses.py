"""The restrictions that stop applying when one entry replaces another of its name."""

from collections.abc import Iterator

from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.policy.requirements import lost_requirements
from saarthi_mcp.policy.rules import ANY_OTHER_TOOL, EntryRules, strictness
from saarthi_mcp.policy.sandboxes import opens_sandbox

_VERBS = {"deny": "denies", "ask": "always asks about"}


def lapses(replaced: ServerConfig, config: ServerConfig) -> list[str]:
    """The restrictions that are lost, each worded to follow "it", as in: it denies a tool."""
    return [*_lapsed_rules(replaced, config), *_lapsed_limits(replaced, config)]


def _lapsed_rules(replaced: ServerConfig, config: ServerConfig) -> Iterator[str]:
    old, new = EntryRules(replaced), EntryRules(config)
    for tool in (*sorted(old.mentioned | new.mentioned), ANY_OTHER_TOOL):
        before = old.decide(tool)
        if before and before.permission in _VERBS and strictness(new.decide(tool)) < strictness(before):
            yield f"{_VERBS[before.permission]} {_subject(replaced, tool, before.rule)}"


def _subject(replaced: ServerConfig, tool: str, rule: str) -> str:
    if tool != ANY_OTHER_TOOL and tool != "*":
        return quote(tool)
    if rule == "enabledTools":
        return f"every tool but {', '.join(map(quote, replaced.enabled_tools))}"
    return "every tool" if replaced.permission == "deny" else "every tool without a rule of its own"


def _lapsed_limits(replaced: ServerConfig, config: ServerConfig) -> Iterator[str]:
    for tool, rule in replaced.tools.items():
        kept = config.tools[tool].arguments if tool in config.tools else {}
        # Names only, as the values may be secret.
        if lost := [quote(name) for name, value in rule.arguments.items() if name not in kept or kept[name] != value]:
            yield f"gives {quote(tool)} a default for {', '.join(lost)}"
    for tool, argument in lost_requirements(replaced, config):
        yield f"limits {quote(argument)} of {quote(tool)}"
    if config.transport == "stdio" and opens_sandbox(replaced.sandbox, config.sandbox):
        yield "runs in a narrower sandbox" if config.sandbox else "runs in a sandbox"
    if replaced.roots is not None and config.roots != replaced.roots and config.roots != []:
        yield f"limits its roots to {', '.join(map(quote, replaced.roots)) or 'none'}"
