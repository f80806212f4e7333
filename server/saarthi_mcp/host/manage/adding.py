"""Turns what people type into a new entry, and moves its secrets to the vault."""

from collections.abc import Sequence

from saarthi_mcp.config.documents.files import Location, read_config
from saarthi_mcp.config.documents.writing import keeping_numbers, pasted_servers
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.values.secret_spotting import masker_for
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.reloading import writes
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import Edit, apply_edits
from saarthi_mcp.wire import Json


def typed_entry(words: Sequence[str], url: str | None, env: Sequence[str], headers: Sequence[str]) -> Json:
    if bool(words) == bool(url):
        raise SaarthiError("invalidArguments", "Give either a command or a URL.")
    if (url and env) or (words and headers):
        raise SaarthiError("invalidArguments", "Environment variables go with a command, and headers with a URL.")
    entry = {
        "command": words[0] if words else None,
        "args": list(words[1:]),
        "env": _pairs(env, "=", "Environment variable", "NAME=value"),
        "url": url and url.strip(),
        "headers": _pairs(headers, ":=", "Header", "Name: value"),
    }
    return {key: value for key, value in entry.items() if value}


def _pairs(lines: Sequence[str], separators: str, what: str, form: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        cut = next((index for index, character in enumerate(line) if character in separators), 0)
        if not cut:
            # By number, as the line may be a bare secret.
            raise SaarthiError("invalidArguments", f"{what} {number} needs a name and a value. Write it as {form}.")
        pairs[line[:cut].strip()] = line[cut + 1 :].strip() if ":" in separators else line[cut + 1 :]
    return pairs


def store_secret(host: Host, secret: Secret) -> str:
    """Returns the name that it got. A name that holds another value is never taken over."""
    return host.vault.add(secret.name, secret.value, names_in_use(host))


def names_in_use(host: Host) -> set[str]:
    """Storing a secret under one of these would hand it to another server. A bare ${NAME} prefers the vault."""
    references = (each for definition in host.definitions.values() for each in definition.references)
    return {each.name for each in references if each.source != "env"}


@writes
def move_to_vault(host: Host, secret: Secret, edits: Sequence[Edit]) -> list[Edit]:
    """Stores the secret, and returns the edits that put its reference in its place."""
    return _store_and_refer(host, secret, edits)


def _store_and_refer(host: Host, secret: Secret, edits: Sequence[Edit]) -> list[Edit]:
    name = store_secret(host, secret)
    return [
        edit._replace(text=edit.text.replace(f"${{secret:{secret.name}}}", f"${{secret:{name}}}")) for edit in edits
    ]


def with_secrets_in_vault(host: Host, location: Location, servers: Json) -> Json:
    text = apply_edits("", Editor(parse("")).assign_root({"mcpServers": servers}))
    problems = (each for entry in read_config(location, text).entries.values() for each in entry.problems)
    fixes = [fix for each in problems for fix in each.fixes]
    edits = [edit for fix in fixes if fix.secret for edit in _store_and_refer(host, fix.secret, fix.edits)]
    return pasted_servers(apply_edits(text, edits), None) if edits else servers


def shareable_entry(definition: Definition) -> str:
    entry = definition.entry
    wrapped = {"mcpServers": {entry.name: keeping_numbers(entry.node, entry.text)}}
    return masker_for(entry.node.value).text(apply_edits("", Editor(parse("")).assign_root(wrapped)).rstrip())
