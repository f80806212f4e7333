"""What is wrong with an entry on this machine: variables, commands and paths."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from saarthi_mcp.config.checks.grants import expanded_grant_problems
from saarthi_mcp.config.checks.sandbox import problems_on_machine
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, capped, problem
from saarthi_mcp.config.values.commands import (
    WINDOWS,
    find_command,
    has_folder,
    managed_copies,
    program_name,
    search_path,
    split_words,
)
from saarthi_mcp.config.values.launch import (
    Launch,
    RemoteLaunch,
    StdioLaunch,
    local_path,
    read_env_file,
    remote_launch,
    stdio_launch,
)
from saarthi_mcp.config.values.urls import redirect_fault, url_fault
from saarthi_mcp.config.values.variables import BUILT_IN, SECRET_NAME, Reference, Variables
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.tree import JsonPath

_INTERPRETER = re.compile(r"node|bun|deno|tsx|ts-node|py|python[\d.]*|uv|ruby|php|java|dotnet|sh|bash")
_SCRIPT = re.compile(r"(?!-|\w+:/|npm:|jsr:|@)[^\x00-\x1f;()]+\.(?:[cm]?[jt]s|py|rb|php|jar|dll|sh)")
_OTHER_FOLDER_FLAGS = {"--directory", "--cwd", "-m", "-c", "-e", "tool", "x"}
_OTHER_NAMES = {"workspaceRoot": "projectDir", "cwd": "taskDir", "home": "userHome", "projectRoot": "projectDir"}


def _how_to_set(reference: Reference) -> str:
    name = reference.name
    in_vault = f"write ${{secret:{name}}} to read it from the vault" if reference.source else "keep it in the vault"
    default = f"give a default: {reference.text[:-1]}:-value}}"
    return f"Set it where the editor or Saarthi starts and restart that, {in_vault}, or {default}."


@dataclass
class Machine:
    """One look at the machine. It remembers look-ups, as many entries share a command."""

    variables: Variables
    ca_file: Path | None = None
    # Why the vault could not be opened.
    vault_fault: str | None = None
    _commands: dict[tuple[str, str, Path], str | None] = field(default_factory=dict)
    # The advice for an unset variable, which depends on who started this process.
    how_to_set: Callable[[Reference], str] = _how_to_set

    def check(self, entry: Entry, config: ServerConfig) -> tuple[Launch | None, list[Problem]]:
        found = (
            self._unset(entry, path, text, reference)
            for path, text in entry.strings
            if "${" in text
            for reference in dict.fromkeys(self.variables.unset(text))
        )
        if unset := capped(found, entry.node.label):
            return None, unset
        if config.transport != "stdio":
            remote = remote_launch(config, self.variables, self.ca_file)
            return remote, [*_remote_problems(entry, config, remote), *_missing_roots(entry, remote)]
        file_env, problems = self._env_file(entry, config)
        launch = stdio_launch(config, self.variables, file_env)
        if os.path.isdir(launch.cwd):
            problems += [*self._command_problems(entry, config, launch), *_missing_script(entry, launch)]
        else:
            message = f'The working directory {launch.cwd} does not exist. Create it, or correct "cwd".'
            problems.append(problem("path-not-found", entry.at("cwd"), message))
        problems += problems_on_machine(entry, config.sandbox, self.variables) if config.sandbox else []
        return launch, [*problems, *_missing_roots(entry, launch)]

    def _unset(self, entry: Entry, path: JsonPath, text: str, reference: Reference) -> Problem:
        def use(meant: str) -> Fix:
            return entry.replacing(f"Change to {meant}", path, text.replace(reference.text, meant))

        def awaited(message: str, *fixes: Fix | None) -> Problem:
            return replace(problem("unset-variable", at, message, *fixes), awaits_secret=True)

        name, at = reference.name, entry.within(path, reference.text)
        set_secret = Fix(f"Set secret {name}", action="setSecret", subject=name)
        if reference.source == "input":
            message = f"Saarthi keeps inputs such as {name} in its vault. Write ${{secret:{name}}} and set it."
            return problem("unset-variable", at, message, use(f"${{secret:{name}}}"))
        known_names = self.variables.unreadable
        if self.vault_fault and reference.source != "env" and (name in known_names or not known_names):
            return awaited(f"{name} cannot be read. {self.vault_fault}")
        if reference.source == "secret":
            similar = nearest(name, self.variables.vault)
            message = f"The secret {name} is not in the vault. Set it with: saarthi-mcp secret set {name}"
            return awaited(message, set_secret, use(f"${{secret:{similar}}}") if similar else None)
        if built_in := _OTHER_NAMES.get(name) or nearest(name, BUILT_IN):
            message = f"{name} is not set. Did you mean ${{{built_in}}}?"
            return problem("unset-variable", at, message, use(f"${{{built_in}}}"))
        if not reference.source and path[0] == "args" and name in entry.fields.get("env", ()):
            message = (
                f'{name} is set only in the server\'s own "env". Write ${reference.text} to let the server fill it in.'
            )
            return problem("unset-variable", at, message, use("$" + reference.text))
        message = f"{name} is not set in Saarthi's environment. {self.how_to_set(reference)}"
        if not reference.source and path[0] == "tools":
            # A default argument is often a template for the tool itself.
            message += f" To send this text as it is, write ${reference.text}."
            return awaited(message, set_secret, use("$" + reference.text))
        if not reference.source:
            return awaited(message, set_secret)
        if name in self.variables.vault:
            message = f"{name} is in the vault, which {reference.text} never reads. Write ${{secret:{name}}}."
        from_vault = use(f"${{secret:{name}}}") if re.fullmatch(SECRET_NAME, name) else None
        optional = text.replace(reference.text, f"${{env:{name}:-}}")
        or_empty = entry.replacing(f"Leave it empty while {name} is not set", path, optional)
        return problem("unset-variable", at, message, from_vault, or_empty)

    def _env_file(self, entry: Entry, config: ServerConfig) -> tuple[dict[str, str], list[Problem]]:
        if not config.env_file:
            return {}, []
        path = local_path(config.env_file, self.variables)
        message = f'{path} does not exist. Create it, or correct "envFile".'
        try:
            if os.path.exists(path):
                return read_env_file(path), []
        except SaarthiError as error:
            message = f"{path}: {error.message}"
        return {}, [problem("path-not-found", entry.at("envFile"), message)]

    def _find(self, command: str, launch: StdioLaunch) -> str | None:
        key = (command, search_path(self.variables.environment, launch.env), launch.cwd)
        if key not in self._commands:
            self._commands[key] = find_command(*key)
        return self._commands[key]

    def _command_problems(self, entry: Entry, config: ServerConfig, launch: StdioLaunch) -> Iterator[Problem]:
        if self._find(launch.command, launch):
            return
        at, written, command = entry.at("command"), config.command or "", launch.command
        words = split_words(written)
        if not WINDOWS and program_name(command) == "cmd" and launch.args[1:] and launch.args[0].lower() == "/c":
            fix = entry.running("Run the command directly", config.args[1:])
            message = '"cmd /c" exists only on Windows. Name the program itself: Saarthi finds it on every system.'
            yield problem("wrong-platform", at, message, fix)
        elif not WINDOWS and re.search(r"^[A-Za-z]:[\\/]|\.(?:exe|cmd|bat)$", command, re.IGNORECASE):
            bare = program_name(command)
            fix = entry.replacing(f'Change to "{bare}"', ("command",), bare) if self._find(bare, launch) else None
            yield problem("wrong-platform", at, "This is a Windows program. Name the one for this system.", fix)
        elif words and words != [written] and self._find(self.variables.expand_path(words[0]), launch):
            fix = entry.running('Split into "command" and "args"', words + config.args)
            yield problem("command-has-args", at, '"command" names only the program. Put the rest in "args".', fix)
        elif has_folder(command):
            path = os.path.normpath(launch.cwd / command)
            cause = "is not an executable file" if os.path.exists(path) else "does not exist"
            yield problem("command-not-found", at, f"{path} {cause}. Correct the path, or name a program on PATH.")
        else:
            yield self._not_on_path(entry, launch)

    def _not_on_path(self, entry: Entry, launch: StdioLaunch) -> Problem:
        command, environment = launch.command, self.variables.environment
        copies = managed_copies(command, environment, self.variables.home)
        twins = [
            twin for twin in (f"{command}3", command.removesuffix("3"), f"./{command}") if self._find(twin, launch)
        ]
        folders = dict.fromkeys(search_path(environment, launch.env).split(os.pathsep))
        hints = "".join(f" {manager} has a copy at {path}." for manager, path in copies.items())
        message = (
            f'"{command}" is not on PATH. Install it, or give its full path.{hints} '
            f"Saarthi looked in: {', '.join(folders)}"
        )
        fixes = (entry.replacing(f"Use {each}", ("command",), each) for each in (*copies.values(), *twins))
        return problem("command-not-found", entry.at("command"), message, *fixes)


def _missing_script(entry: Entry, launch: StdioLaunch) -> Iterator[Problem]:
    if not _INTERPRETER.fullmatch(program_name(launch.command)):
        return
    for index, word in enumerate(launch.args):
        if word in _OTHER_FOLDER_FLAGS or word.startswith("--directory="):
            return
        if _SCRIPT.fullmatch(word):
            if not os.path.exists(path := os.path.normpath(launch.cwd / word)):
                message = f"{path} does not exist. Build it, or correct the path."
                yield problem("path-not-found", entry.at("args", index), message, severity="warning")
            return


def _missing_roots(entry: Entry, launch: Launch) -> Iterator[Problem]:
    """An error, since a server that finds none of its roots may fall back on something wider."""
    for index, folder in enumerate(launch.roots or ()):
        if not os.path.isdir(folder):
            message = f'{folder} is not a folder. Create it, or correct "roots".'
            yield problem("path-not-found", entry.at("roots", index), message)


def _remote_problems(entry: Entry, config: ServerConfig, launch: RemoteLaunch) -> Iterator[Problem]:
    if "${" in (config.url or "") and (fault := url_fault(launch.url)):
        yield problem("invalid-url", entry.at("url"), f"With its variables put in, this URL {fault}.")
    written = config.oauth and config.oauth.redirect_uri
    if "${" in (written or "") and (fault := redirect_fault(launch.oauth.redirect_uri or "")):
        yield problem("invalid-url", entry.at("oauth", "redirectUri"), f"With its variables put in, {fault}")
    yield from expanded_grant_problems(entry, config, launch)
    for name, value in launch.headers.items():
        if not (value.isascii() and value.replace("\t", " ").isprintable()):
            message = "A header can hold only one line of ASCII text. Check the value and its variables."
            yield problem("wrong-value", entry.at("headers", name), message)


def absolute_paths(entry: Entry, folder: Path) -> Iterator[Problem]:
    """Paths into the project that would break in anyone else's checkout."""
    prefix = str(folder)
    for path, text in entry.strings if folder.parent != folder else ():
        if prefix in text and (match := re.search(rf"(?:^|(?<==)){re.escape(prefix)}(?=$|[/\\])", text)):
            portable = text[: match.start()] + "${projectDir}" + text[match.end() :]
            message = "This path is inside the project, so it works only in this checkout. Use ${projectDir}."
            yield problem(
                "absolute-path", entry.at(*path), message, entry.replacing("Use ${projectDir}", path, portable)
            )
