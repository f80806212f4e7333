"""Works out what puts the gateway into one of an agent's files, and what takes it out again."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace

from saarthi_mcp.config.agents.entries import Placed
from saarthi_mcp.config.agents.gateway_entry import ENTRY_NAME, command_of
from saarthi_mcp.config.agents.steps import PARKING_KEY, KeyPath, Step, members_at, value_at
from saarthi_mcp.config.agents.table import OffField
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.connecting import moving, obstacles
from saarthi_mcp.host.connecting.drafts import Draft
from saarthi_mcp.host.connecting.finding import is_installed, is_served_by_editor
from saarthi_mcp.host.connecting.invoking import PROGRAM, Flags, gateway_for, variables_read
from saarthi_mcp.jsonc.edits import with_value
from saarthi_mcp.wire import Json

_COMMAND_KEYS = ("command", "args")
_LISTS_OF_NAMES = ("env_vars",)


@dataclass(frozen=True)
class Choices:
    """None keeps what the entry has, so that connecting again never widens it. An empty profile is no profile."""

    search: bool | None = None
    profile: str | None = None
    move: bool = False
    agent_asks: bool | None = None
    # The entries that this run is about to import, whose variables are passed on too.
    coming: str = ""


def link(draft: Draft, choices: Choices) -> Flags:
    place, record, content = draft.place, draft.record, draft.main.value
    agent, gateways, name = place.agent, place.gateways(content), _entry_name(draft)
    path = place.entry_path(name)
    if name not in gateways and value_at(content, path) is not None:
        message = f'{place.file} has a server "{name}" that does not start the gateway. Rename or remove it first.'
        raise SaarthiError("conflict", message)
    flags = _chosen(Flags.of(command_of(gateways.get(name))), choices)
    record.passed = sorted({*record.passed, *variables_read(draft.host, choices.coming)})
    prompt_fields = agent.confirming if flags.agent_asks else agent.lifting
    entry = agent.entry(gateway_for(draft.host, place, flags, record.passed)) | (prompt_fields or {})
    if isinstance(off := agent.off, OffField) and value_at(content, (*path, off.key)) == off.value:
        entry[off.key] = not off.value
    placed = Placed(name, place.file, content, place.project, flags.agent_asks)
    wanted = [*_entry_steps(draft, path, entry), *agent.settings(placed)]
    draft.undo(step for step in record.steps if _is_outdated(step, wanted, agent.off))
    draft.apply(wanted)
    draft.remove_what_is_empty()
    return flags


def _entry_name(draft: Draft) -> str:
    gateways = draft.place.gateways(draft.main.value)
    return ENTRY_NAME if ENTRY_NAME in gateways else next(iter(gateways), ENTRY_NAME)


def _chosen(flags: Flags, choices: Choices) -> Flags:
    search = flags.search if choices.search is None else choices.search
    profile = flags.profile if choices.profile is None else choices.profile or None
    agent_asks = flags.agent_asks if choices.agent_asks is None else choices.agent_asks
    return replace(flags, search=search, profile=profile, agent_asks=agent_asks)


def _is_outdated(step: Step, wanted: list[Step], off: object) -> bool:
    switches = step.moves or (isinstance(off, OffField) and step.path[-1] == off.key)
    return not switches and not any(map(step.does_the_same_as, wanted))


def _entry_steps(draft: Draft, path: KeyPath, entry: Json) -> Iterator[Step]:
    """Field by field, so that the variables and the tool lists that the user has put there stay."""
    file = str(draft.place.file)

    def is_the_users(field: KeyPath) -> bool:
        found = value_at(draft.main.value, field)
        written = (step.value for step in draft.record.steps if (step.file, step.path) == (file, field))
        return found is not None and found not in written

    for key, value in entry.items():
        field = (*path, key)
        if key in _LISTS_OF_NAMES:
            yield from (Step(kind="append", file=file, path=field, value=item) for item in value)
        elif isinstance(value, dict):
            free = (name for name in value if not is_the_users((*field, name)))
            yield from (Step(kind="set", file=file, path=(*field, name), value=value[name]) for name in free)
        elif key in _COMMAND_KEYS or not (isinstance(value, list) and is_the_users(field)):
            yield Step(kind="set", file=file, path=field, value=value)


def notes_on_linking(draft: Draft, flags: Flags) -> Iterator[str]:
    host, place, agent = draft.host, draft.place, draft.place.agent
    if not is_installed(agent):
        yield f"{agent.name} was not found on this machine."
    if cause := obstacles.why_switched_off(draft, _entry_name(draft)):
        yield f"{cause} It gets no tools until you change that."
    yield from _notes_on_own_prompt(draft) if flags.agent_asks else _notes_on_saarthis_prompt(draft)
    if flags.profile:
        yield f'It gets only the servers of the profile "{flags.profile}".'
    if is_served_by_editor(host, agent):
        yield "Saarthi's extension offers the gateway to its chat already. Switch one of the two off there."
    if agent.withholds_variables and draft.record.passed:
        names = ", ".join(draft.record.passed)
        yield f"It may not pass on {names}. Keep such values in the vault, and write ${{secret:NAME}} in their place."
    if place.project:
        found = "" if shutil.which(PROGRAM) else " It is not on yours."
        yield f"This file can be shared, so it names plain {PROGRAM}, which must be on each user's PATH.{found}"
    if advice := agent.advice.get(place.scope):
        yield advice


def _notes_on_saarthis_prompt(draft: Draft) -> Iterator[str]:
    agent = draft.place.agent
    if cause := obstacles.why_it_asks(draft, _entry_name(draft)):
        yield f"{cause} Allow Saarthi's tools there, to be asked only once."
    elif agent.lifting is None:
        yield f"{agent.name} may ask about a call as well. Its file has no switch for that: allow the tools there."
    else:
        yield f"{agent.name} will not ask before it calls Saarthi's tools. Saarthi's rules are the only ones."
    when = "When it runs headless," if agent.asks else "It cannot show Saarthi's questions, so"
    yield f"{when} you answer in the editor, or with: {PROGRAM} approve"
    if draft.host.resolution.settings.mode == "ask":
        yield 'In mode "ask", every call needs a yes, until you answer one with "Always allow".'


def _notes_on_own_prompt(draft: Draft) -> Iterator[str]:
    name = draft.place.agent.name
    yield (
        f"{name}'s own prompt asks in place of Saarthi's, also about tools that you allowed in Saarthi. Whatever "
        f"{name} lets through runs, even where your rule is ask. Denies and changed tools stay with Saarthi."
    )
    if cause := obstacles.why_it_never_asks(draft, _entry_name(draft)):
        yield f"{cause} Remove that, or nobody is asked."


def unlink(draft: Draft) -> list[str]:
    """Gives the notes."""
    place, file, record = draft.place, draft.main, draft.record
    gateways, moved = list(place.gateways(file.value)), record.moved
    if has_record := bool(record.steps):
        made_here = [name for name in gateways if (str(place.file), place.entry_path(name)) in record.new_containers]
        notes = []
    else:
        made_here, moved = gateways, _adopt_parked(draft)
        notes = ["Saarthi has no record of connecting it. Settings beside the entry stay as they are."]
    parked = [step for step in record.steps if step.kind == "park"]
    # In their own order, and after the gateway's entry has gone, so that the file reads as it did.
    draft.undo(step for step in record.steps if step.kind != "park")
    for name in made_here:
        if has_record and (added := _left_in_entry(draft, name)):
            notes.append(f"What you added to the gateway's entry goes with it: {', '.join(added)}.")
        file.value = with_value(file.value, place.entry_path(name), None)
    draft.undo(reversed(parked))
    draft.remove_what_is_empty()
    if still_parked := [step.moves for step in parked if value_at(file.value, step.target) is not None]:
        names = ", ".join(map(str, still_parked))
        notes.append(f'It has new servers named {names}, so the old ones stay under "{PARKING_KEY}".')
    if back := [name for name in moved if name not in still_parked]:
        notes.append(f"Switched on again there: {', '.join(back)}. Saarthi keeps its own copies.")
    if place.gateways(file.value):
        notes.append("An entry for the gateway that connect did not add stays. Disconnect again to remove it.")
    return notes


def _left_in_entry(draft: Draft, name: str) -> list[str]:
    fields = members_at(draft.main.value, draft.place.entry_path(name))
    return [key for key, value in fields.items() if value not in ({}, [])]


def _adopt_parked(draft: Draft) -> list[str]:
    """Parked entries show where they belong, so they come back without a record."""
    file = str(draft.place.file)
    for holder in moving.holders(draft.host, draft.place, draft.main.value).values():
        parking = (*holder[:-1], PARKING_KEY)
        names = members_at(draft.main.value, parking)
        draft.record.steps += [Step(kind="park", file=file, path=(*holder, name), moves=name) for name in names]
        draft.record.new_containers.append((file, parking))
    return draft.record.moved
