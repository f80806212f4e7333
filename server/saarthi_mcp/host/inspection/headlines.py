"""The few words of a cause that tell it from others, for where there is room for only half a line."""

import re

_LONGEST = 120
# What a program puts before each of its errors: a time, a level, or a class that says nothing more than "error".
_LEAD_IN = re.compile(
    r"""^(?: \[? \d[\d/.:,TZ+-]{7,} \]?
      | \[ (?: [^\]\s]{1,40} | Errno\ \d+ ) \]
      | (?:npm\ )? (?:error|ERR!|fatal(?:\ error)?|critical|panic|uncaught|caused\ by) (?:\ \[\w+\])? :
      | npm\ (?:error|ERR!) | (?-i:ERROR|FATAL|CRITICAL)\b | Exception\ in\ thread\ "[^"]*"
      | (?!KeyError) [\w.$]* (?:Error|Exception) (?:\ \[\w+\])? :
      | [×|-] ) \s+ (?=\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:)?[/\\](?:[^\s/\\'"]+[/\\])+(?=[^\s/\\])""")
_ENDED = re.compile(r"The server (exited with code -?\d+|closed its \w+)\. (Its last lines|It printed nothing)")
# Sentences that start alike, or with what matters least. All but the first are Saarthi's own.
_SHORT_FORMS = {
    r"Cannot find (module|package) (.*)": r"No \1 \2",
    r"A project's server does not start until you trust it.*": r"Review and trust it",
    r"It is held back until .*? is mended\. .*?, line (\d+): (.*)": r"Held back by line \1: \2",
    r"Nothing starts until this is mended\. .*?, line (\d+): (.*)": r"Line \1 of the global file: \2",
    r"The server was ended by signal (\d+) \((.*?)\).*": r"\2 (signal \1)",
    r"The server did not answer the handshake within (\S+ s).*": r"No handshake in \1",
    r"The server did not list its tools within (\S+ s).*": r"No list of tools in \1",
    r"The server answered (?:with )?(.*)": r"\1",
    r"The server (.*)": r"\1",
    r"The connection to (.*?) was (refused|cut)\b.*": r"Connection \2: \1",
    r"The name of (.*?) could not be looked up.*": r"Unknown host: \1",
    r"The TLS certificate of \S+ is not trusted: (.*)": r"Untrusted certificate: \1",
    r"The secret (\S+) is not in the vault.*": r"Set the secret \1",
    r"(\S+) cannot be read\. The vault's key (.*?)\. .*": r"The vault's key for \1 \2",
    r"The working directory (.*?) does not exist.*": r"No folder \1",
}


def headline(cause: str) -> str:
    line, _, rest = cause.partition("\n")
    if ended := _ENDED.match(line):
        # No line of its output read as an error, so the last is the best guess.
        fate = ended[1].replace("exited with code", "exit code")
        line = f"{_plain(rest.splitlines()[-1])} ({fate})" if rest.strip() else f"{fate.capitalize()}, no output"
    else:
        line = _short_form(_plain(line))
    line = _FOLDERS.sub("…/", line)
    return line if len(line) <= _LONGEST else line[:_LONGEST] + "…"


def _short_form(line: str) -> str:
    for pattern, form in _SHORT_FORMS.items():
        if found := re.fullmatch(pattern, line):
            short = found.expand(form)
            return short[:1].upper() + short[1:]
    return line


def _plain(line: str) -> str:
    line = line.strip()
    while lead_in := _LEAD_IN.match(line):
        line = line[lead_in.end() :]
    return line
