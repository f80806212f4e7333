"""Habits from shells and other tools that do not work where no shell runs."""

import re
from collections.abc import Iterator

from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.problems import Fix, Problem, problem
from saarthi_mcp.config.values.commands import program_name, split_words
from saarthi_mcp.config.values.variables import NAME, PLACEHOLDER, read_reference
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.jsonc.tree import Edit, JsonPath

_SHELLS = {"sh", "bash", "zsh", "dash", "fish", "cmd", "powershell", "pwsh", "ssh", "wsl"}
_OPERATORS = {"&&", "||", "|", ">", ">>", "2>&1", "2>/dev/null"}
_FOREIGN_VARIABLE = re.compile(
    rf"(?:^|(?<=[\s=:]))(?:\$(?:env:)?([A-Z_][A-Z0-9_]+)(?=$|[/\\:])|%([A-Z_]{{3,}})%"
    rf"|\$?\{{\{{ ?(?:env\.)?({NAME}) ?\}}\}}|\{{env:({NAME})\}}|\$\{{env:({NAME})$)"
)
_MISSPELT_REFERENCE = re.compile(rf"\s*(?:(env|secret)s?\s*[.:_ ]\s*)?({NAME})\s*", re.IGNORECASE)


def habit_problems(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    shell_from = next((index for index, word in enumerate(config.args) if word in _SHELLS), len(config.args))
    if program_name(config.command or "") in _SHELLS:
        shell_from = -1
    for path, text in entry.strings:
        index = path[1] if path[0] == "args" else None
        for_a_shell = isinstance(index, int) and index > shell_from
        if not for_a_shell and path[0] != "tools" and (found := _foreign_variable(entry, path, text)):
            yield found
        elif "${" in text:
            yield from _unreadable_references(entry, path, text)
        if isinstance(index, int) and not for_a_shell:
            yield from _shell_syntax(entry, config.args, index)
    yield from _watched_patterns(entry, config)
    if config.transport == "stdio" and program_name(config.command or "") in ("docker", "podman"):
        yield from _container_flags(entry, config.args)


def _watched_patterns(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    for index, path in enumerate(config.watch_paths):
        if "*" in path:
            fix = entry.replacing("Watch the folder", ("watchPaths", index), folder_of_glob(path))
            yield problem(
                "no-wildcards", entry.at("watchPaths", index), "Name a file or a whole folder, not a pattern.", fix
            )


def _container_flags(entry: Entry, args: list[str]) -> Iterator[Problem]:
    if args[:1] != ["run"]:
        return
    short_flags = {index: word for index, word in enumerate(args) if re.fullmatch("-[dit]+", word)}
    first = min(short_flags, default=None)
    if first is None and not any(word.startswith("--interactive") for word in args):
        fix = Fix('Add "-i"', [Edit(entry.at("args", 0).end, entry.at("args", 0).end, ', "-i"')])
        yield problem("docker-flags", entry.at("args", 0), 'Without "-i" the container gets no input, and exits.', fix)
    elif first is not None and args[first] != "-i":
        fix = entry.replacing('Change to "-i"', ("args", first), "-i")
        message = 'An MCP server needs "-i" alone: a terminal or a detached container cuts it off from its client.'
        yield problem("docker-flags", entry.at("args", first), message, fix)


def folder_of_glob(pattern: str) -> str:
    return pattern.partition("*")[0].rpartition("/")[0] or "."


def _foreign_variable(entry: Entry, path: JsonPath, text: str) -> Problem | None:
    match = _FOREIGN_VARIABLE.search(text) if "$" in text or "%" in text or "{" in text else None
    if match is None:
        return None
    meant = f"${{env:{match[match.lastindex or 0]}}}"
    fix = entry.replacing(f"Change to {meant}", path, text[: match.start()] + meant + text[match.end() :])
    return problem("bad-variable", entry.at(*path), f"{match[0]} is passed on as plain text. Write {meant}.", fix)


def _unreadable_references(entry: Entry, path: JsonPath, text: str) -> Iterator[Problem]:
    for match in PLACEHOLDER.finditer(text):
        if match[1] is None or read_reference(match):
            continue
        if parts := _MISSPELT_REFERENCE.fullmatch(match[1]):
            name = f"{parts[1].lower()}:{parts[2]}" if parts[1] else parts[2]
            meant = "${" + name + "}"
            advice = f"Write {meant}."
        else:
            meant = "$" + match[0]
            advice = f"Write ${{env:NAME}} or ${{secret:NAME}}, or {meant} to keep the text."
        fix = entry.replacing(f"Change to {meant}", path, text[: match.start()] + meant + text[match.end() :])
        yield problem("bad-variable", entry.within(path, match[0]), f"{match[0]} is not a variable. {advice}", fix)
        return


def _shell_syntax(entry: Entry, args: list[str], index: int) -> Iterator[Problem]:
    word = args[index]
    if word in _OPERATORS:
        message = f'No shell runs this command, so "{word}" is just an argument. Use "cwd", "env" or a script.'
        yield problem("shell-syntax", entry.at("args", index), message)
    elif flag := re.fullmatch(r"(--?[A-Za-z][\w-]*|run|install|exec) +(\S.*)", word):
        # After a long flag the rest is its one value, spaces and all, unless more flags follow.
        one_value = flag[1].startswith("--") and " -" not in flag[2] and flag[2][0] not in "'\""
        node, words = entry.at("args", index), flag.groups() if one_value else split_words(word)
        fix = Fix("Split the argument", [Edit(node.start, node.end, ", ".join(map(quote, words)))])
        if flag[1].startswith("-") or index == 0:
            yield problem("shell-syntax", node, "The program gets this as one argument. Give each part an item.", fix)
    elif len(word) > 2 and word[0] == word[-1] and word[0] in "'\"" and word.count(word[0]) == 2:
        fix = entry.replacing("Remove the inner quotes", ("args", index), word[1:-1])
        message = "No shell removes these quotes, so the program gets them too."
        yield problem("shell-syntax", entry.at("args", index), message, fix)
