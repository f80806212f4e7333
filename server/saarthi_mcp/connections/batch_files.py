"""Starts a .cmd or .bat launcher, such as npx.cmd, so that cmd.exe takes none of its arguments for a command."""

import os
import re
from collections.abc import Sequence

from saarthi_mcp.connections.failure import Failure

_LINE_VARIABLE = "SAARTHI_LAUNCHER_LINE"
_LONGEST_LINE = 8191
_PLAIN_WORD = re.compile(r"[\w./\\:@+-]+", re.ASCII)
# A quote or the word's end, with the backslashes before it.
_BEFORE_A_QUOTE = re.compile(r'(\\*)("|\Z)')


def is_batch_file(program: str) -> bool:
    return program.lower().endswith((".cmd", ".bat"))


def batch_command(launcher: str, arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The command to run, and the variables to add to its environment.

    The line travels in a variable. Python would quote it in a way that cmd.exe does not read, and cmd.exe does not
    expand a % in the text that it puts in for a variable.
    """
    line = " ".join([f'"{os.path.normpath(launcher)}"', *map(_quoted, arguments)])
    if "\n" in line or "\r" in line:
        raise _cannot_pass("an argument with a line break")
    if len(line) > _LONGEST_LINE:
        raise _cannot_pass(f"a command line of more than {_LONGEST_LINE:,} characters")
    cmd = os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
    # /d skips the user's AutoRun commands, which may print into the protocol. /v:off keeps a ! as it is.
    return [cmd, "/d", "/v:off", "/c", f"%{_LINE_VARIABLE}%"], {_LINE_VARIABLE: line}


def _quoted(word: str) -> str:
    """Doubles each quote and the backslashes before it. A backslash does not hide a quote from cmd.exe."""
    if _PLAIN_WORD.fullmatch(word):
        return word
    return '"' + _BEFORE_A_QUOTE.sub(r"\1\1\2\2", word) + '"'


def _cannot_pass(what: str) -> Failure:
    return Failure("command", f"A .cmd launcher cannot pass on {what}. Name the real program, such as node.")
