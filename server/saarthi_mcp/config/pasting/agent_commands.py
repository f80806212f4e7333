"""Reads `claude mcp add`, `codex mcp add` and their like."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from saarthi_mcp.config.agents import reshaping
from saarthi_mcp.config.format.spellings import TRANSPORTS
from saarthi_mcp.config.pasting.draft import Draft, DraftServer, read_assignments, read_headers, without_empty
from saarthi_mcp.config.pasting.json_text import PROGRAM_WITH_ARGUMENTS, read_json
from saarthi_mcp.config.pasting.shell import split_off_variables
from saarthi_mcp.config.values.commands import program_name, split_words
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json

# The flags of Claude Code, Codex and Gemini CLI. None has two meanings, so one table serves them all.
_OTHER_NAMES = {
    "-e": "--env",
    "-H": "--header",
    "-s": "--scope",
    "-t": "--transport",
    "-c": "--config",
    "--type": "--transport",
    "--oauth-client-id": "--client-id",
}
_LEFT_OUT = ("--scope", "--config", "--enable", "--disable", "--oauth-resource", "--oauth-client-registration")
_WITH_A_VALUE = (
    *_LEFT_OUT,
    "--env",
    "--header",
    "--transport",
    "--url",
    "--bearer-token-env-var",
    "--client-id",
    "--oauth-client-secret",
    "--callback-port",
    "--timeout",
    "--description",
    "--include-tools",
    "--exclude-tools",
)
_SWITCHES = ("--client-secret", "--web", "--trust")
# These take several values, so only its shape tells the next one from the server's name or address.
_FURTHER_VALUE = {"--env": re.compile(r"\w+="), "--header": re.compile(r"[\w-]+:(?!//)")}
_ASK_FOR_SECRET = "${input:client_secret}"

Flags = dict[str, list[str]]


def is_agent_command(words: Sequence[str]) -> bool:
    is_vscodes = len(words) == 3 and words[1] == "--add-mcp"
    return is_vscodes or list(words[:2]) == ["/mcp", "add"] or list(words[1:3]) in (["mcp", "add"], ["mcp", "add-json"])


def read_agent_command(words: Sequence[str]) -> Draft:
    if words[1] == "--add-mcp":
        return read_json(words[2])
    if words[0] == "/mcp":
        # Typed into Copilot CLI's own prompt.
        words = ["copilot", "mcp", *words[1:]]
    flags, positional = _parse(words[3:], flags_end_at_command=program_name(words[0]) == "codex")
    if len(positional) < (1 if "--url" in flags else 2):
        raise SaarthiError("invalidArguments", f'"{words[2]}" needs a name, and what to run. Paste the whole line.')
    name, *rest = positional
    draft = read_json(" ".join(rest)) if words[2] == "add-json" else Draft([DraftServer(name, _entry(flags, rest))])
    if len(draft.servers) == 1:
        server = draft.servers[0]
        server.name = name
        if "--client-secret" in flags and isinstance(oauth := server.config.setdefault("oauth", {}), dict):
            oauth["clientSecret"] = _ASK_FOR_SECRET
        if program_name(words[0]) == "claude":
            draft.notes += reshaping.claude_code(server.config)
    draft.notes += [f"{flag} is for {words[0]} itself, and was left out." for flag in _LEFT_OUT if flag in flags]
    return draft


def _parse(words: Sequence[str], *, flags_end_at_command: bool) -> tuple[Flags, list[str]]:
    flags: Flags = defaultdict(list)
    positional: list[str] = []
    left = deque(words)
    while left and left[0] != "--" and not (flags_end_at_command and len(positional) > 1):
        word = left.popleft()
        written, has_value, value = word.partition("=")
        flag = _OTHER_NAMES.get(written, written)
        if flag in _SWITCHES:
            flags[flag].append("")
        elif flag in _WITH_A_VALUE and (has_value or left):
            flags[flag].append(value if has_value else left.popleft())
            while left and flag in _FURTHER_VALUE and _FURTHER_VALUE[flag].match(left[0]):
                flags[flag].append(left.popleft())
        elif word.startswith("-") and len(positional) < 2:
            message = f'{written} is unknown here, or lacks its value. Remove it, or put the command after "--".'
            raise SaarthiError("invalidArguments", message)
        else:
            positional.append(word)
    if left and left[0] == "--":
        left.popleft()
    return dict(flags), [*positional, *left]


def _entry(flags: Flags, words: list[str]) -> Json:
    last = {flag: values[-1] for flag, values in flags.items()}
    transport = TRANSPORTS.get(given := last.get("--transport", ""), given)
    url = last.get("--url")
    if not url and (transport not in ("", "stdio") or re.match(r"\w+://", words[0])):
        url, *words = words
    if url and words:
        raise SaarthiError("invalidArguments", "The line has both an address and a command or arguments. Keep one.")
    if len(words) == 1 and PROGRAM_WITH_ARGUMENTS.match(words[0]):
        words = split_words(words[0])
    assignments, command = split_off_variables(words)
    headers = read_headers(flags.get("--header", ()))
    if variable := last.get("--bearer-token-env-var"):
        headers["Authorization"] = f"Bearer ${{env:{variable}}}"
    oauth = {
        "clientId": last.get("--client-id"),
        "clientSecret": last.get("--oauth-client-secret"),
        "callbackPort": _number(last, "--callback-port"),
    }
    entry = {
        "type": url and transport != "stdio" and transport,
        "command": command and command[0],
        "args": command[1:],
        "env": read_assignments([*flags.get("--env", ()), *assignments]),
        "url": url,
        "headers": headers,
        "oauth": without_empty(oauth),
        "timeout": -(-_number(last, "--timeout") // 1000),
        "permission": "--trust" in flags and "allow",
        "enabledTools": _names(flags, "--include-tools"),
        "disabledTools": _names(flags, "--exclude-tools"),
        "description": last.get("--description"),
    }
    return without_empty(entry)


def _number(values: dict[str, str], flag: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text := values.get(flag, "0")):
        raise SaarthiError("invalidArguments", f"{flag} takes a whole number. Correct it.")
    return int(text)


def _names(flags: Flags, flag: str) -> list[str]:
    return [name for names in flags.get(flag, ()) for name in names.replace(",", " ").split()]
