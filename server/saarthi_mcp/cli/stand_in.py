"""A command or a URL in place of a server's name."""

import re
import shlex
from argparse import Namespace
from pathlib import Path

from saarthi_mcp.cli.invocation import UsageError
from saarthi_mcp.config.entry import rewrite_strings
from saarthi_mcp.config.values.secret_spotting import masker_for
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json
from saarthi_mcp.wording import STAND_IN


def stand_in_entry(options: Namespace) -> Json:
    from saarthi_mcp.host.manage.adding import typed_entry

    if options.url and options.env:
        raise UsageError("--env is for a command. For a URL, use --header.")
    if options.header and not options.url:
        raise UsageError("--header is for --url. For a command, use --env.")
    try:
        entry = typed_entry(options.words, options.url, options.env, options.header)
    except SaarthiError as error:
        raise UsageError(error.message) from error
    entry |= dict.fromkeys(("timeout", "connectTimeout"), options.timeout) if options.timeout else {}
    if "url" in entry:
        # A sign-in of its own, since an entry's sign-in comes with that entry's rules.
        return {**entry, "oauth": {"connection": STAND_IN}}
    # The shell has put in its variables, so what is left is meant for the command.
    typed = {"cwd": str(Path.cwd())} | {key: entry[key] for key in ("command", "args") if key in entry}
    return entry | rewrite_strings(typed, lambda text: text.replace("${", "$${"))


def worded_for_stand_in(message: str, options: Namespace) -> str:
    """Messages speak of a server by its name, and of its entry."""
    words = ["--url", options.url] if options.url else ["--", *options.words]
    typed = masker_for(words).text(shlex.join(words))
    message = re.sub(rf"(saarthi-mcp \w+) {STAND_IN}", lambda found: f"{found[1]} {typed}", message)
    message = re.sub(r'Raise "(?:timeout|connectTimeout)"', "Raise --timeout", message)
    return message.removeprefix(f'"{STAND_IN}": ').replace(f'"{STAND_IN}"', "the server")
