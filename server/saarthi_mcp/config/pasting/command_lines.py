"""The server that a command line starts, or that it would add to another agent."""

import re
from collections.abc import Sequence
from itertools import takewhile

from saarthi_mcp.config.pasting.agent_commands import read_agent_command
from saarthi_mcp.config.pasting.draft import Draft, DraftServer, read_assignments, without_empty
from saarthi_mcp.config.pasting.shell import read_script
from saarthi_mcp.config.values.commands import split_words
from saarthi_mcp.config.values.variables import NAME
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.comments import Comments

_ASSIGNMENT = re.compile(f"{NAME}=")
_SHELL_SYNTAX = re.compile(rf"""^\s*(?:export +)?{NAME}=|\\[\s"']|^\s*(?:claude|codex|gemini) mcp add""")


def read_typed_line(line: str) -> Draft:
    """For `commandLine`, in which $, # and a backslash are plain text unless the line makes sense only to a shell."""
    words = split_words(line)
    return read_command_line(line) if _SHELL_SYNTAX.search(line) or not words else exact_command(words)


def exact_command(words: Sequence[str]) -> Draft:
    """Only the variables in front are taken off, as no program has such a name."""
    assignments = list(takewhile(_ASSIGNMENT.match, words[:-1]))
    command, *arguments = words[len(assignments) :]
    entry = {"command": command, "args": arguments, "env": read_assignments(assignments)}
    return Draft([DraftServer("", without_empty(entry))])


def read_command_line(text: str) -> Draft:
    """Commands that only set variables or the folder may come before the server's."""
    script = read_script(text)
    assignments: list[str] = []
    folder, commands = None, []
    for words in script.commands:
        rest = words[1:] if words[0] == "export" else words
        if not commands and all(map(_ASSIGNMENT.match, rest)):
            assignments += rest
        elif not commands and not folder and words[0] == "cd" and len(words) == 2:
            folder = words[1]
        else:
            commands.append(words)
    if not commands:
        raise SaarthiError("invalidArguments", "There is no command here. Add the one that starts the server.")
    if len(commands) > 1:
        message = f"These are {len(commands)} commands. Keep only the one that starts or adds the server."
        raise SaarthiError("invalidArguments", message)
    draft = read_words([*assignments, *commands[0]])
    server = draft.servers[0]
    if folder and "command" in server.config:
        server.config["cwd"] = folder
    server.comments.setdefault((), Comments()).above += [f"//{each}" for each in script.comments]
    return draft


def read_words(words: Sequence[str]) -> Draft:
    assignments, words = _split_off_variables(words)
    if not words:
        raise SaarthiError("invalidArguments", "There are only variables here. Add the command that follows them.")
    env = read_assignments(assignments)
    if draft := read_agent_command(words):
        if env:
            draft.notes.append(f"Left out, as only {words[0]} itself would get them: {', '.join(env)}.")
        return draft
    is_address = len(words) == 1 and re.match(r"\w+://", words[0])
    start = {"url": words[0]} if is_address else {"command": words[0], "args": list(words[1:])}
    return Draft([DraftServer("", without_empty({**start, "env": env}))])


def _split_off_variables(words: Sequence[str]) -> tuple[list[str], Sequence[str]]:
    assignments = list(takewhile(_ASSIGNMENT.match, words))
    rest = words[len(assignments) :]
    if len(rest) > 1 and rest[0] == "env" and _ASSIGNMENT.match(rest[1]):
        more, command = _split_off_variables(rest[1:])
        # Alone, env is the program.
        if command:
            return assignments + more, command
    return assignments, rest
