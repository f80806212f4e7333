"""The server that a command line starts, or that it would add to another agent."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from saarthi_mcp.config.pasting.agent_commands import is_agent_command, read_agent_command
from saarthi_mcp.config.pasting.draft import Draft, DraftServer, read_assignments, without_empty
from saarthi_mcp.config.pasting.shell import ASSIGNMENT, Script, read_script, split_off_variables
from saarthi_mcp.config.values.commands import program_name, split_words
from saarthi_mcp.config.values.variables import NAME
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.comments import Comments

_INSTALLER = re.compile(
    r"(?:(?:npm|pnpm|yarn|bun)(?: global)? (?:i|install|add)|(?:pip3?|pipx|uv (?:pip|tool)|brew|cargo|go|gem) install"
    r"|python[\d.]* -m pip install|uv add|git clone|docker (?:pull|build)"
    r"|(?:npx|bunx) (?:-y )?@smithery/cli\S* (?:install|mcp add))(?: |$)"
)
_SHELL_SYNTAX = re.compile(rf"""^\s*(?:export +)?{NAME}=|\\[\s"']|^\s*(?:claude|codex|gemini) mcp add""")


def read_typed_line(line: str) -> Draft:
    """For `commandLine`, in which $, # and a backslash are plain text unless the line makes sense only to a shell."""
    words = split_words(line)
    return read_command_line(line) if _SHELL_SYNTAX.search(line) or not words else exact_command(words)


def exact_command(words: Sequence[str]) -> Draft:
    """Only the variables in front are taken off, as no program has such a name."""
    assignments = list(takewhile(ASSIGNMENT.match, words[:-1]))
    command, *arguments = words[len(assignments) :]
    entry = {"command": command, "args": arguments, "env": read_assignments(assignments)}
    return Draft([DraftServer("", without_empty(entry))])


def read_command_line(text: str) -> Draft:
    """Commands that only set variables or the folder may come before the server's."""
    script = read_script(text)
    exported: dict[str, str] = {}
    folder, commands = None, []
    for written in script.commands:
        words = [_with_values(each, exported) for each in written]
        rest = words[1:] if words[0] == "export" else words
        if not commands and all(map(ASSIGNMENT.match, rest)):
            exported |= read_assignments(rest)
        elif not commands and not folder and words[0] == "cd" and len(words) == 2:
            folder = words[1]
        else:
            commands.append(words)
    if any(is_agent_command(split_off_variables(each)[1]) for each in commands):
        draft = _added_by(commands, [name for name in exported if not _is_read(name, script)])
    else:
        draft = _started_by(commands, exported)
    draft.variables = exported
    for server in draft.servers:
        if folder and "command" in server.config:
            server.config["cwd"] = folder
    draft.servers[0].comments.setdefault((), Comments()).above += [f"//{each}" for each in script.comments]
    return draft


def _with_values(word: str, variables: Mapping[str, str]) -> str:
    """What the text itself exports is not in Saarthi's environment."""
    return re.sub(rf"\$\{{(?:env:)?({NAME})\}}", lambda found: variables.get(found[1], found[0]), word)


def _is_read(name: str, script: Script) -> bool:
    return any(_with_values(word, {name: ""}) != word for words in script.commands for word in words)


def _added_by(commands: Sequence[Sequence[str]], unused_variables: list[str]) -> Draft:
    """A README's block often has other commands around the line, or the same line for each agent."""
    whole, others = Draft([]), []
    for each in commands:
        assignments, words = split_off_variables(each)
        if not is_agent_command(words):
            others.append(program_name(each[0].partition("=")[0]))
            continue
        draft = read_agent_command(words)
        unused_variables = [*unused_variables, *read_assignments(assignments)]
        whole.inputs |= draft.inputs
        whole.notes += draft.notes
        for server in draft.servers:
            if (earlier := next((it for it in whole.servers if it.name == server.name), None)) is None:
                whole.servers.append(server)
            elif earlier.config != server.config:
                raise SaarthiError("invalidArguments", f'Two lines add "{server.name}" in different ways. Keep one.')
    if unused_variables:
        whole.notes.append(f"Left out, as only the agent itself would get them: {', '.join(unused_variables)}.")
    if others:
        whole.notes.append(f"The other commands are not run: {', '.join(dict.fromkeys(others))}.")
    whole.notes = list(dict.fromkeys(whole.notes))
    return whole


def _started_by(commands: Sequence[Sequence[str]], exported: Mapping[str, str]) -> Draft:
    if not commands:
        raise SaarthiError("invalidArguments", "There is no command here. Add the one that starts the server.")
    if len(commands) > 1:
        message = f"These are {len(commands)} commands. Keep only the one that starts or adds the server."
        raise SaarthiError("invalidArguments", message)
    assignments, words = split_off_variables(commands[0])
    if not words:
        raise SaarthiError("invalidArguments", "There are only variables here. Add the command that follows them.")
    # The test that follows an add would run it, and so would every start.
    if _INSTALLER.match(" ".join([program_name(words[0]), *words[1:]])):
        message = (
            "This installs a server, and does not start it. Paste the README's JSON, or the command that starts it."
        )
        raise SaarthiError("invalidArguments", message)
    is_address = len(words) == 1 and re.match(r"\w+://", words[0])
    start = {"url": words[0]} if is_address else {"command": words[0], "args": list(words[1:])}
    return Draft([DraftServer("", without_empty({**start, "env": {**exported, **read_assignments(assignments)}}))])
