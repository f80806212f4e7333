"""What is wrong with an entry on any machine."""

import re
from collections.abc import Iterator
from itertools import chain

from saarthi_mcp.config.checks.grants import grant_problems
from saarthi_mcp.config.checks.habits import habit_problems
from saarthi_mcp.config.checks.requirements import requirement_problems
from saarthi_mcp.config.checks.rules import rule_problems, tool_rule_keys
from saarthi_mcp.config.checks.sandbox import sandbox_problems
from saarthi_mcp.config.checks.secrets import secret_problems
from saarthi_mcp.config.checks.shape import meant_key, unknown_keys, validate, wrong_type
from saarthi_mcp.config.entry import REMOTE_FIELDS, STDIO_FIELDS, Entry
from saarthi_mcp.config.format.models import FromRegistry, IdentityProvider, OAuth, ServerConfig, keys_of
from saarthi_mcp.config.format.restrictions import is_tool_rule, states_any
from saarthi_mcp.config.format.spellings import FIELDS, SWITCHES, numbers_as_text
from saarthi_mcp.config.problems import Fix, Problem, capped, problem
from saarthi_mcp.config.values.urls import is_loopback, redirect_fault, url_fault
from saarthi_mcp.config.values.variables import PLACEHOLDER

ENTRY_KEYS = dict.fromkeys([*FIELDS, *keys_of(ServerConfig)])
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def check_entry(entry: Entry) -> None:
    """Fills in the entry's `config` and `problems`."""
    if not isinstance(entry.node.value, dict):
        entry.problems = [_not_an_object(entry)]
        return
    entry.config, mismatches = validate(entry.editor, ServerConfig, entry.fields, entry.at)
    checks = [_key_problems(entry), (_command_as_list(entry, each) for each in mismatches)]
    if config := entry.config:
        checks += [
            check(entry, config)
            for check in (_transport_problems, _unsendable_text, _redirect_problems, rule_problems, habit_problems)
        ]
        checks += [grant_problems(entry, config), requirement_problems(entry, config), sandbox_problems(entry, config)]
        checks.append(secret_problems(entry))
    entry.problems = capped(chain(*checks), entry.node.label)


def _not_an_object(entry: Entry) -> Problem:
    value, fix = entry.node.value, None
    if isinstance(value, str):
        key = "url" if "://" in value else "command"
        fix = Fix(f'Make this the "{key}"', [entry.editor.replace(entry.node, {key: value})])
    return problem("wrong-type", entry.node, 'A server must be an object with a "command" or a "url".', fix)


def _command_as_list(entry: Entry, found: Problem) -> Problem:
    words = entry.fields.get("command")
    if not (words and isinstance(words, list) and found.start == entry.at("command").start):
        return found
    rest, items = entry.fields.get("args"), entry.at("command").children
    words = [numbers_as_text(each, entry.text) for each in items]
    fix = entry.running('Split into "command" and "args"', words + (rest if isinstance(rest, list) else []))
    return problem("wrong-type", entry.at("command"), '"command" is one string. The rest goes in "args".', fix)


def _key_problems(entry: Entry) -> Iterator[Problem]:
    editor, members = entry.editor, entry.node.members()
    yield from unknown_keys(editor, entry.node, ENTRY_KEYS)
    if "transport" in members:
        yield from unknown_keys(editor, members["transport"], ENTRY_KEYS)
    if "oauth" in entry.fields:
        yield from unknown_keys(editor, entry.at("oauth"), keys_of(OAuth), is_restriction=is_tool_rule)
        if provider := entry.at("oauth").members().get("identityProvider"):
            yield from unknown_keys(editor, provider, keys_of(IdentityProvider), is_restriction=is_tool_rule)
    if "fromRegistry" in entry.fields:
        yield from unknown_keys(editor, entry.at("fromRegistry"), keys_of(FromRegistry))
    if "tools" in entry.fields:
        for rule in entry.at("tools").members().values():
            yield from tool_rule_keys(entry, rule)
    for key in SWITCHES:
        if key in members and not isinstance(members[key].value, bool):
            yield wrong_type(editor, members[key], "bool_type", key)


