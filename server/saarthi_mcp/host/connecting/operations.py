"""Connect and disconnect. Each gives a preview, and writes only the changes that still are as they were shown."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from saarthi_mcp.config.agents.table import AGENTS, Agent, AgentId
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.connecting import linking, moving
from saarthi_mcp.host.connecting.drafts import Draft
from saarthi_mcp.host.connecting.finding import Place, is_installed, is_served_by_editor, place_to_connect, places_of
from saarthi_mcp.host.connecting.linking import Choices
from saarthi_mcp.host.connecting.records import record_store
from saarthi_mcp.host.connecting.views import AgentChange, AgentChanges
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.reloading import reads_afresh
from saarthi_mcp.host.views import ImportEntry
from saarthi_mcp.storage.files import locked
from saarthi_mcp.wire import digest

# A preview, and what makes it happen.
_Planned = tuple[AgentChange, Callable[[AgentChange], None] | None]


@reads_afresh
def connect(
    host: Host, agents: Sequence[AgentId], scope: Scope, choices: Choices, *, write: bool, only: Collection[str] | None
) -> AgentChanges:
    if choices.profile and choices.profile not in (profiles := host.resolution.profiles):
        hint = did_you_mean(choices.profile, profiles) or " Add it to the global file first."
        raise SaarthiError("invalidArguments", f'There is no profile "{choices.profile}".{hint}')
    chosen = [AGENTS[each] for each in dict.fromkeys(agents)] or list(filter(is_installed, AGENTS.values()))
    planned = [_plan_connecting(host, agent, scope, choices, named=bool(agents)) for agent in chosen]
    # Every agent gets the servers that any of them hands over.
    if "${" in (coming := moving.coming_to_global_file(change["imports"] for change, _ in planned)):
        choices = replace(choices, coming=coming)
        planned = [_plan_connecting(host, agent, scope, choices, named=bool(agents)) for agent in chosen]
    return _carry_out(host, planned, write, only)


def disconnect(
    host: Host, agents: Sequence[AgentId], scope: Scope | None, *, write: bool, only: Collection[str] | None
) -> AgentChanges:
    planned: list[_Planned] = []
    for agent in (AGENTS[each] for each in dict.fromkeys(agents or AGENTS)):
        places = (place for place in places_of(host, agent) if scope in (None, place.scope))
        found = [each for place in places if (each := _plan_disconnecting(host, place, named=bool(agents)))]
        if agents and not found:
            found = [(_change(agent, f"It is not connected{f' in the {scope} scope' if scope else ''}."), None)]
        planned += found
    return _carry_out(host, planned, write, only)


def _carry_out(host: Host, planned: list[_Planned], write: bool, only: Collection[str] | None) -> AgentChanges:
    changes = [change for change, _ in planned]
    if not write:
        return {"changes": changes}
    if only is not None and not set(only) <= {change["id"] for change in changes}:
        message = "A file has changed since the preview, so nothing was written. Try again to see the change as it is."
        raise SaarthiError("conflict", message)
    for change, make in planned:
        if make and (only is None or change["id"] in only):
            # One process at a time, or the second would record the first one's entry as the user's.
            with _reporting_to(change), locked(host.paths, host.paths.state / "connecting"):
                make(change)
    return {"changes": changes}


def _change(agent: Agent, *notes: str) -> AgentChange:
    return {
        "id": agent.id,
        "agent": agent.id,
        "name": agent.name,
        "files": [],
        "imports": [],
        "notes": list(notes),
        "written": False,
    }


@contextmanager
def _reporting_to(change: AgentChange) -> Iterator[None]:
    """One agent's broken file does not hold up the others."""
    try:
        yield
    except SaarthiError as error:
        change["error"] = error.message


def _draft(host: Host, place: Place) -> Draft:
    return Draft(host, place, record_store(host.paths).load().files.get(str(place.file)))


def _identify(change: AgentChange, draft: Draft) -> None:
    """By the changed lines alone, as a running agent keeps writing to other parts of its file."""
    lines = [line for each in change["files"] for line in each["diff"].splitlines() if line.startswith(("+", "-"))]
    imports = [entry["id"] for entry in moving.entries_of(change["imports"])]
    change["id"] = digest([change["agent"], str(draft.place.file), lines, imports])[:16]


def _plan_connecting(host: Host, agent: Agent, scope: Scope, choices: Choices, *, named: bool) -> _Planned:
    if not named and is_served_by_editor(host, agent):
        return _change(agent, "Saarthi's extension offers the gateway to its chat already."), None
    if not named and scope == "project" and not agent.project_files:
        return _change(agent, "It has no project file, so it was left out."), None
    change = _change(agent)
    with _reporting_to(change):
        place = place_to_connect(host, agent, scope, record_store(host.paths).load())
        draft = _draft(host, place)
        change["imports"] = moving.own_servers(draft) if choices.move else []
        entries = moving.entries_of(change["imports"])
        _link(change, draft, choices, [entry for entry in entries if "skipped" not in entry or entry.get("present")])
        _identify(change, draft)
        return change, partial(_make_connection, host, place, choices)
    return change, None


def _link(change: AgentChange, draft: Draft, choices: Choices, served: list[ImportEntry]) -> None:
    flags = linking.link(draft, choices)
    moved = moving.switch_off(draft, served, flags.profile)
    change["files"] = draft.changes()
    notes = moving.notes_on_moving(draft, moving.entries_of(change["imports"]), moved)
    change["notes"] = [*linking.notes_on_linking(draft, flags), *notes] if change["files"] else ["It is connected."]


def _make_connection(host: Host, place: Place, choices: Choices, change: AgentChange) -> None:
    shown = [entry["id"] for entry in moving.entries_of(change["imports"])]
    # Only what Saarthi is seen to have is switched off. An earlier agent may just have taken the name.
    draft = _draft(host, place)
    now = moving.entries_of(moving.own_servers(draft, write=shown)) if shown else []
    _link(change, draft, choices, [entry for entry in now if entry.get("present") and entry["id"] in shown])
    if change["files"]:
        # The record comes first. Undoing a step that was never written changes nothing.
        with record_store(host.paths).change() as records:
            records.files[str(place.file)] = draft.record
        draft.write()
    change["written"] = bool(change["files"]) or any(
        "skipped" not in each for each in moving.entries_of(change["imports"])
    )


def _plan_disconnecting(host: Host, place: Place, *, named: bool) -> _Planned | None:
    change = _change(place.agent)
    recorded = str(place.file) in record_store(host.paths).load().files
    with _reporting_to(change):
        draft = _draft(host, place)
        if not recorded and not place.gateways(draft.main.value):
            return None
        change["notes"] = linking.unlink(draft)
        change["files"] = draft.changes()
        _identify(change, draft)
        return (change, partial(_make_disconnection, host, place)) if change["files"] else None
    # A broken file of an agent that nobody connected or named is none of Saarthi's business.
    return (change, None) if recorded or named else None


def _make_disconnection(host: Host, place: Place, change: AgentChange) -> None:
    draft = _draft(host, place)
    linking.unlink(draft)
    draft.write()
    with record_store(host.paths).change() as records:
        records.files.pop(str(place.file), None)
    change["written"] = True
