"""Commands that connect other agents to the gateway."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from saarthi_mcp.cli.editing import import_preview
from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import confirm, indented, interactive, say, table, warn
from saarthi_mcp.config.agents.table import AGENTS
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.host.connecting.views import AgentChange, AgentChanges, AgentList, AgentStatus


async def connect(run: Invocation) -> bool:
    options = run.options
    choices = {"search": options.search, "profile": options.profile, "move": options.move, "askIn": options.ask_in}
    nothing = f"No agent was found. Name one to connect it anyway: {', '.join(AGENTS)}."
    return await _change(run, "Connect", nothing, **choices)


async def disconnect(run: Invocation) -> bool:
    return await _change(run, "Disconnect", "No agent is connected.")


async def _change(run: Invocation, verb: str, nothing: str, **choices: Any) -> bool:
    options, method = run.options, f"{verb.lower()}Agents"
    for name in options.agents:
        if name not in AGENTS:
            raise UsageError(
                f'There is no agent "{name}".{did_you_mean(name, AGENTS)} The ids are {", ".join(AGENTS)}.'
            )
    params = {"agents": options.agents, "scope": options.scope, **choices}
    preview: AgentChanges = await run.request(method, **params)
    result, wanted = preview, list(filter(_has_work, preview["changes"]))
    if not options.json:
        say("\n".join(line for change in preview["changes"] for line in _preview(change)) or nothing)
    # This lifts an agent's own prompts, so silence is not a yes.
    unconfirmed = bool(wanted) and not (options.dry_run or options.yes or interactive())
    question = f"{verb} {_names(wanted)}?"
    if wanted and not options.dry_run and (options.yes or (interactive() and await confirm(question))):
        result = await run.request(method, **params, write=True, only=[change["id"] for change in wanted])
    run.report(result, lambda _: _summary(verb, preview, result))
    if unconfirmed:
        warn("error: There is no terminal to confirm on. Add --yes to make this change.")
    return not unconfirmed and not any("error" in change for change in result["changes"])


def _has_work(change: AgentChange) -> bool:
    imports = (entry for source in change["imports"] for entry in source["entries"] if "skipped" not in entry)
    return "error" not in change and bool(change["files"] or any(imports))


def _names(changes: list[AgentChange]) -> str:
    return ", ".join(dict.fromkeys(change["name"] for change in changes))


def _preview(change: AgentChange) -> Iterator[str]:
    yield change["name"]
    if "error" in change:
        yield indented(f"error: {change['error']}", "  ")
    else:
        yield from (indented(file["diff"], "  ") for file in change["files"])
        yield from (indented(line, "  ") for line in import_preview(change["imports"]))
        yield from (indented(note, "  ") for note in change["notes"])
    yield ""


def _summary(verb: str, preview: AgentChanges, result: AgentChanges) -> Iterator[str]:
    shown = {change["id"]: change for change in preview["changes"]}
    for change in result["changes"]:
        before = shown.get(change["id"], change)
        if "error" in change and "error" not in before:
            yield f"{change['name']}: error: {change['error']}"
        yield from (f"{change['name']}: {note}" for note in change["notes"] if note not in before["notes"])
    written = [change for change in result["changes"] if change["written"]]
    yield f"{verb}ed {_names(written)}. An agent sees that at its next start." if written else "Nothing was written."


async def list_agents(run: Invocation) -> bool:
    result: AgentList = await run.request("listAgents", check=True)
    agents = result["agents"]
    problems = [
        f"{agent['id']}: {each['problem']}"
        for agent in agents
        for each in (agent, *agent["links"])
        if "problem" in each
    ]
    rows = [("AGENT", "STATE", "LAST CALL", "CONFIG"), *map(_row, agents)]
    run.report(result, "\n".join([*table(rows), *([""] if problems else []), *problems]))
    return not problems


def _row(agent: AgentStatus) -> tuple[str, ...]:
    last = "never" if agent["state"] == "connected" else ""
    if call := agent.get("lastCall"):
        when = f"{datetime.fromisoformat(call['time']).astimezone():%Y-%m-%d %H:%M}"
        last = f"{when} {call['server']} {call['tool']} ({call['outcome']})"
    places = [link["file"] for link in agent["links"]] + (["by the extension"] if agent["servedByEditor"] else [])
    return agent["id"], agent["state"], last, ", ".join(places)
