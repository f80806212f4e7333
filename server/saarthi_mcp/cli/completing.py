"""Shell completion. Names come from the config and the cached lists, so a Tab starts no server."""

import argparse
import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import argcomplete
from argcomplete.completers import DirectoriesCompleter, FilesCompleter, SuppressCompleter
from argcomplete.shell_integration import shellcode

if TYPE_CHECKING:
    from saarthi_mcp.host.host import Host

_PATHS = ("files", "file", "output", "junit")
_FOLDERS = ("project", "dir", "task_dir")
_Names = Callable[["Host", argparse.Namespace], Iterable[str]]


def print_script(shell: str) -> None:
    print(shellcode(["saarthi-mcp"], shell=shell))


def complete(parser: argparse.ArgumentParser) -> None:
    """Answers the shell, and ends the process."""
    _attach_completers(parser, "")
    argcomplete.autocomplete(parser, always_complete_options=False, default_completer=SuppressCompleter())


def _attach_completers(parser: argparse.ArgumentParser, command: str) -> None:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                _attach_completers(inner, command or name)
        elif completer := _completer(command, action.dest):
            action.completer = completer  # pyright: ignore[reportAttributeAccessIssue]


def _completer(command: str, name: str) -> Any:
    if name in _PATHS or name in _FOLDERS:
        return FilesCompleter() if name in _PATHS else DirectoriesCompleter()
    names = _NAMES.get((command, name)) or _NAMES.get(("", name))
    return names and partial(_from_host, names)


def _from_host(names: _Names, parsed_args: argparse.Namespace, **_: object) -> list[str]:
    from saarthi_mcp.cli.run import project_folder
    from saarthi_mcp.host.host import Host
    from saarthi_mcp.host.state.workspace import Workspace

    async def look() -> list[str]:
        workspace = Workspace([project_folder(parsed_args.project)], trust_project=parsed_args.trust)
        async with Host(workspace).running(serve=False) as host:
            # Files and servers choose these words.
            return [each for each in names(host, parsed_args) if each.isprintable()]

    try:
        return asyncio.run(look())
    except Exception:
        return []


def _offered(host: "Host", options: argparse.Namespace) -> Any:
    from saarthi_mcp.host.catalog import offers

    return next(catalog for _, catalog in offers.open_catalogs(host, options.server, None))


def _unused(names: Iterable[str], options: argparse.Namespace) -> list[str]:
    given = {pair.partition("=")[0] for pair in options.pairs or ()}
    return [f"{name}=" for name in names if name not in given]


def _uris(host: "Host", options: argparse.Namespace) -> list[str]:
    catalog = _offered(host, options)
    return [*(each["uri"] for each in catalog.resources), *(each["uriTemplate"] for each in catalog.templates)]


def _tool_arguments(host: "Host", options: argparse.Namespace) -> list[str]:
    return _unused(_offered(host, options).tools[options.tool]["inputSchema"].get("properties", ()), options)


def _prompt_arguments(host: "Host", options: argparse.Namespace) -> list[str]:
    prompt = next(each for each in _offered(host, options).prompts if each["name"] == options.name)
    return _unused((each["name"] for each in prompt.get("arguments", ())), options)


def _check_names(host: "Host", _options: argparse.Namespace) -> list[str]:
    from saarthi_mcp.host.verifying.listing import check_files

    return [check.name for file in check_files(host) for check in file.checks]


def _servers(host: "Host", _options: argparse.Namespace) -> Iterable[str]:
    return host.definitions


# By command, or "" for any, and argument.
_NAMES: dict[tuple[str, str], _Names] = {
    ("", "server"): _servers,
    ("", "profile"): lambda host, _: host.resolution.profiles,
    ("remove", "name"): _servers,
    ("trust", "name"): _servers,
    ("verify", "only_server"): _servers,
    ("verify", "name"): _check_names,
    ("secret", "name"): lambda host, _: host.vault.names(),
    ("call", "tool"): lambda host, options: _offered(host, options).tools,
    ("call", "pairs"): _tool_arguments,
    ("read", "uri"): _uris,
    ("prompt", "name"): lambda host, options: [each["name"] for each in _offered(host, options).prompts],
    ("prompt", "pairs"): _prompt_arguments,
}
