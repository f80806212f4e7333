"""Moves an entry that came from a registry to its newer version."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass

from saarthi_mcp.config.documents.writing import with_fields
from saarthi_mcp.config.entry import LAUNCH_FIELDS
from saarthi_mcp.config.format.models import FromRegistry
from saarthi_mcp.config.pasting.secret_moving import Keeper, with_references
from saarthi_mcp.config.registry.carrying import carried_over
from saarthi_mcp.config.registry.form import Form
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.browsing import news, trial
from saarthi_mcp.host.browsing.finding import field_of
from saarthi_mcp.host.browsing.installing import origin_of, own_secrets
from saarthi_mcp.host.browsing.registries import Found, copied, from_the_copy, keep_in_use, read_record
from saarthi_mcp.host.browsing.views import RegistryAdded, ToolComparison, UpdatePreview
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import drafting, editing
from saarthi_mcp.host.manage.keeping import SecretNames, storing_secrets
from saarthi_mcp.host.reloading import reads_afresh
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.storage.registry_copy import RegistryCopy
from saarthi_mcp.wire import Json, digest


@dataclass(frozen=True)
class _Update:
    definition: Definition
    found: Found
    earlier: Found | None
    form: Form
    changes: Json

    @property
    def revision(self) -> str:
        return digest(
            [
                self.found.revision,
                self.earlier and self.earlier.revision,
                self.definition.place,
                _launch_part(self.definition.entry.fields),
            ]
        )


@reads_afresh
async def preview(host: Host, server: str, values: Mapping[str, str], revision: str | None) -> UpdatePreview:
    """Without a `revision` it asks the registry first."""
    origin, warnings = _origin(host.definition(server)), []
    if revision is None:
        news.own_registry(host, origin)
        (heard,) = await news.check(host, only=server)
        if "fault" in heard and not _newer(host, origin):
            raise SaarthiError("unavailable", heard["fault"])
        warnings = [from_the_copy(heard["fault"])] if "fault" in heard else []
    update = _plan(host, server, values, revision, SecretNames(host))
    entry, form, record = update.definition.entry, update.form, update.found.record
    before, after = (
        drafting.as_text({server: each}).split("\n")
        for each in (with_fields(entry, {}), with_fields(entry, update.changes))
    )
    lines = list(difflib.unified_diff(before, after, n=len(before), lineterm=""))[3:]
    shown: UpdatePreview = {
        "server": server,
        "version": origin.version,
        "newer": record.server.version,
        "revision": update.revision,
        "diff": host.masker.text("\n".join(lines)),
        "fields": list(map(field_of, form.questions.values())),
        "unanswered": form.unanswered,
        "leftOut": form.left_out,
        "warnings": [*warnings, *filter(None, [record.caution])],
    }
    try:
        form.require_valid()
    except SaarthiError as error:
        shown["fault"] = error.message
    return shown


@reads_afresh
async def compare(host: Host, server: str, values: Mapping[str, str], revision: str) -> ToolComparison:
    """Starts the new version beside the one in use. Nothing is written."""
    names = SecretNames(host)
    update = _plan(host, server, values, revision, names)
    update.form.require_complete()
    secrets = {name: secret.value for secret, name in names.given.items() if secret.value}
    file = editing.with_update(host, update.definition, update.changes)
    return await trial.compare_tools(host, update.definition, file.entries[server], secrets)


@reads_afresh
def apply(host: Host, server: str, values: Mapping[str, str], revision: str) -> RegistryAdded:
    # A rehearsal, so that a refusal does not touch the vault at all.
    update = _plan(host, server, values, revision, SecretNames(host))
    update.form.require_complete()
    editing.with_update(host, update.definition, update.changes)
    location, shown = update.definition.location, _launch_part(update.definition.entry.fields)
    keep_in_use(host, update.found.registry, update.found.record)
    with storing_secrets(host, location) as names:
        changes = _plan(host, server, values, revision, names).changes
        editing.update_server_with(host, server, lambda fields: changes if _launch_part(fields) == shown else {})
        if _origin(host.definition(server)).version != update.found.record.server.version:
            raise _changed_meanwhile(server)
    return {"server": server, "missingSecrets": drafting.missing_secrets(host, read_saved(location), server)}


def _plan(host: Host, server: str, values: Mapping[str, str], revision: str | None, names: Keeper) -> _Update:
    definition = host.definition(server)
    origin = _origin(definition)
    if not definition.trust.may_run:
        raise SaarthiError("denied", f'"{server}" is not trusted. Review it first with: saarthi-mcp trust {server}')
    if not (found := _newer(host, origin)):
        raise SaarthiError("conflict", f'"{server}" is at {origin.version} now, and its registry has no newer version.')
    record = read_record(RegistryCopy(host.paths).kept_version(found.registry, origin.name, origin.version))
    earlier, keep = record and Found(found.registry, record), own_secrets(server, names)
    form = Form(values, keep)
    if (changes := carried_over(definition.config, earlier.ways if earlier else [], found.ways, form)) is None:
        message = (
            f'Version {found.record.server.version} is not the package or the host that "{server}" has now, so it does '
            "not get that entry's secrets and rules. Add it as a new server with: saarthi-mcp search"
        )
        raise SaarthiError("conflict", message)
    # A value that is no secret may still hold one.
    changes = with_references("", changes, keep) if any(values.values()) else changes
    update = _Update(definition, found, earlier, form, {**changes, "fromRegistry": origin_of(found)})
    if revision not in (None, update.revision):
        raise _changed_meanwhile(server)
    return update


def _newer(host: Host, origin: FromRegistry) -> Found | None:
    record = copied(host, registry := news.own_registry(host, origin), origin.name)
    return Found(registry, record) if record and news.is_newer(record, origin.version) else None


def _origin(definition: Definition) -> FromRegistry:
    if origin := definition.config.from_registry:
        return origin
    if definition.entry.config is None and definition.block:
        raise SaarthiError("invalidConfig", f'Mend "{definition.name}" first. {definition.block.message}')
    message = f'"{definition.name}" did not come from a registry. Change the version in its entry by hand.'
    raise SaarthiError("invalidArguments", message)


def _launch_part(fields: Json) -> Json:
    return {key: fields.get(key) for key in LAUNCH_FIELDS}


def _changed_meanwhile(server: str) -> SaarthiError:
    message = f'"{server}" or its record has changed meanwhile. Start again with: saarthi-mcp update {server}'
    return SaarthiError("conflict", message)
