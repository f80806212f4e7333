"""The commands and their flags."""

import argparse
import io
import os
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress

from saarthi_mcp import __version__
from saarthi_mcp.messages.spec import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS
from saarthi_mcp.wording import STAND_IN

_SCOPES = ("global", "project")
_PORTS = range(1024, 65536)
_TAKE_A_STAND_IN = ("tools", "call", "resources", "read", "prompts", "prompt", "test", "verify", "login", "logout")


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    parser, words = _parser(), list(words)
    if "_ARGCOMPLETE" in os.environ:
        from saarthi_mcp.cli.completing import complete

        complete(parser)
    command, cut = words[0] if words else "", words.index("--") if "--" in words else len(words)
    if command not in _TAKE_A_STAND_IN:
        return _parsed(parser, words[:cut], words[cut + 1 :]) if command == "add" else _parsed(parser, words, [])
    has_url = any(word.partition("=")[0] == "--url" for word in words[:cut])
    if not has_url and not words[cut + 1 :]:
        return _parsed(parser, words, [])
    with_name = [command, *([] if command == "verify" else [STAND_IN]), *words[1:cut]]
    # "--" may also just end the flags, as in `call -- files read path=x`.
    as_named = None if has_url or command == "verify" else _parsed_if_valid(words, [])
    if as_named and not _parsed_if_valid(with_name, words[cut + 1 :]):
        as_named.has_dashes = True
        return as_named
    options = _parsed(parser, with_name, words[cut + 1 :])
    options.as_named = as_named
    return options


def _parsed_if_valid(words: list[str], command_words: list[str]) -> argparse.Namespace | None:
    with redirect_stderr(io.StringIO()), redirect_stdout(io.StringIO()), suppress(SystemExit):
        return _parsed(_parser(), words, command_words)
    return None


def _parsed(parser: argparse.ArgumentParser, words: list[str], command_words: list[str]) -> argparse.Namespace:
    options, extra = parser.parse_known_args(words)
    options.words = command_words
    options.stands_in = options.command in _TAKE_A_STAND_IN and bool(options.url or command_words)
    hint = " A command or --url takes the place of the server's name." if options.stands_in else ""
    # argparse stops collecting positionals at the first flag.
    collected = next(
        (getattr(options, name) for name in ("pairs", "files", "agents", "query") if name in options), None
    )
    if extra and (collected is None or any(word.startswith("-") for word in extra)):
        hint = ' Put the command after "--".' if options.command == "add" else hint
        parser.error(f"unrecognized arguments: {' '.join(extra)}.{hint}")
    if collected is not None:
        collected += extra
    if options.command == "add":
        _check_add(parser, options)
    if bare := [pair for pair in getattr(options, "pairs", ()) if "=" not in pair]:
        parser.error(f"write each argument as key=value, not {bare[0]!r}.{hint}")
    if (
        options.command in _TAKE_A_STAND_IN
        and not options.stands_in
        and (options.env or options.header or options.timeout)
    ):
        parser.error("--env, --header and --timeout go with --url or -- COMMAND. A named server has them in its entry")
    return options


def _check_add(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if sum(map(bool, (options.url, options.words, options.paste, options.registry_name))) != 1:
        parser.error("add needs one of --from REGISTRY_NAME, --url URL, --paste TEXT, and -- COMMAND ARGS...")
    if options.name is None and not (options.paste or options.registry_name):
        parser.error("add needs a name for the server")
    if options.registry_name and (options.env or options.header):
        parser.error("with --from, give variables and headers as --set KEY=VALUE. --dry-run lists them")
    if not options.registry_name and (options.via or options.set or options.dry_run or options.sandbox is not None):
        parser.error("--via, --set, --sandbox and --dry-run go with --from")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="saarthi-mcp", description="Runs MCP servers for editors and agents.")
    parser.add_argument("--version", action="version", version=f"saarthi-mcp {__version__}")
    parser.set_defaults(json=False, trust=False, port=None, trace=False, protocol=None, as_named=None, has_dashes=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_calling(commands)
    _add_using(commands)
    _add_editing(commands)
    _add_agents(commands)
    _add_access(commands)
    return parser


def _command(
    commands: argparse._SubParsersAction, name: str, summary: str, *, reports: bool = True, connects: bool = False
) -> argparse.ArgumentParser:
    command = commands.add_parser(
        name, help=summary, description=summary[0].upper() + summary[1:] + "." * (summary[-1] != ".")
    )
    command.add_argument("--project", metavar="DIR", help="default: the nearest folder upward with .saarthi/mcp.json")
    if reports:
        command.add_argument("--json", action="store_true", help="print the result as JSON")
    if connects:
        command.add_argument("--trust", action="store_true", help="trust the project's entries for this run only")
    if name in _TAKE_A_STAND_IN:
        _add_stand_in(command, is_remote=name in ("login", "logout"))
    return command


def _add_stand_in(command: argparse.ArgumentParser, *, is_remote: bool) -> None:
    ways = "--url URL" if is_remote else "--url URL, or end with -- COMMAND ARGS..."
    group = command.add_argument_group("a server that is not in the config", f"In place of its name, give {ways}")
    group.add_argument("--url", help="its address")
    group.add_argument("--header", action="append", default=[], metavar='"Name: value"', help="with --url")
    if is_remote:
        command.set_defaults(env=[], timeout=None)
        return
    group.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="with a command")
    group.add_argument("--timeout", type=float, metavar="SECONDS", help="how long it may stay silent; default: 60")
    command.add_argument("--trace", action="store_true", help="print the messages and the server's stderr on stderr")
    versions = (*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS)
    command.add_argument(
        "--protocol", choices=versions, metavar="VERSION", help=f"speak only one of {', '.join(versions)}"
    )


