"""Imports an agent's own servers, and switches off there those that Saarthi then has."""

import json
import os
from collections.abc import Iterable, Iterator

from saarthi_mcp.config.agents.steps import KeyPath, Step, value_at
from saarthi_mcp.config.agents.table import OffField, OffList
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.host.connecting.drafts import Draft
from saarthi_mcp.host.connecting.finding import Place, places_of
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import importing
from saarthi_mcp.host.views import ImportEntry, ImportSource
from saarthi_mcp.wire import Json


def own_servers(draft: Draft, *, write: list[str] | None = None) -> list[ImportSource]:
    """The import's preview. `write` has the ids of the entries to add first."""
    host, place = draft.host, draft.place
    if not os.path.isfile(place.file):
        return []
    if write:
        importing.import_servers(host, place.file, None, write=True, only=write)
    sources = importing.import_servers(host, place.file, None, write=False)["sources"]
    for source in sources:
        source["entries"] = [entry for entry in source["entries"] if not _was_moved(draft, entry)]
    return [source for source in sources if source["entries"] or "error" in source]


def _was_moved(draft: Draft, entry: ImportEntry) -> bool:
    return entry["name"] in draft.record.moved and _is_off(entry)


def _is_off(entry: ImportEntry) -> bool:
    return bool(entry.get("config", {}).get("disabled"))


def entries_of(sources: list[ImportSource]) -> list[ImportEntry]:
    return [entry for source in sources for entry in source["entries"]]


def coming_to_global_file(previews: Iterable[list[ImportSource]]) -> str:
    entries = (entry for sources in previews for entry in entries_of(sources))
    return json.dumps([each.get("config") for each in entries if each["scope"] == "global" and "skipped" not in each])


def holders(host: Host, place: Place, content: Json) -> dict[Scope, KeyPath]:
    """Where the file keeps the servers that are imported into each scope."""
    agent, folder = place.agent, host.workspace.first_folder
    found: dict[Scope, KeyPath] = {place.scope: (agent.servers_key,)}
    if agent.projects_key and not place.project:
        for name in (folder.as_posix(), str(folder)):
            if value_at(content, (agent.projects_key, name)):
                found["project"] = (agent.projects_key, name, agent.servers_key)
    return found


def switch_off(draft: Draft, entries: list[ImportEntry], profile: str | None) -> list[str]:
    """Gives the names of those that were on."""
    file, off = str(draft.place.file), draft.place.agent.off
    places = holders(draft.host, draft.place, draft.main.value)
    steps: list[Step] = []
    for entry in entries:
        name = entry["name"]
        path = (*places.get(entry["scope"], places[draft.place.scope]), name)
        if _is_off(entry) or not isinstance(value_at(draft.main.value, path), dict):
            continue
        if (profile and _is_left_out(draft.host, profile, name)) or _would_take_a_namesake(draft, name):
            continue
        if isinstance(off, OffField):
            steps.append(Step(kind="set", file=file, path=(*path, off.key), value=off.value, moves=name))
        elif isinstance(off, OffList):
            steps.append(Step(kind="append", file=file, path=off.path, value=name, moves=name))
        else:
            steps.append(Step(kind="park", file=file, path=path, moves=name))
    draft.apply(steps)
    return [step.moves for step in steps if step.moves]


def _is_left_out(host: Host, profile: str, name: str) -> bool:
    return host.resolution.profiles.get(profile, {}).get(name, False) is False


def _would_take_a_namesake(draft: Draft, name: str) -> bool:
    """A switch in the user's file can reach a project's server of the same name."""
    agent = draft.place.agent
    if agent.off is None or draft.place.project:
        return False
    in_projects = (place for place in places_of(draft.host, agent) if place.project)
    return any(value_at(draft.file(str(place.file)).value, place.entry_path(name)) for place in in_projects)


def notes_on_moving(draft: Draft, entries: list[ImportEntry], moved: list[str]) -> Iterator[str]:
    if moved:
        yield f"Switched off in {draft.place.agent.name}, as Saarthi serves them: {', '.join(moved)}."
    if any(entry["scope"] == "project" and entry["name"] in moved for entry in entries):
        yield "Servers in the project's file start once you trust them: saarthi-mcp trust"
    left = (entry["name"] for entry in entries if entry["name"] not in moved)
    if names := ", ".join(left):
        yield f"Left as they are in {draft.place.agent.name}: {names}."
