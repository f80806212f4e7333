"""Runs another version of a server just long enough to list its tools, and compares them with those in use."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from saarthi_mcp.config.checks.machine import Machine
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.problems import first_error
from saarthi_mcp.config.values.launch import Launch, RemoteLaunch
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.browsing.views import ToolChange, ToolComparison
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage.locking import tool_changes, tools_now
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.wire import Json
from saarthi_mcp.wording import counted, listed


async def compare_tools(host: Host, current: Definition, entry: Entry, secrets: Mapping[str, str]) -> ToolComparison:
    """`secrets` are those that the new entry needs and the vault does not have yet."""
    if current.block:
        raise SaarthiError("unavailable", host.masker.text(f"It cannot be started. {current.block.message}"))
    host.masker.learn(secrets.values())
    launch, config = _launch(host, current, entry, secrets)
    if isinstance(launch, RemoteLaunch) and launch == current.launch:
        return {"summary": "Its address stays the same, so it already has the tools of this version.", "changes": []}
    old, caveat = {}, ""
    try:
        old = await tools_now(host, current.name)
    except SaarthiError:
        caveat = " The version in use could not be listed, so all count as new."
    new = await _tools_of(host, replace(current, launch=launch), config)
    changes = [ToolChange(tool=tool, kind=kind, diff=diff) for tool, kind, diff in tool_changes(old, new)]
    # One line may change in every tool, and must not bury a tool that comes or goes.
    changes.sort(key=lambda each: each["kind"] == "changed")
    kinds = Counter(each["kind"] for each in changes)
    counts = listed([f"{count} {kind}" for kind, count in kinds.items()]) or "none changed"
    return {"summary": f"The new version has {counted(len(new), 'tool')}: {counts}.{caveat}", "changes": changes}


def _launch(host: Host, current: Definition, entry: Entry, secrets: Mapping[str, str]) -> tuple[Launch, ServerConfig]:
    """In the same sandbox, including one that only the user's trust asks for. It is never the shared process."""
    assert entry.config
    config = entry.config.model_copy(update={"sandbox": current.sandbox, "shared": False, "idle_timeout": None})
    variables = replace(current.variables, vault={**current.variables.vault, **secrets})
    launch, problems = Machine(variables, host.resolution.ca_file(host.resolution.settings)).check(entry, config)
    if fault := first_error(problems):
        cause = "Give the secrets that it asks for." if fault.awaits_secret else fault.message
        raise SaarthiError("unavailable", host.masker.text(f"The new version cannot be started. {cause}"))
    assert launch
    return launch, config


async def _tools_of(host: Host, definition: Definition, config: ServerConfig) -> dict[str, Json]:
    assert definition.launch
    context = replace(host.context_for(definition), log=ServerLog(host.masker), sharer=None)
    connection = Connection(definition.launch, config, context, None, lambda _: None)
    try:
        connection.start()
        while not connection.tried:
            await connection.changed()
        if connection.is_connected:
            with suppress(SaarthiError):
                await connection.settle_list("tools")
        fault = connection.failure or connection.list_faults.get("tools")
        if fault or not connection.catalog:
            cause = fault.message if fault else "Try again."
            raise SaarthiError("unavailable", host.masker.text(f"The new version did not list its tools. {cause}"))
        return {name: host.permissions.locks.form(definition, tool) for name, tool in connection.catalog.tools.items()}
    finally:
        if ending := connection.stop():
            await asyncio.wait([ending])
