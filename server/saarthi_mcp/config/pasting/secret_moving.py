"""Replaces the secrets in a new entry with references to the vault."""

import re
from collections.abc import Callable, Iterator, Mapping

from saarthi_mcp.config.checks.secrets import secret_name
from saarthi_mcp.config.pasting.strings import rewrite_values
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.values.samples import samples_in
from saarthi_mcp.config.values.secret_spotting import named_secrets
from saarthi_mcp.config.values.variables import references
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.masking import EVERYDAY_WORD, MASK
from saarthi_mcp.wire import Json

# Gives the name under which the vault has, or would have, a secret. One without a value is set later.
Keeper = Callable[[Secret], str]

# A shorter one may well stand elsewhere by chance.
_DISTINCTIVE = 8


def reference_to(name: str) -> str:
    return f"${{secret:{name}}}"


def with_references(server: str, config: Json, keep: Keeper, variables: Mapping[str, str] | None = None) -> Json:
    """Moves all that Saarthi would mask, in the entry or among those variables, but no sample."""
    found: dict[JsonPath, dict[str, str]] = {}

    def note(path: JsonPath, label: str, text: str) -> str:
        found[path] = {value: secret_name(server, path, name) for name, value in reversed([*_secrets(label, text)])}
        return text

    rewrite_values({"env": dict(variables or {})}, note)
    rewrite_values(config, note)
    anywhere = {
        value: name
        for secrets in reversed(found.values())
        for value, name in secrets.items()
        if len(value) >= _DISTINCTIVE and not EVERYDAY_WORD.fullmatch(value)
    }

    def replace(path: JsonPath, _label: str, text: str) -> str:
        names = anywhere | found[path]
        # In postgres://postgres:postgres@host only one of the three is the password.
        patterns = (
            rf"(?<=:){re.escape(each)}(?=@)" if f":{each}@" in text else rf"(?<![$\w]){re.escape(each)}(?!\w)"
            for each in sorted(names, key=len, reverse=True)
        )

        def refer(match: re.Match[str]) -> str:
            # The vault's values are never read for variables, so they need no escapes.
            return reference_to(keep(Secret(names[match[0]], match[0].replace("$${", "${"))))

        return re.sub("|".join(patterns), refer, text) if names else text

    return rewrite_values(config, replace)


def samples_of(config: Json) -> list[str]:
    found: list[str] = []

    def note(_path: JsonPath, label: str, text: str) -> str:
        found.extend(text[each.start : each.end] for each in samples_in(label, text))
        return text

    rewrite_values(config, note)
    return found


def comment_without_secrets(comment: str) -> str:
    """A line that was commented out may still have its key. Prose such as "token: optional" has no digit."""
    for _, value in _secrets("", comment):
        if len(value) >= _DISTINCTIVE and re.search(r"\d", value) and "*/" not in value:
            comment = comment.replace(value, MASK)
    return comment


def _secrets(label: str, text: str) -> Iterator[tuple[str, str]]:
    samples = [text[each.start : each.end] for each in samples_in(label, text)]
    for name, value in named_secrets(label, text):
        # In the vault, ~ would no longer be the home folder. An escaped variable is for the server to fill in.
        is_pointer = value.startswith(("~/", "~\\")) or any(references(value.replace("$${", "${")))
        # An address that looks like a sample may still have a real key in it.
        is_sample = any(each in value or (value in each and not re.search(r"\d", value)) for each in samples)
        if not is_pointer and not is_sample:
            yield name, value
