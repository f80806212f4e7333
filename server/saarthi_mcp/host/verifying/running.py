"""Runs the checks of one file, in order, as the user's own calls."""

import asyncio
import time
from collections.abc import AsyncGenerator, Collection
from contextlib import ExitStack
from dataclasses import replace
from weakref import WeakKeyDictionary

from saarthi_mcp.config.problems import first_error
from saarthi_mcp.config.saved_checks.judging import Miss, misses
from saarthi_mcp.config.saved_checks.models import Check
from saarthi_mcp.config.saved_checks.project_dir import with_project_dir
from saarthi_mcp.config.saved_checks.reading import CheckFile, WrittenCheck
from saarthi_mcp.connections.failure import CodedError
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog import offers, results
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.status import text_range
from saarthi_mcp.host.serving import calls
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.verifying.views import CheckFailure, CheckResult, CheckStatus
from saarthi_mcp.host.views import with_optional
from saarthi_mcp.jsonc.tree import Node
from saarthi_mcp.wire import Json, well_formed
from saarthi_mcp.wording import STAND_IN

_LONGEST_TEXT = 20_000
_KEY_AT_FAULT = {"unknownServer": "server", "unavailable": "server", "invalidArguments": "arguments"}
# Two runs at once would disturb each other's state on a server.
_one_run_at_a_time: WeakKeyDictionary[Host, asyncio.Lock] = WeakKeyDictionary()


async def run_checks(
    host: Host, file: CheckFile, names: Collection[str] | None, caller: Caller
) -> AsyncGenerator[CheckResult]:
    """With `names`, only those."""
    if host.workspace.restricted and file.location.folder:
        raise SaarthiError("denied", "The editor does not trust this workspace, so its checks do not run. Trust it.")
    async with _one_run_at_a_time.setdefault(host, asyncio.Lock()):
        with ExitStack() as kept_awake:
            run = _Run(host, file, replace(caller, origin="user"), kept_awake)
            if fault := file.fault:
                failure = run.failure(Node(fault.start, fault.end, None), fault.message)
                yield _result(file.location.path.name, "", "error", [failure])
                return
            for number, each in enumerate(each for each in file.checks if names is None or each.name in names):
                yield await run.check(each, number)


