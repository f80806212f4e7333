"""Walks through the steps to a working server, and names the one that fails."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import cast

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.config.values.launch import RemoteLaunch, StdioLaunch
from saarthi_mcp.config.values.urls import origin
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.failure import SignInNeeded, Step
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.status import entry_place, missing_secrets, state_of
from saarthi_mcp.host.reloading import reads_afresh
from saarthi_mcp.host.state.definitions import Definition, folder_key
from saarthi_mcp.host.views import State, TestReport, TestStep

_STEP_OF_CODE: dict[str, Step] = {"unset-variable": "variables", "invalid-url": "address"}
_VAGUE_NAMES = {
    "run",
    "do",
    "call",
    "execute",
    "get",
    "set",
    "process",
    "handle",
    "tool",
    "action",
    "main",
    "query",
    "data",
}
_MOST_ADVICE = 50
_OTHER_LISTS_SECONDS = 5
# Someone is watching, so a running server does not get all of a long timeout.
_ANSWER_SECONDS = 10


async def first_attempts(host: Host, names: Collection[str]) -> None:
    """Starts the servers and waits for each to connect or fail, without sitting through the retries."""

    async def attempt(name: str) -> None:
        while (connection := host.connections.get(name)) and not connection.tried:
            connection.start()
            await connection.changed()

    await asyncio.gather(*map(attempt, names))


@reads_afresh
async def test_server(host: Host, name: str, scope: Scope | None = None, folder: Path | None = None) -> TestReport:  # noqa: PT028
    """A running server is asked, and not started a second time. One that failed is tried again."""
    definition = host.definition(name)
    if scope and not _is_in(definition.location, scope, folder):
        return _hidden_report(host, definition, scope, folder)
    if connection := host.connections.get(name):
        passed = _passed_steps(host, definition, connection)
        if silence := await connection.check_alive(min(connection.config.timeout, _ANSWER_SECONDS)):
            return _report(host, name, connection.state, _steps(passed, "handshake", silence.message))
        await connection.list_tools_now()
        is_refused = isinstance(connection.list_faults.get("tools"), SignInNeeded)
        if is_refused or connection.state in ("failed", "needsSignIn", "retrying"):
            host.restart(name)
    await first_attempts(host, [name])
    with suppress(TimeoutError):
        others = (offers.settle_lists(host, kind, [name]) for kind in ("resources", "prompts"))
        await asyncio.wait_for(asyncio.gather(*others), _OTHER_LISTS_SECONDS)
    definition, connection = host.definition(name), host.connections.get(name)
    state, cause = state_of(host, definition)
    why = cause["message"] if cause else definition.block.message if definition.block else ""
    passed = _passed_steps(host, definition, connection)
    failed = _failed_step(definition, connection, passed)
    catalog = connection.catalog if connection and not failed else None
    report = _report(host, name, state, _steps(passed, failed, why), catalog)
    return {**report, "missingSecrets": missing} if (missing := missing_secrets(definition)) else report


def _is_in(location: Location, scope: Scope, folder: Path | None) -> bool:
    is_elsewhere = folder and location.folder and folder_key(folder) != folder_key(location.folder)
    return location.scope == scope and not is_elsewhere


def _hidden_report(host: Host, winner: Definition, scope: Scope, folder: Path | None) -> TestReport:
    name, files = winner.name, (source.good for source in host.resolution.sources)
    file = next(
        (each for each in files if each and _is_in(each.location, scope, folder) and name in each.entries), None
    )
    if file is None:
        raise SaarthiError("unknownServer", f'There is no {scope} entry "{name}" here, only in {winner.location.path}.')
    message = (
        f'The {scope} entry was not tested: {winner.location.path} also has "{name}", and hides it here. '
        "Rename one of the two to use both."
    )
    report = _report(host, name, "idle", [{"step": "config", "status": "failed", "message": message}])
    return {**report, "hidden": entry_place(file, file.entries[name])}


def _report(host: Host, name: str, state: State, steps: list[TestStep], catalog: Catalog | None = None) -> TestReport:
    return {
        "server": name,
        "ok": all(each["status"] == "ok" for each in steps),
        "state": state,
        "steps": [{**each, "message": host.masker.text(each["message"])} for each in steps],
        "toolCount": len(catalog.tools) if catalog else 0,
        "advice": [host.masker.text(each) for each in islice(_advice(catalog), _MOST_ADVICE)] if catalog else [],
    }


def _steps(passed: dict[Step, str], failed: Step | None, cause: str) -> list[TestStep]:
    order = list(passed)
    reached = order.index(failed) if failed else len(order)
    steps = [TestStep(step=step, status="ok", message=passed[step]) for step in order[:reached]]
    if failed:
        steps.append({"step": failed, "status": "failed", "message": cause})
    return steps + [TestStep(step=step, status="skipped", message="") for step in order[reached + 1 :]]


def _failed_step(definition: Definition, connection: Connection | None, steps: Collection[Step]) -> Step | None:
    block = definition.block
    if connection is None and block:
        failed = "command" if block.state == "failed" else _STEP_OF_CODE.get(block.code, "config")
    elif connection and connection.failure and connection.state != "ready":
        failed = connection.failure.step
    elif connection and connection.list_faults:
        failed = "tools"
    else:
        return None
    # The report has no step for a lost connection or a failed request.
    return cast(Step, failed) if failed in steps else "handshake"


def _passed_steps(host: Host, definition: Definition, connection: Connection | None) -> dict[Step, str]:
    """This server's steps in order, each with what to say if it went well."""
    launch, names = definition.launch, [each.name for each in definition.references]
    steps: dict[Step, str] = {
        "config": str(definition.location.path),
        "variables": f"uses {', '.join(dict.fromkeys(names))}" if names else "none used",
    }
    if isinstance(launch, RemoteLaunch) or (launch is None and "url" in definition.entry.fields):
        url = launch.url if launch else ""
        steps["address"] = origin(url) if launch and not definition.block else ""
        if url.lower().startswith("https"):
            steps["tls"] = "the certificate is trusted"
        steps["sign-in"] = _how_signed_in(host, definition)
    else:
        steps["command"] = launch.command if isinstance(launch, StdioLaunch) else ""
    steps["handshake"], steps["tools"] = "answered", ""
    if connection and connection.is_connected and connection.catalog:
        steps["handshake"] = f"protocol {connection.protocol_version} over {connection.transport}"
        if connection.was_already_running:
            steps["handshake"] += f", with the shared process {connection.pid} that was already running"
        steps["tools"] = f"{len(connection.catalog.tools)} listed"
    return steps


