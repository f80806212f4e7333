"""Whether one version of an entry limits arguments as tightly as another."""

from typing import Any

from saarthi_mcp.config.entry import strings_in
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.values.variables import BUILT_IN, references
from saarthi_mcp.wire import digest

_CHOICES = ("enum", "inside")
# One of these added beside the others can only refuse more.
_NARROWING = (*_CHOICES, "const", "pattern", "minimum", "maximum", "minLength", "maxLength", "maxItems", "not")


def lost_requirements(old: ServerConfig, new: ServerConfig) -> list[tuple[str, str]]:
    """Each tool and argument whose rule `new` lacks, or may have loosened."""
    return [
        (tool, argument)
        for tool, rule in old.tools.items()
        for argument, schema in rule.require.items()
        if not (tool in new.tools and _is_as_strict(new.tools[tool].require.get(argument), schema))
    ]


def variables_read(config: ServerConfig) -> set[tuple[str | None, str]]:
    """Those of the user's own that the rules name. A denial tells the agent their values."""
    texts = (text for rule in config.tools.values() for _, text in strings_in((), rule.require))
    named = (each for text in texts for each in references(text))
    return {(each.source, each.name) for each in named if each.source or each.name not in BUILT_IN}


def _is_as_strict(new: Any, old: Any) -> bool:
    if not (isinstance(new, dict) and isinstance(old, dict)):
        return False
    added = new.keys() - old.keys()
    return added <= set(_NARROWING) and all(key in new and _keeps(key, new[key], old[key]) for key in old)


def _keeps(keyword: str, new: Any, old: Any) -> bool:
    # By digest, since Python takes true for 1.
    if keyword in _CHOICES and isinstance(new, list) and isinstance(old, list):
        return set(map(digest, new)) <= set(map(digest, old))
    return digest(new) == digest(old)