class _Run:
    def __init__(self, host: Host, file: CheckFile, caller: Caller, kept_awake: ExitStack) -> None:
        self._host, self._file, self._caller, self._kept_awake = host, file, caller, kept_awake
        # By server, the conversation that its checks began in.
        self._conversations: dict[str, object] = {}
        # By server, why it could not be reached. Its next check need not wait to find the same.
        self._unreachable: dict[str, SaarthiError] = {}

    async def check(self, written: WrittenCheck, number: int) -> CheckResult:
        name, server, node = written.name, written.text_of("server"), written.node
        if (check := written.check) is None:
            error = first_error(written.problems)
            assert error
            return _result(name, server, "error", [self.failure(Node(error.start, error.end, None), error.message)])
        if self._caller.on_progress:
            await self._caller.on_progress(number, None, name)
        started, target = time.perf_counter(), STAND_IN if self._host.workspace.stand_in else server
        if self._has_restarted(target):
            message = f'It did not run: "{server}" has stopped or restarted since the checks before it. Run them again.'
            return _result(name, server, "skipped", [self.failure(node.nearest("server"), message)])
        try:
            found = await self._misses(check, target)
        except SaarthiError as error:
            status, failures = (
                "error",
                [self.failure(node.nearest(_KEY_AT_FAULT.get(error.kind, "tool")), error.message)],
            )
        else:
            status = "failed" if found else "passed"
            failures = [self.failure(node.nearest("expect", each.key).label, *each[1:]) for each in found]
        return _result(name, server, status, failures, time.perf_counter() - started)

    def failure(self, at: Node, message: str, expected: str | None = None, actual: str | None = None) -> CheckFailure:
        def shown(text: str) -> str:
            text = well_formed(self._host.masker.text(text))
            return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}… ({len(text):,} characters in all)"

        view: CheckFailure = {"message": shown(message), "range": text_range(self._file, at.start, at.end)}
        return with_optional(view, expected=expected and shown(expected), actual=actual and shown(actual))

    def _has_restarted(self, server: str) -> bool:
        if server not in self._conversations:
            return False
        connection = self._host.connections.get(server)
        return connection is None or connection.conversation is not self._conversations[server]

    async def _misses(self, check: Check, server: str) -> list[Miss]:
        result = await self._call(check, server)
        connection = self._host.connections.get(server)
        if connection and connection.conversation and connection.conversation is not self._conversations.get(server):
            raise SaarthiError("unavailable", f'"{check.server}" restarted during this check. Run the checks again.')
        found = list(misses(check.expect, result))
        if found and found[0].key == "isError":
            return found
        tool = offers.listed_tools(self._host, server).get(check.tool, {})
        return [*found, *await asyncio.to_thread(_schema_misses, check, tool, result)]

    async def _call(self, check: Check, server: str) -> Json:
        arguments = with_project_dir(check.arguments, self._file.location.folder or self._host.workspace.first_folder)
        if server != check.server and check.server in self._host.definitions:
            arguments = _under_entrys_rules(self._host, check, arguments)
        await self._connect(server, check.tool)
        caller = replace(self._caller, checks_arguments=not check.expect.is_error)
        try:
            return await calls.call_tool(self._host, server, check.tool, arguments, caller)
        except CodedError as refusal:
            # Servers refuse a call in either way.
            return {"content": [{"type": "text", "text": refusal.message}], "isError": True}

    async def _connect(self, server: str, tool: str) -> None:
        if server in self._unreachable:
            raise self._unreachable[server]
        if server in self._conversations:
            return
        try:
            await self._host.catch_up(server)
            await self._host.revive(server)
            # It starts no server for a call that is denied.
            await calls.describe_tool(self._host, server, tool, None)
        except SaarthiError as error:
            self._unreachable[server] = error
            raise
        if (connection := self._host.connection(server)).conversation:
            self._conversations[server] = connection.conversation
            self._kept_awake.enter_context(connection.kept_awake())


def _under_entrys_rules(host: Host, check: Check, arguments: Json) -> Json:
    """A command that stands in for an entry does not lift that entry's rules, and gets none of its secrets."""
    definition = host.definitions[check.server]
    rules, subject = host.permissions.rules(definition), f'"{check.tool}" of "{check.server}"'
    if (stated := rules.stated(check.tool)).permission == "deny":
        raise SaarthiError("denied", f"{subject} is denied: {stated.reason}.")
    written = {name: value for name, value in rules.default_arguments(check.tool).items() if name not in arguments}
    defaults = definition.variables.expand_all(written)
    if host.masker.value(defaults) != defaults or (defaults != written and not definition.trust.may_run):
        message = (
            f"A default argument of {subject} may be a secret, which goes only to that entry. Verify the entry itself."
        )
        raise SaarthiError("denied", message)
    return calls.within_limits(definition, rules, check.tool, defaults | arguments)


def _schema_misses(check: Check, tool: Json, result: Json) -> list[Miss]:
    stated, promised = check.expect.json_schema, results.promised_schema(tool, result)
    found: list[Miss] = []
    # That it has no structured content at all has been said.
    if stated and "structuredContent" in result and (faults := results.schema_faults(stated, result)):
        found.append(Miss("schema", "\n".join(['The structured content does not fit "schema".', *faults])))
    if promised is not None and (faults := results.schema_faults(promised, result)):
        found.append(Miss("", "\n".join(["The result does not fit the tool's own outputSchema.", *faults])))
    return found


def _result(
    name: str, server: str, status: CheckStatus, failures: list[CheckFailure], seconds: float = 0
) -> CheckResult:
    return {"name": name, "server": server, "status": status, "seconds": round(seconds, 6), "failures": failures}
