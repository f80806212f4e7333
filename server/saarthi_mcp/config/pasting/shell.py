"""Reads command lines and variables as a shell would, whether they were written for sh, cmd or PowerShell."""

import io
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from saarthi_mcp.config.values.variables import NAME
from saarthi_mcp.errors import SaarthiError

ASSIGNMENT = re.compile(f"{NAME}=")
# shlex needs quadratic time, and Windows takes no longer line.
_LONGEST = 32_767
_WINDOWS_PATH = re.compile(r"""(?<!\w)[A-Za-z]:\\|(?:^|["'=])\\\\\w|[\w.%~}]\\\w""")
_CONTINUATION = re.compile(r"(?:(?<=\s)\\|[`^])[ \t]*(?:\n|\Z)")
# A backslash before a space is what is left of a continuation whose line break was lost.
_GAP = re.compile(r"(?:[^\S\n]|(?<=\s)\\ )*")
_PROMPT = re.compile(r"\A\s*(?:[$%>❯]|PS(?: [A-Z]:[^>\n]*)?>) +|^\$ +", re.MULTILINE)
_SAMPLE_WITH_SPACES = re.compile(r"<[A-Za-z][\w -]*\w>")
_SEPARATORS = ("&&", ";")
_NEEDS_A_SHELL = re.compile(r"\|\|?|&|<|\d?>.*")
_QUOTING = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|(?:[^'"\\]|\\.)+""", re.DOTALL)
_EXPANSION = re.compile(
    rf"\\[$`\n]|\$\((?P<pwd>pwd)\)|(?P<command>\$\(|`)|\$[Ee]nv:(?P<powershell>{NAME})|\$\{{(?P<braced>PWD|HOME)\}}"
    r"|\$(?P<sh>[A-Z_][A-Z0-9_]+)\b|%(?P<cmd>[A-Z_]{3}[A-Z0-9_]*)%"
)
_BUILT_IN = {"pwd": "${projectDir}", "PWD": "${projectDir}", "HOME": "${userHome}"}
_OTHER_SHELLS_EXPORT = re.compile(rf'^[ \t]*(?:\$env:({NAME}) *= *|set +({NAME})=|set +"({NAME})=(?=.*"))', re.I | re.M)


@dataclass
class Script:
    commands: list[list[str]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def read_script(text: str) -> Script:
    """Each command's words, with the shell's variables written as Saarthi's."""
    if len(text) > _LONGEST:
        raise SaarthiError("tooLarge", "This is too long for a command line. Paste only the server's command.")
    text = _CONTINUATION.sub(" ", _as_exports(_PROMPT.sub("", re.sub(r"\r\n?", "\n", text))))
    # A blog or a word processor curls every quote, so beside straight ones these are meant.
    text = text if re.search("[\"']", text) else re.sub("“([^“”]*)”", r'"\1"', text)
    # NUL holds the words of <your key> together. It can be in no argument.
    text = _SAMPLE_WITH_SPACES.sub(lambda sample: sample[0].replace(" ", "\0"), text)
    script, words, at = Script(), [], 0
    while (at := _end_of(_GAP, text, at)) < len(text):
        if text[at] == "#":
            end = _end_of(re.compile(".*"), text, at)
            script.comments.append(text[at + 1 : end].replace("\0", " "))
            at = end
            continue
        source = "\n" if text[at] == "\n" else _source_of_word(text, at)
        at += len(source)
        ends_command = source in ("\n", *_SEPARATORS) or (source.endswith(";") and not source.endswith("\\;"))
        is_powershells_call = source == "&" and not words
        if source not in ("\n", *_SEPARATORS) and not is_powershells_call:
            words += _unquoted(source.removesuffix(";") if ends_command else source)
        if ends_command:
            script.commands.append(words)
            words = []
    script.commands = [each for each in (*script.commands, words) if each]
    return script


def split_off_variables(words: Sequence[str]) -> tuple[list[str], Sequence[str]]:
    assignments = list(takewhile(ASSIGNMENT.match, words))
    rest = words[len(assignments) :]
    if len(rest) > 1 and rest[0] == "env" and ASSIGNMENT.match(rest[1]):
        more, command = split_off_variables(rest[1:])
        # Alone, env is the program.
        if command:
            return assignments + more, command
    return assignments, rest


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _as_exports(text: str) -> str:
    return _OTHER_SHELLS_EXPORT.sub(lambda it: f"export {it[it.lastindex or 0]}=" + ('"' if it[3] else ""), text)


def _lexer(stream: io.StringIO, source: str) -> shlex.shlex:
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if _WINDOWS_PATH.search(source) and not source.startswith('"{'):
        # There a backslash escapes nothing, and an apostrophe may be part of a name.
        lexer.escape, lexer.quotes = "", "\"'" if re.match(r"(?:[\w-]+=)?'", source) else '"'
    return lexer


def _source_of_word(text: str, start: int) -> str:
    stream = io.StringIO(text[start:] + " ")
    roughly = text[start : _end_of(re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+"""), text, start)]
    try:
        _lexer(stream, roughly).get_token()
    except ValueError as error:
        raise SaarthiError("invalidArguments", "A quote in the command line is not closed. Close it.") from error
    # The lexer has read the space that ends the word.
    return text[start : start + max(stream.tell() - 1, 1)]


def _unquoted(source: str) -> list[str]:
    if _NEEDS_A_SHELL.fullmatch(source):
        raise _no_shell(source[:2])
    is_windows = bool(_WINDOWS_PATH.search(source))

    def expand(found: re.Match[str]) -> str:
        if found.lastgroup == "command":
            raise _no_shell(found[0])
        if found.lastgroup:
            name = found[found.lastgroup]
            return _BUILT_IN.get(name, f"${{env:{name}}}")
        return found[0] if is_windows else found[0][1:].strip("\n")

    expanded = _QUOTING.sub(lambda part: part[0] if part[0][0] == "'" else _EXPANSION.sub(expand, part[0]), source)
    try:
        return [word.replace("\0", " ") for word in _lexer(io.StringIO(expanded), source)]
    except ValueError as error:
        raise SaarthiError("invalidArguments", "A quote or a backslash in the command line has no end.") from error


def _no_shell(operator: str) -> SaarthiError:
    message = f'No shell runs a server, so "{operator}" would not work. Leave it out, or put the line in a script.'
    return SaarthiError("invalidArguments", message)


def read_variables(text: str) -> dict[str, str]:
    """As in a dotenv file."""
    from dotenv.parser import parse_stream

    # dotenv would read the \n of "C:\new" as a line break.
    lines = (
        line.replace("\\", "\\\\") if re.search(r"""=\s*["'](?:[A-Za-z]:\\(?!\\)|\\\\\w|\.+\\\w)""", line) else line
        for line in _as_exports(text).split("\n")
    )
    variables: dict[str, str] = {}
    for found in parse_stream(io.StringIO("\n".join(lines))):
        if found.key and found.value is not None:
            variables[found.key] = found.value
        elif found.key or found.error:
            source = found.original.string
            number = found.original.line + source[: -len(source.lstrip())].count("\n")
            # By number, as the line may be a bare secret.
            message = f"Environment variable {number} cannot be read. Write it as NAME=value, and close its quotes."
            raise SaarthiError("invalidArguments", message)
    return variables
