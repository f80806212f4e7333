"""The mistakes that `machine` finds by looking, where the text alone shows that they are mistakes everywhere."""

import re
from collections.abc import Iterator

from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.problems import Problem, problem
from saarthi_mcp.config.values.commands import split_words
from saarthi_mcp.config.values.variables import references

_COMMAND_LINE = re.compile(r"[\w.-]+\s+[^\s/\\]|[\w.-]+\s+[./]")


def problems_on_any_machine(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    if config.disabled:
        return
    if config.transport == "stdio" and _COMMAND_LINE.match(config.command or ""):
        fix = entry.running('Split into "command" and "args"', split_words(config.command or "") + config.args)
        yield problem(
            "command-has-args", entry.at("command"), '"command" names only the program. Put the rest in "args".', fix
        )
    for path, text in entry.strings:
        for each in references(text):
            if each.source == "input" and each.default is None:
                meant = f"${{secret:{each.name}}}"
                fix = entry.replacing(f"Change to {meant}", path, text.replace(each.text, meant))
                yield problem(
                    "unset-variable", entry.within(path, each.text), f"Saarthi has no inputs. Write {meant}.", fix
                )