def _port(text: str) -> int:
    if not (text.isdecimal() and (int(text) == 0 or int(text) in _PORTS)):
        raise argparse.ArgumentTypeError(f"give a number from {_PORTS[0]} to {_PORTS[-1]}, or 0 for any free port")
    return int(text)


def _add_calling(commands: argparse._SubParsersAction) -> None:
    _command(commands, "list", "show the configured servers, starting nothing", connects=True)
    _command(commands, "tools", "connect and list tools", connects=True).add_argument("server", nargs="?")
    find = _command(commands, "find-tools", "find your servers' tools by what they do", connects=True)
    find.add_argument("query", nargs="+")
    find.add_argument("--limit", type=int, default=10, help="the most tools to show; default: 10")
    find.add_argument("--profile", help="search only this profile's tools")
    meaning = _command(commands, "meaning", "turn search by meaning on or off, or try whether it works")
    meaning.add_argument("switch", nargs="?", choices=("on", "off"))
    meaning.add_argument("--model", help='a Hugging Face id or a folder; "" for the default')
    call = _command(commands, "call", "call a tool, starting only its server", connects=True)
    call.add_argument("server")
    call.add_argument("tool")
    call.add_argument("pairs", nargs="*", metavar="key=value", help="converted by the tool's schema")
    call.add_argument("--args", metavar="JSON", help="the arguments as one JSON object")
    _command(commands, "resources", "connect and list resources", connects=True).add_argument("server", nargs="?")
    read = _command(commands, "read", "read a resource", connects=True)
    read.add_argument("server")
    read.add_argument("uri")
    read.add_argument("pairs", nargs="*", metavar="key=value", help="the variables of a template")
    read.add_argument("--follow", action="store_true", help="print it again at each change, until Ctrl+C")
    _command(commands, "prompts", "connect and list prompts", connects=True).add_argument("server", nargs="?")
    prompt = _command(commands, "prompt", "fill in a prompt", connects=True)
    prompt.add_argument("server")
    prompt.add_argument("name")
    prompt.add_argument("pairs", nargs="*", metavar="key=value")
    for command in (call, prompt):
        command.add_argument("--no-check", dest="check", action="store_false", help="send even wrong arguments")
    for command in (call, read, prompt):
        command.add_argument("--output", "-o", metavar="PATH", help="save images and blobs to this file or folder")
    _command(commands, "test", "connect step by step, and name the step that fails", connects=True).add_argument(
        "server"
    )
    verify = _command(commands, "verify", "run the saved checks; exit 1 unless all pass", connects=True)
    verify.add_argument("files", nargs="*", metavar="FILE", help="default: the project's checks and the global ones")
    verify.add_argument("--scope", choices=_SCOPES, help="only the project's checks, or only the global ones")
    verify.add_argument("--server", dest="only_server", metavar="SERVER", help="only the checks of this server")
    verify.add_argument("--name", action="append", default=[], help="only the check of this name")
    verify.add_argument("--junit", metavar="FILE", help="also write the results as JUnit XML")