def _transport_problems(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    stdio = config.transport == "stdio"
    needed, other = ("command", "url") if stdio else ("url", "command")
    if not (entry.fields.get(needed) or "").strip():
        if config.type and entry.fields.get(other):
            meant = "streamable-http" if stdio else "stdio"
            message = f'Type "{config.type}" needs a "{needed}", but this entry has a "{other}".'
            fix = entry.replacing(f'Change to "{meant}"', ("type",), meant)
            yield problem("transport-mismatch", entry.at("type"), message, fix)
        elif not any(meant_key(key, ("command", "url")) for key in entry.fields if key not in ENTRY_KEYS):
            message = f'"{entry.name}" has nothing to run. Give it a "command", or a "url" for a remote server.'
            yield problem("missing-command", entry.node.label, message)
        return
    if entry.fields.get(other):
        message = f'This entry has both "command" and "url". The "{needed}" is used; remove one.'
        fixes = (entry.removing(f'Remove "{key}"', key) for key in (other, needed))
        yield problem("command-and-url", entry.at(other).label, message, *fixes)
    else:
        for key in REMOTE_FIELDS if stdio else STDIO_FIELDS:
            if entry.fields.get(key):
                place = 'Pass values in "env" or "args".' if stdio else 'Send values in "headers".'
                message = f'"{key}" has no effect on a {"local" if stdio else "remote"} server. {place}'
                fix = None if states_any(entry.fields[key]) else entry.removing(f'Remove "{key}"', key)
                yield problem("ignored-field", entry.at(key).label, message, fix)
    if not stdio and config.shared:
        message = '"shared" has no effect on a remote server, which has no process here.'
        yield problem("ignored-field", entry.at("shared").label, message, entry.removing('Remove "shared"', "shared"))
    if not stdio and config.url:
        yield from _url_problems(entry, config, config.url)


def _url_problems(entry: Entry, config: ServerConfig, url: str) -> Iterator[Problem]:
    host = re.split(r"[/?#]", url.partition("://")[2] or url)[0].rpartition("@")[2]
    if "${" in host or url.startswith("${"):
        return
    local = is_loopback(re.sub(r":\d*$", "", host).strip("[]")) or host.startswith("0.0.0.0")
    if fault := url_fault(PLACEHOLDER.sub("x", url)):
        rest = re.sub(r"^(?:[a-z]{2,6}://|https?:?/+)+", "", url.strip(" \t<>\"'"), flags=re.IGNORECASE)
        meant = ("http://" if local or url.strip().startswith("http://") else "https://") + rest
        mendable = (local or "." in host) and not url_fault(meant) and not url.startswith(("ws:", "wss:", "file:", "/"))
        fix = entry.replacing("Correct the address", ("url",), meant) if mendable else None
        yield problem("invalid-url", entry.at("url"), f"This URL {fault}.", fix)
    elif url.lower().startswith("http://") and not local and _sends_credentials(config, url):
        message = "Credentials sent over plain HTTP can be read on the way. Use https://."
        yield problem(
            "insecure-url", entry.at("url"), message, entry.replacing("Use HTTPS", ("url",), "https" + url[4:])
        )


def _redirect_problems(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    address = config.oauth and config.oauth.redirect_uri
    if address is not None and "${" not in address and (fault := redirect_fault(address)):
        yield problem("invalid-url", entry.at("oauth", "redirectUri"), fault)


def _sends_credentials(config: ServerConfig, url: str) -> bool:
    names = " ".join([*config.headers, url.partition("?")[2]])
    return bool(config.oauth or re.search(r"auth|key|token|secret|cookie", names, re.I) or re.match(r".{7}[^/]*@", url))


def _unsendable_text(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    for path, text in entry.strings:
        if _NOT_TEXT.search(text) and path[0] != "tools":
            yield problem(
                "wrong-value", entry.at(*path), "NUL and half a surrogate pair cannot be passed on. Remove it."
            )
    for name in config.env:
        if not name or "=" in name or _NOT_TEXT.search(name):
            yield problem("wrong-value", entry.at("env", name).label, 'Write each variable as "NAME": "value".')
    for name in config.headers:
        if not _HEADER_NAME.fullmatch(name):
            node, meant = entry.at("headers", name).label, name.strip(": ")
            fix = Fix(f'Change to "{meant}"', [entry.editor.replace(node, meant)])
            message = "A header name has no spaces or colons in it."
            yield problem("wrong-value", node, message, fix if _HEADER_NAME.fullmatch(meant) else None)
