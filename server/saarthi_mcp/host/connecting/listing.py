"""Reports on each agent: whether it is there and connected, its last call, and whether its command still starts."""

import asyncio
import os
import re
import shutil
import subprocess
from pathlib import Path

from saarthi_mcp.config.agents.gateway_entry import command_of
from saarthi_mcp.config.agents.steps import value_at
from saarthi_mcp.config.agents.table import AGENTS, Agent, OffField
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.connecting import linking, obstacles
from saarthi_mcp.host.connecting.command import own_command
from saarthi_mcp.host.connecting.drafts import Draft
from saarthi_mcp.host.connecting.finding import is_installed, is_served_by_editor, places_of
from saarthi_mcp.host.connecting.invoking import PROGRAM, Flags, program_of
from saarthi_mcp.host.connecting.records import Records, record_store
from saarthi_mcp.host.connecting.views import AgentLink, AgentList, AgentStatus
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.reloading import reads_afresh
from saarthi_mcp.host.views import with_optional

_START_SECONDS = 30


@reads_afresh
async def list_agents(host: Host, *, check: bool) -> AgentList:
    records = record_store(host.paths).read()
    last_calls = {call.get("agent"): call for call in reversed(host.recorder.calls())}
    agents = [with_optional(_status(host, each, records), lastCall=last_calls.get(each.id)) for each in AGENTS.values()]
    helps: dict[tuple[str, ...], str | SaarthiError] = {}
    for agent in agents if check else ():
        for link in filter(_may_be_run, agent["links"]):
            program = tuple(program_of(link["command"]))
            if program not in helps:
                helps[program] = await asyncio.to_thread(_gateway_help, program)
            if fault := _start_fault(link["command"], helps[program]):
                link["problem"] = f"{host.masker.text(fault)} {_remedy(agent['id'], link)}"
    return {"agents": agents}


def _status(host: Host, agent: Agent, records: Records) -> AgentStatus:
    links: list[AgentLink] = []
    faults: list[str] = []
    places = places_of(host, agent)
    for place in places:
        try:
            draft = Draft(host, place, records.files.get(str(place.file)))
            links += [_link(draft, name) for name in place.gateways(draft.main.value)]
        except SaarthiError as error:
            faults.append(error.message)
    served = is_served_by_editor(host, agent)
    status: AgentStatus = {
        "id": agent.id,
        "name": agent.name,
        "state": "connected" if links or served else "found" if is_installed(agent) else "absent",
        "links": links,
        "scopes": list(dict.fromkeys(place.scope for place in places)),
        "servedByEditor": served,
    }
    return with_optional(status, problem=next(iter(faults), None))


def _link(draft: Draft, name: str) -> AgentLink:
    place = draft.place
    command = command_of(value_at(draft.main.stored_value, place.entry_path(name)))
    flags = Flags.of(command)
    link: AgentLink = {
        "scope": place.scope,
        "file": str(place.file),
        "command": draft.host.masker.value(command),
        "search": flags.search,
        "agentAsks": flags.agent_asks,
        "moved": draft.record.moved,
    }
    if _is_switched_off(draft, name):
        link["problem"] = f"It is switched off in {place.agent.name}. Switch it on there."
    elif cause := obstacles.why_switched_off(draft, name):
        link["problem"] = f"{cause} Change that there."
    elif flags.profile and flags.profile not in draft.host.resolution.profiles:
        link["problem"] = f'There is no profile "{flags.profile}", so it gets no tools. Connect it with another.'
    elif missing := _variables_not_passed(draft):
        link["problem"] = f"It does not pass on {', '.join(missing)}. {_remedy(place.agent.id, link)}"
    return with_optional(link, profile=flags.profile)


def _is_switched_off(draft: Draft, name: str) -> bool:
    off, content = draft.place.agent.off, draft.main.stored_value
    return isinstance(off, OffField) and value_at(content, (*draft.place.entry_path(name), off.key)) == off.value


def _variables_not_passed(draft: Draft) -> list[str]:
    """Those that connecting again would add."""
    before = list(draft.record.steps)
    linking.link(draft, linking.Choices())
    added = [step for step in draft.record.steps if step not in before]
    return [name for name in draft.record.passed if any(name in (step.value, step.path[-1]) for step in added)]


def _remedy(agent: str, link: AgentLink) -> str:
    return f"Connect it again: {PROGRAM} connect {agent}{' --scope project' if link['scope'] == 'project' else ''}"


def _may_be_run(link: AgentLink) -> bool:
    """A project's file comes with the repository, so no command of its own choosing is run."""
    program = program_of(link["command"])
    if link["scope"] == "project":
        return program in ([PROGRAM], own_command())
    # Only the agent knows what its variables come to.
    return not any("${" in word or "{env:" in word for word in program)


def _gateway_help(program: tuple[str, ...]) -> str | SaarthiError:
    # On Windows, a relative result is from the current folder, and not from the PATH.
    if not os.path.isabs(found := shutil.which(program[0]) or ""):
        # The cause comes first, as the sidebar cuts a long line.
        cause = (
            f"Its program is gone: {program[0]}" if os.path.isabs(program[0]) else f"{program[0]} is not on the PATH"
        )
        return SaarthiError("unavailable", f"{cause}.")
    try:
        done = subprocess.run(
            [found, *program[1:], "gateway", "--help"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            cwd=Path.home(),
            timeout=_START_SECONDS,
            check=False,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return SaarthiError("unavailable", f"Its command does not start: {error}.")
    if done.returncode:
        last_words = done.stderr.strip().rpartition("\n")[2][:300] or f"exit status {done.returncode}"
        return SaarthiError("unavailable", f"Its command fails: {last_words.rstrip('.')}.")
    return done.stdout


def _start_fault(command: list[str], help_text: str | SaarthiError) -> str | None:
    if isinstance(help_text, SaarthiError):
        return help_text.message
    flags = (word.partition("=")[0] for word in command[len(program_of(command)) :] if re.match(r"--\w", word))
    unknown = [flag for flag in flags if flag not in help_text]
    return f"The Saarthi that it starts does not know {unknown[0]}, and may need an upgrade." if unknown else None