def _add_using(commands: argparse._SubParsersAction) -> None:
    check = _command(commands, "check", "print the config's problems; exit 1 on an error", connects=True)
    check.add_argument("files", nargs="*", metavar="FILE", help="default: the global and the project's file")
    check.add_argument("--connect", action="store_true", help="also start the servers and report what goes wrong")
    check.add_argument("--ci", action="store_true", help="only what is wrong on any machine; exit 1 on a warning too")
    check.add_argument("--format", choices=("text", "github", "sarif"), default="text", help="github: annotations")
    lock = _command(commands, "lock", "write the project's tool definitions to .saarthi/mcp.lock.json", connects=True)
    lock.add_argument("server", nargs="?", help="default: all of the project's")
    instead = lock.add_mutually_exclusive_group()
    instead.add_argument("--check", action="store_true", help="only print what differs, and exit 1 if anything does")
    instead.add_argument("--pin", action="store_true", help="first give unpinned packages their latest version")
    _command(commands, "ps", "show every Saarthi process and server, with its users and memory")
    stop = _command(commands, "stop", "end shared servers, in every project")
    stop.add_argument("server", nargs="?", help="default: all")
    history = _command(commands, "history", "show past tool calls, resource reads and prompts")
    history.add_argument("--server")
    history.add_argument("--agent", help='an agent\'s id or name, or "user" for your own calls')
    history.add_argument("--outcome", help='such as ok, denied or timeout; "failed" for all but ok')
    history.add_argument("--limit", type=int)
    history.add_argument("--clear", action="store_true", help="forget them all")
    gateway = _command(commands, "gateway", "serve all servers as one MCP server", reports=False, connects=True)
    instead = gateway.add_mutually_exclusive_group()
    instead.add_argument("--port", type=_port, metavar="N", help="serve http://127.0.0.1:N/mcp, and not stdio")
    instead.add_argument("--print-token", action="store_true", help="only print the bearer token for --port")
    instead.add_argument("--rotate-token", action="store_true", help="only replace that token, and print the new one")
    gateway.add_argument("--profile", help="offer only this profile's servers")
    gateway.add_argument("--search", action="store_true", help="offer a search tool in place of the full list")
    gateway.add_argument("--task-dir", metavar="DIR", help="the folder that ${taskDir} names; default: the project")
    gateway.add_argument("--agent", metavar="ID", help="the agent that starts it, as the history will name it")
    gateway.add_argument(
        "--leave-ask-to-client", action="store_true", help="leave an ordinary ask to the client's own prompt"
    )
    gateway.add_argument(
        "--ask-timeout", type=float, metavar="SECONDS", help="how long a call waits for an answer from the inbox"
    )
    serve = _command(commands, "serve", "run the language server on stdio", reports=False)
    serve.add_argument("--stdio", action="store_true", help="accepted, as editors pass it")
    summary = "print the script that gives a shell completion"
    commands.add_parser("completion", help=summary).add_argument("shell", choices=("bash", "zsh", "fish", "powershell"))


def _add_editing(commands: argparse._SubParsersAction) -> None:
    add = _command(
        commands, "add", "add a server: --from REGISTRY_NAME, --url URL, --paste TEXT, or -- COMMAND ARGS..."
    )
    add.add_argument("name", nargs="?", help="with --paste, the default is the name in the text")
    add.add_argument("--paste", metavar="TEXT", help="a README's JSON, a command line or a URL; - reads stdin")
    add.add_argument("--scope", choices=_SCOPES, default="global")
    add.add_argument("--url")
    add.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    add.add_argument("--header", action="append", default=[], metavar='"Name: value"')
    add.add_argument("--permission", choices=("ask", "allow", "deny"))
    _add_registry(commands, add.add_argument_group("a server from a registry"))
    remove = _command(commands, "remove", "remove a server from its file")
    remove.add_argument("name")
    remove.add_argument("--scope", choices=_SCOPES, help="default: the file whose entry is in use")
    importing = _command(commands, "import", "copy servers from other products' config files")
    importing.add_argument("file", nargs="?", metavar="FILE", help="default: every file that can be found")
    importing.add_argument("--scope", choices=_SCOPES, help="default: project for a project's files, else global")
    importing.add_argument("--dry-run", action="store_true", help="only show what would be written")
    importing.add_argument("--yes", "-y", action="store_true", help="do not ask")
    new = _command(commands, "new", "write a new server, add it and connect")
    new.add_argument("name")
    new.add_argument("--language", choices=("python", "typescript"), default="python")
    new.add_argument("--scope", choices=_SCOPES, default="global")
    new.add_argument("--dir", help="default: servers/NAME beside the config file")
    new.add_argument("--secret", action="append", default=[], metavar="NAME", help="a secret that it needs")


