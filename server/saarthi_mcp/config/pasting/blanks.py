"""What a pasted entry leaves for the user to fill in: sample values, and VS Code's inputs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from saarthi_mcp.config.agents.loose import as_dict, as_list
from saarthi_mcp.config.agents.variable_syntax import input_as_secret
from saarthi_mcp.config.checks.secrets import secret_name
from saarthi_mcp.config.pasting.secret_moving import Keeper, reference_to
from saarthi_mcp.config.pasting.strings import rewrite_values
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.values.samples import doubtful_in, samples_in
from saarthi_mcp.config.values.secret_spotting import is_secret_name
from saarthi_mcp.config.values.variables import references
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.wire import Json

_INPUT = re.compile(r"(?<!\$)\$\{input:([^{}]+)\}")


class Blank(NamedTuple):
    label: str
    # What stands in its place.
    sample: str
    # The name for the vault, if it is a secret.
    secret: str | None
    description: str = ""
    default: str = ""
    # It may be a real value, so it stays unless another is given.
    may_stay: bool = False


@dataclass
class Filling:
    """Puts the user's values in. A secret that has none becomes a reference, and any other sample stays."""

    inputs: Mapping[str, Json]
    # By the keys of `blanks`.
    values: Mapping[str, str]
    keep: Keeper
    use_vault: bool
    # The caller gave the exact entry, and no README's text.
    is_exact: bool = False
    blanks: dict[str, Blank] = field(default_factory=dict)
    # The keys of those that still need a value, and of secrets for which another sample was given.
    unfilled: list[str] = field(default_factory=list)
    still_samples: list[str] = field(default_factory=list)

    def fill(self, server: str, config: Json) -> Json:
        def rewrite(path: JsonPath, label: str, text: str) -> str:
            pieces, done = [], 0
            for start, end, blank in sorted(self._blanks_in(server, path, label, text)):
                if start >= done:
                    blank = blank._replace(may_stay=True) if self.is_exact else blank
                    pieces += [text[done:start], self._value(self._key(blank))]
                    done = end
            return "".join(pieces) + text[done:]

        return rewrite_values(config, rewrite)

    def _blanks_in(self, server: str, path: JsonPath, label: str, text: str) -> Iterator[tuple[int, int, Blank]]:
        for found in _INPUT.finditer(text):
            yield *found.span(), self._input(found[1], found[0], label)
        if path[0] == "tools":
            return
        samples = samples_in(label, text)
        for start, end, name, is_secret in samples or ([] if self.is_exact else doubtful_in(label, text)):
            sample = text[start:end]
            is_part = name == label and not is_secret_name(name) and sample != text
            secret = secret_name(server, path, name if is_secret_name(name) or path[0] == "env" else "key")
            shown_as = sample if is_part or len(name) < 2 else name
            yield start, end, Blank(shown_as, sample, secret if is_secret else None, may_stay=not samples)

    def _input(self, name: str, written: str, label: str) -> Blank:
        about = self.inputs.get(name, {})
        is_secret = about.get("password") is True or is_secret_name(name) or is_secret_name(label)
        options = ", ".join(str(as_dict(each).get("value", each)) for each in as_list(about.get("options")))
        description = " ".join(filter(None, [str(about.get("description", "")), options and f"({options})"]))
        default = "" if samples_in(name, given := str(about.get("default", ""))) else given
        return Blank(name, written, input_as_secret(name) if is_secret else None, description, default)

    def _key(self, blank: Blank) -> str:
        """An input is one value wherever it stands. Two samples never are, as they may go to different servers."""
        if blank.sample.startswith("${input:"):
            known = next((key for key, each in self.blanks.items() if each.sample == blank.sample), None)
            if known:
                return known
        keys = (blank.label if number == 1 else f"{blank.label} ({number})" for number in count(1))
        key = next(each for each in keys if each not in self.blanks)
        self.blanks[key] = blank
        return key

    def _value(self, key: str) -> str:
        blank = self.blanks[key]
        value = self.values.get(key, "").strip() or blank.default
        if blank.may_stay and value in ("", blank.sample):
            return blank.sample
        if not blank.secret:
            # Any other text is taken, so that a real value that looks like a sample can be confirmed.
            if not value:
                self.unfilled.append(key)
            elif any(each.is_secret for each in samples_in(blank.label, value)):
                self.still_samples.append(key)
            return value or blank.sample
        if any(each.text == value for each in references(value)):
            return value
        if value == blank.sample or samples_in(blank.label, value):
            self.still_samples.append(key)
            value = ""
        if value and not self.use_vault:
            return value.replace("${", "$${")
        return reference_to(self.keep(Secret(blank.secret, value)))
