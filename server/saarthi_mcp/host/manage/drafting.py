"""Shows the entries that a draft comes to, and writes them. Both take the same steps, so they cannot differ."""

import textwrap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.config.documents.files import ConfigFile, Location
from saarthi_mcp.config.pasting.blanks import Blank, Filling
from saarthi_mcp.config.pasting.draft import Draft
from saarthi_mcp.config.pasting.reading import is_remote, suggested_name
from saarthi_mcp.config.pasting.secret_moving import Keeper, comment_without_secrets, with_references
from saarthi_mcp.config.problems import Problem
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.manage.keeping import SecretNames, storing_secrets
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.jsonc.comments import Comments, with_comments
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import apply_edits
from saarthi_mcp.wire import Json


class BlankField(TypedDict):
    """A value to ask for. `label` is its key in `values`. A secret that is left empty can be set later."""

    label: str
    description: str
    secret: bool
    required: bool


class PreviewedServer(TypedDict):
    """`origin` is its host or package. Values that were typed for one origin are not for another."""

    name: str
    remote: bool
    origin: str


class AddPreview(TypedDict):
    """`fault` says why it cannot be added. `text` is what would be written, and `leftOut` what was not carried over."""

    servers: list[PreviewedServer]
    text: str
    blanks: list[BlankField]
    leftOut: list[str]
    warnings: list[str]
    fault: NotRequired[str]


@dataclass(frozen=True)
class Addition:
    draft: Draft
    location: Location
    values: Mapping[str, str] = field(default_factory=dict)
    use_vault: bool = False
    # The entry was given in parts, and not pasted. What looks like a sample in it may be meant.
    is_exact: bool = False


def preview(host: Host, addition: Addition) -> AddPreview:
    draft = addition.draft
    servers, filling = _entries(addition, SecretNames(host, draft.configs))
    shown: AddPreview = {
        "servers": [
            {"name": each.name, "remote": is_remote(each.config), "origin": suggested_name(each.config)}
            for each in draft.servers
        ],
        "text": as_text(servers),
        "blanks": [_field(key, blank) for key, blank in filling.blanks.items()],
        "leftOut": draft.notes,
        "warnings": [],
    }
    try:
        _refuse_samples_as_secrets(filling)
        file = editing.with_servers(host, addition.location, servers)
        shown["warnings"] += dict.fromkeys(each for name in servers for each in warnings_about(host, file, name))
    except SaarthiError as error:
        # An address is not valid while a sample stands for its host.
        if not filling.unfilled or filling.still_samples or error.kind == "conflict":
            shown["fault"] = error.message
    return shown


def as_text(servers: Json) -> str:
    return textwrap.dedent(apply_edits("", Editor(parse("")).assign_root(servers)).strip()[1:-1]).strip()


def add(host: Host, addition: Addition) -> tuple[list[str], dict[str, list[str]]]:
    """Gives the names, and by name the secrets to ask for: not those whose blanks were just left empty."""
    location, configs = addition.location, addition.draft.configs
    # A rehearsal, so that a refusal does not touch the vault at all.
    servers, filling = _entries(addition, SecretNames(host, configs))
    _refuse_samples_as_secrets(filling)
    if filling.unfilled:
        samples = ", ".join(dict.fromkeys(filling.blanks[key].sample for key in filling.unfilled))
        raise SaarthiError("invalidArguments", f"Nothing was written. Put a real value in place of {samples}.")
    editing.with_servers(host, location, servers)
    with storing_secrets(host, location, configs) as names:
        added = editing.add_servers(host, location, _entries(addition, names)[0])
    file, put_off = read_saved(location), set(names.given.values())
    missing = {name: [each for each in missing_secrets(host, file, name) if each not in put_off] for name in added}
    return added, {name: secrets for name, secrets in missing.items() if secrets}


def _entries(addition: Addition, keep: Keeper) -> tuple[Json, Filling]:
    filling = Filling(addition.draft.inputs, addition.values, keep, addition.use_vault, addition.is_exact)
    servers = {}
    for server in addition.draft.servers:
        config, comments = filling.fill(server.name, server.config), server.comments
        if addition.use_vault:
            config = with_references(server.name, config, keep, addition.draft.variables)
            comments = {path: _masked(each) for path, each in comments.items()}
        servers[server.name] = with_comments(config, comments)
    return servers, filling


def _masked(comments: Comments) -> Comments:
    parts = (comments.above, comments.beside, comments.below)
    return Comments(*(list(map(comment_without_secrets, each)) for each in parts))


def _refuse_samples_as_secrets(filling: Filling) -> None:
    for key in filling.still_samples:
        raise SaarthiError("invalidArguments", f"The value for {key} is still a sample. Give the real one.")


def _field(key: str, blank: Blank) -> BlankField:
    if blank.description:
        about = f"{blank.description.rstrip('.')}."
    elif not blank.sample:
        about = "The text gives no value."
    else:
        about = "This looks like a sample." if key == blank.sample else f"In place of {blank.sample}."
    if_empty = _if_left_empty(blank)
    advice = if_empty or ("Give the real value, or take it out of the text." if key == blank.sample else "")
    description = f"{about} {advice}".strip()
    return {"label": key, "description": description, "secret": bool(blank.secret), "required": not if_empty}


def _if_left_empty(blank: Blank) -> str:
    if blank.default:
        return f"The default is {blank.default}."
    if blank.may_stay:
        return "Leave it empty to keep that."
    return "Leave it empty to set it later." if blank.secret else ""


def warnings_about(host: Host, file: ConfigFile, name: str, but_for: Collection[str] = ()) -> Iterator[str]:
    entry = file.entries[name]
    # Samples and inputs have their fields, and missing secrets are asked for.
    has_input = any("${input:" in text for _, text in entry.strings)
    if not has_input and not any(each.code == "placeholder-value" for each in entry.problems):
        problems = (*entry.problems, *host.resolution.define(file, entry).machine_problems)
        worth_saying = (each for each in problems if each.code not in but_for and not _secrets_asked_by(each))
        yield from (host.masker.text(each.message) for each in worth_saying)
    if rival := host.definitions.get(name):
        order = [source.saved.location for source in host.resolution.sources]
        is_hidden = file.location in order and order.index(rival.location) < order.index(file.location)
        effect = "is used in place of this one" if is_hidden else "will be hidden by this one"
        yield f'The "{name}" in {rival.location.path} {effect} in this workspace.'


def missing_secrets(host: Host, file: ConfigFile, name: str) -> list[str]:
    """Of this very entry, which another of its name may hide."""
    problems = host.resolution.define(file, file.entries[name]).machine_problems if name in file.entries else ()
    return list(dict.fromkeys(secret for each in problems for secret in _secrets_asked_by(each)))


def _secrets_asked_by(found: Problem) -> list[str]:
    return [fix.subject for fix in found.fixes if fix.action == "setSecret"]
