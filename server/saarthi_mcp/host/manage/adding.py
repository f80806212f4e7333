"""Turns what people type into a new entry, and moves its secrets to the vault."""

from collections.abc import Sequence

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.documents.writing import keeping_numbers
from saarthi_mcp.config.pasting.command_lines import exact_command
from saarthi_mcp.config.pasting.draft import Draft, DraftServer, read_assignments, read_headers
from saarthi_mcp.config.pasting.reading import complete
from saarthi_mcp.config.pasting.secret_moving import with_references
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.values.secret_spotting import masker_for
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage.keeping import names_in_use, storing_secrets
from saarthi_mcp.host.reloading import writes
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import Edit, apply_edits
from saarthi_mcp.wire import Json


def typed_entry(words: Sequence[str], url: str | None, env: Sequence[str], headers: Sequence[str]) -> Json:
    """From words that a shell has split and unquoted."""
    if bool(words) == bool(url):
        raise SaarthiError("invalidArguments", "Give either a command or a URL.")
    draft = Draft([DraftServer("", {"url": url.strip()})]) if url else exact_command(words)
    complete(draft, None, read_assignments(env), read_headers(headers))
    return draft.servers[0].config


def store_secret(host: Host, secret: Secret) -> str:
    """Returns the name that it got. A name that holds another value is never taken over."""
    return host.vault.add(secret.name, secret.value, names_in_use(host))


@writes
def move_to_vault(host: Host, secret: Secret, edits: Sequence[Edit]) -> list[Edit]:
    """Stores the secret, and returns the edits that put its reference in its place."""
    name = store_secret(host, secret)
    return [
        edit._replace(text=edit.text.replace(f"${{secret:{secret.name}}}", f"${{secret:{name}}}")) for edit in edits
    ]


def with_secrets_in_vault(host: Host, location: Location, servers: Json) -> Json:
    with storing_secrets(host, location, list(servers.values())) as names:
        return {name: with_references(name, config, names) for name, config in servers.items()}


def shareable_entry(definition: Definition) -> str:
    entry = definition.entry
    wrapped = {"mcpServers": {entry.name: keeping_numbers(entry.node, entry.text)}}
    return masker_for(entry.node.value).text(apply_edits("", Editor(parse("")).assign_root(wrapped)).rstrip())