def _add_registry(commands: argparse._SubParsersAction, add: argparse._ArgumentGroup) -> None:
    add.add_argument("--from", dest="registry_name", metavar="REGISTRY_NAME", help="its name, as `search` shows it")
    add.add_argument("--via", metavar="WAY", help="npm, pypi, container or remote; default: the first that can run")
    add.add_argument("--sandbox", action=argparse.BooleanOptionalAction, help="run it in a sandbox")
    search = _command(commands, "search", "find servers in the registry")
    search.add_argument("query", nargs="*", metavar="WORDS", help="default: those that changed last")
    search.add_argument("--limit", type=int, default=10, help="the most servers to show; default: 10")
    instead = search.add_mutually_exclusive_group()
    instead.add_argument("--refresh", action="store_true", help="update the local copy, however recent it is")
    instead.add_argument("--offline", action="store_true", help="use the local copy as it is")
    update = _command(
        commands, "update", "move a registry's server to its newer version, and show how its tools change"
    )
    update.add_argument("server", nargs="?", help="default: only list the newer versions")
    update.add_argument("--no-compare", dest="compare", action="store_false", help="do not try the new version first")
    for command in (add, update):
        command.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help="a value; a bare KEY reads that variable"
        )
        command.add_argument("--dry-run", action="store_true", help="only show the entry and the values that it takes")
        command.add_argument("--yes", "-y", action="store_true", help="do not ask")


def _add_agents(commands: argparse._SubParsersAction) -> None:
    _command(commands, "agents", "show each agent as absent, found or connected; exit 1 if one has a problem")
    connect = _command(commands, "connect", "add the gateway to agents' configs")
    connect.add_argument("agents", nargs="*", metavar="AGENT", help="an id from `agents`; default: all that are found")
    connect.add_argument("--scope", choices=_SCOPES, default="global", help="the user's file, or the project's")
    connect.add_argument("--search", action=argparse.BooleanOptionalAction, help="offer a search tool, not the list")
    connect.add_argument("--profile", help='offer only this profile\'s servers; "" for all')
    connect.add_argument("--move", action="store_true", help="import the agent's own servers, and switch them off")
    connect.add_argument("--ask-in", choices=("saarthi", "agent"), help="whose prompt asks; default: saarthi")
    disconnect = _command(commands, "disconnect", "undo connect")
    disconnect.add_argument("agents", nargs="*", metavar="AGENT", help="default: all that are connected")
    disconnect.add_argument("--scope", choices=_SCOPES, help="default: both")
    for command in (connect, disconnect):
        command.add_argument("--dry-run", action="store_true", help="only show the change")
        command.add_argument("--yes", "-y", action="store_true", help="do not ask")


def _add_access(commands: argparse._SubParsersAction) -> None:
    trust = _command(commands, "trust", "review and trust a project's server, or all that wait")
    trust.add_argument("name", nargs="?")
    trust.add_argument("--folder", action="store_true", help="trust the whole folder, later changes included")
    trust.add_argument(
        "--sandbox", action=argparse.BooleanOptionalAction, help="run local servers only in a sandbox, or end that"
    )
    trust.add_argument("--yes", "-y", action="store_true", help="do not ask")
    instead = trust.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="show what is trusted")
    instead.add_argument("--revoke", action="store_true", help="revoke trust in NAME, or in the folder")
    approve = _command(commands, "approve", "answer agents' questions at this terminal, as they come")
    approve.add_argument("--list", action="store_true", help="only show the questions that wait")
    _command(commands, "approvals", "show remembered answers").add_argument("--revoke", metavar="ID")
    secret = commands.add_parser("secret", help="manage the vault").add_subparsers(dest="action", required=True)
    _command(secret, "set", "store a secret, read from a prompt or stdin").add_argument("name")
    _command(secret, "list", "show the secrets' names")
    _command(secret, "remove", "remove a secret").add_argument("name")
    login = _command(commands, "login", "sign in to a remote server", connects=True)
    login.add_argument("server", help="a server's name or, with --check, a URL")
    login.add_argument("--check", action="store_true", help="only show how it signs in, and with which scopes")
    login.add_argument("--scope", action="append", default=[], help="also request this scope")
    login.add_argument("--drop-scope", action="append", default=[], metavar="SCOPE", help="do not request this scope")
    logout = _command(commands, "logout", "sign out of a remote server", connects=True)
    logout.add_argument("server", help="a server's name or, if its entry is gone, its URL")
    logout.add_argument("--connection", metavar="NAME", help="with a URL, the sign-in's name")
