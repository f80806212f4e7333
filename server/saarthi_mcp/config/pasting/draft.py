"""Servers on their way into a config file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.comments import Comments
from saarthi_mcp.jsonc.tree import JsonPath
from saarthi_mcp.wire import Json


@dataclass
class DraftServer:
    # Empty if the text gave none.
    name: str
    config: Json
    comments: dict[JsonPath, Comments] = field(default_factory=dict)


@dataclass
class Draft:
    servers: list[DraftServer]
    # VS Code's descriptions of the values to ask for, by id.
    inputs: dict[str, Json] = field(default_factory=dict)
    # What was left out or changed.
    notes: list[str] = field(default_factory=list)
    # What the text exported. A secret among them may now stand where nothing names it as one.
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def configs(self) -> list[Json]:
        return [each.config for each in self.servers]


def named_values(lines: Sequence[str], separators: str, what: str, form: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        cut = next((index for index, character in enumerate(line) if character in separators), 0)
        if not cut:
            # By number, as the line may be a bare secret.
            raise SaarthiError("invalidArguments", f"{what} {number} needs a name and a value. Write it as {form}.")
        pairs[line[:cut].strip()] = line[cut + 1 :].strip() if ":" in separators else line[cut + 1 :]
    return pairs


def read_headers(lines: Sequence[str]) -> dict[str, str]:
    return named_values(lines, ":=", "Header", "Name: value")


def read_assignments(words: Sequence[str]) -> dict[str, str]:
    """From words that a shell has unquoted already."""
    return named_values(words, "=", "Environment variable", "NAME=value")


def without_empty(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if value}
