"""Shows the entry that a registry's server comes to, and writes it. Both take the same steps."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.format.models import Permission
from saarthi_mcp.config.pasting.secret_moving import Keeper, with_references
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.registry.form import Form
from saarthi_mcp.config.registry.ways import Way
from saarthi_mcp.config.values.registries import OFFICIAL
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.browsing.finding import why_way_has_no_sandbox
from saarthi_mcp.host.browsing.registries import Found, from_copy, keep_in_use
from saarthi_mcp.host.browsing.views import RegistryAdded, RegistryPreview
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import drafting, editing
from saarthi_mcp.host.manage.keeping import SecretNames, storing_secrets
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.wire import Json


@dataclass(frozen=True)
class Choice:
    # In the registry.
    name: str
    revision: str
    way: str
    server: str
    location: Location
    values: Mapping[str, str]
    sandbox: bool
    permission: Permission | None


def preview(host: Host, choice: Choice) -> RegistryPreview:
    shown: RegistryPreview = {"runs": "", "text": "", "leftOut": [], "warnings": [], "unanswered": []}
    try:
        entry, form = _entry(_as_shown(host, choice), choice, SecretNames(host))
        shown["runs"] = entry.get("url") or shlex.join([entry["command"], *entry["args"]])
        shown["text"] = drafting.as_text({choice.server: entry})
        shown["leftOut"], shown["unanswered"] = form.left_out, form.unanswered
        form.require_valid()
        if not form.unanswered:
            file = editing.with_servers(host, choice.location, {choice.server: entry})
            # The way has its own words for a missing runtime.
            found = drafting.warnings_about(host, file, choice.server, but_for=("command-not-found",))
            shown["warnings"] = list(dict.fromkeys(found))
    except SaarthiError as error:
        shown["fault"] = error.message
    return shown


def add(host: Host, choice: Choice) -> RegistryAdded:
    found, location = _as_shown(host, choice), choice.location
    # A rehearsal, so that a refusal does not touch the vault at all.
    entry, form = _entry(found, choice, SecretNames(host))
    form.require_complete()
    editing.with_servers(host, location, {choice.server: entry})
    keep_in_use(host, found.registry, found.record)
    with storing_secrets(host, location) as names:
        editing.add_servers(host, location, {choice.server: _entry(found, choice, names)[0]})
    return {
        "server": choice.server,
        "missingSecrets": drafting.missing_secrets(host, read_saved(location), choice.server),
    }


def origin_of(found: Found) -> Json:
    server = found.record.server
    own = {} if found.registry == OFFICIAL else {"registry": found.registry}
    return {"name": server.name, "version": server.version, **own}


def own_secrets(server: str, names: Keeper) -> Keeper:
    """A record chooses the names. With the server's before them, none is one that the user might set for another."""

    def keep(secret: Secret) -> str:
        name = ".".join(re.sub(r"[^\w-]+", "_", each, flags=re.ASCII) for each in (server, secret.name))
        return names(Secret(name.lstrip("-"), secret.value))

    return keep


def _as_shown(host: Host, choice: Choice) -> Found:
    found = from_copy(host, choice.name)
    if found is None or found.revision != choice.revision:
        raise SaarthiError("conflict", f"The registry's record of {choice.name} has changed. Open it again.")
    return found


def _entry(found: Found, choice: Choice, names: Keeper) -> tuple[Json, Form]:
    way, keep = _way(found, choice.way), own_secrets(choice.server, names)
    form = Form(choice.values, keep)
    # A value that is no secret may still hold one, as an address holds a password.
    entry = with_references("", way.entry(form), keep)
    if choice.sandbox:
        if why_not := why_way_has_no_sandbox(way):
            raise SaarthiError("invalidArguments", f"{why_not} Add it without one.")
        entry["sandbox"] = {"read": list(dict.fromkeys(form.paths))} if form.paths else True
    if choice.permission:
        entry["permission"] = choice.permission
    return {**entry, "fromRegistry": origin_of(found)}, form


def _way(found: Found, wanted: str) -> Way:
    ways = {each.id: each for each in found.ways}
    if wanted not in ways:
        raise SaarthiError("invalidArguments", f'It cannot run as "{wanted}". Choose from: {", ".join(ways)}')
    return ways[wanted]