def _how_signed_in(host: Host, definition: Definition) -> str:
    launch = definition.launch
    if not isinstance(launch, RemoteLaunch):
        return "not asked for"
    if launch.authorizes_itself:
        return "credentials from the config"
    record = host.sign_in_service.record(launch)
    signed_in = (record and record.signed_in_at) or launch.oauth.is_unattended
    return "signed in" if signed_in else "not asked for"


def _advice(catalog: Catalog) -> Iterator[str]:
    yield from (f"{name}: set aside, because of {fault}." for name, fault in catalog.set_aside.items())
    spellings = Counter(_letters(name) for name in catalog.tools)
    for name, tool in catalog.tools.items():
        description = (tool.get("description") or "").strip()
        if not description:
            yield f"{name}: has no description. Say what it does and when to use it."
        elif _letters(description) == _letters(name) or (description.isascii() and len(description.split()) < 3):
            yield f"{name}: its description is vague. Say what it does and when to use it."
        parameters = tool["inputSchema"].get("properties", {})
        if bare := [
            key for key, each in parameters.items() if not (isinstance(each, dict) and each.get("description"))
        ]:
            yield f"{name}: parameters without a description: {', '.join(bare)}."
        if spellings[_letters(name)] > 1:
            yield f"{name}: its name is ambiguous, as another tool's differs only in case or separators."
        elif len(name) < 3 or name.lower().rstrip("0123456789") in _VAGUE_NAMES:
            yield f"{name}: its name is ambiguous. Use a verb and its object, such as read_file."


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
