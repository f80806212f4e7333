"""Calls to servers. The rules run in here, so no front end can skip them."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, get_args

from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.config.values.launch import Launch
from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.failure import Failure, SignInNeeded
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog.arguments import require_fit, require_sendable
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.signin import sign_in
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.permissions import is_read_only
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest, PastCall, with_optional
from saarthi_mcp.policy.grants import Remember
from saarthi_mcp.policy.rules import Decision
from saarthi_mcp.wire import Json

if TYPE_CHECKING:
    from saarthi_mcp.connections.sdk.opening import Live

_RESENDS = 1


@dataclass(frozen=True)
class _Shown:
    """What an approval is given for. If any of it changes before the call is sent, the answer is void."""

    identity: str
    launch: Launch
    tool: Json
    arguments: Json


async def call_tool(host: Host, server: str, tool: str, arguments: Json, caller: Caller) -> Json:
    require_sendable(arguments)
    record: PastCall = {
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "origin": caller.origin,
        "server": host.definition(server).name,
        "tool": tool,
        "arguments": arguments,
        "defaulted": [],
        "argumentsCut": False,
        "decision": "none",
        "outcome": "cancelled",
        "duration": 0,
    }
    try:
        result = await _ToolCall(host, record, arguments, caller).run()
        record["outcome"] = "toolError" if result.get("isError") else "ok"
        return result
    except SaarthiError as error:
        record["outcome"] = error.kind
        raise SaarthiError(error.kind, host.masker.text(error.message)) from None
    finally:
        host.recorder.record(record)


class _ToolCall:
    def __init__(self, host: Host, record: PastCall, arguments: Json, caller: Caller) -> None:
        self._host, self._record, self._given, self._caller = host, record, arguments, caller
        self._server, self._tool = record["server"], record["tool"]
        self._approved: _Shown | None = None

    async def run(self) -> Json:
        if self._stated().permission != "deny":
            await self._host.revive(self._server)
        return await _resending(self._host, self._server, self._caller, self._cleared, self._send)

    def _stated(self) -> Decision:
        host = self._host
        return host.permissions.rules(host.definition(self._server), self._caller.profile).stated(self._tool)

    async def _send(self, live: "Live", call: Call) -> Json:
        started = time.perf_counter()
        try:
            return await live.call_tool(self._tool, self._record["arguments"], call)
        finally:
            self._record["duration"] = round(time.perf_counter() - started, 6)

    async def _cleared(self) -> Connection:
        """Returns without a pause after the last check, so nothing can change before the call is sent."""
        host = self._host
        while True:
            host.connection(self._server)
            self._refuse_if_denied(self._stated())
            connection = await host.connected(self._server)
            if live := connection.live:
                await live.lister.refresh("tools", for_call=self._tool in live.lister.catalog.tools)
                await live.lister.settle("tools")
            if connection.live is not live:
                continue
            shown, decision = self._check(connection)
            leave_to_caller = (
                self._caller.confirms_itself and decision.rule != "changed" and not is_read_only(shown.tool)
            )
            if shown == self._approved:
                return connection
            if decision.permission == "allow" or self._caller.origin == "user" or leave_to_caller:
                self._record["decision"] = "allowed"
                return connection
            await self._ask(shown, decision)

    def _check(self, connection: Connection) -> tuple[_Shown, Decision]:
        host, definition, catalog = self._host, self._host.definition(self._server), connection.catalog
        assert catalog
        if self._tool not in catalog.tools:
            fault = catalog.set_aside.get(self._tool)
            hint = did_you_mean(self._tool, catalog.tools) or f" See them with: saarthi-mcp tools {self._server}"
            hint = f" It was set aside: {fault}." if fault else hint
            raise SaarthiError("unknownTool", f'"{self._server}" has no tool "{self._tool}".{hint}')
        tool, rule = catalog.tools[self._tool], definition.config.tools.get(self._tool)
        if host.permissions.lacks_pins(definition):
            host.note_tools(self._server)
        unlisted = connection.live and connection.live.lister.unconfirmed_tools
        doubt = unlisted and f"the server announced a change to its tools, and failed to list them. {unlisted.message}"
        decision = host.permissions.decide(definition, tool, self._caller.profile, doubt and doubt.rstrip("."))
        self._refuse_if_denied(decision)
        rules = host.permissions.rules(definition, self._caller.profile)
        defaults = definition.variables.expand_all(rules.default_arguments(self._tool))
        # Models send null for an argument that they leave out.
        given = {name: value for name, value in self._given.items() if value is not None or name not in defaults}
        arguments = self._record["arguments"] = defaults | given
        self._record["defaulted"] = [name for name in defaults if name not in given]
        require_fit(tool, arguments)
        if rule and rule.scopes:
            sign_in.require_scopes(host, definition, rule.scopes)
        return _Shown(definition.identity, connection.launch, tool, arguments), decision

    def _refuse_if_denied(self, decision: Decision) -> None:
        if decision.permission == "deny":
            self._record["decision"] = "denied"
            message = f'"{self._tool}" of "{self._server}" is denied: {decision.reason}. Only the user can change that.'
            raise SaarthiError("denied", message)

    async def _ask(self, shown: _Shown, decision: Decision) -> None:
        host, definition = self._host, self._host.definition(self._server)
        rules = host.permissions.rules(definition, self._caller.profile)
        scopes: list[Remember] = list(get_args(Remember)) if rules.can_remember(self._tool) else []
        request: ApprovalRequest = with_optional(
            {
                "server": self._server,
                "tool": self._tool,
                "arguments": host.masker.value(shown.arguments),
                "remember": scopes,
                "reason": host.masker.text(decision.reason),
                "offerAuto": rules.mode == "ask" and bool(scopes),
            },
            change=host.permissions.change(definition, shown.tool) if decision.rule == "changed" else None,
        )
        try:
            answer = await ask_user(self._caller, request, _how_to_allow(self._tool, decision))
        except SaarthiError:
            self._record["decision"] = "refused"
            raise
        self._approved, self._record["decision"] = shown, "approved"
        try:
            self._keep(answer, request, definition, shown.tool)
        except SaarthiError as error:
            host.user.tell(f"The call goes ahead, but your choice was not fully saved. {error.message}")

    def _keep(self, answer: ApprovalAnswer, request: ApprovalRequest, definition: Definition, tool: Json) -> None:
        host, scope = self._host, answer.get("remember")
        if scope != "once" and scope in request["remember"]:
            host.permissions.remember(definition, tool, scope)
        elif "change" in request or host.permissions.pins.fault:
            host.permissions.accept(definition, [tool])
        else:
            return
        host.reload()
        if answer.get("enableAuto") and request["offerAuto"]:
            editing.update_settings(host, {"mode": "auto"})


async def ask_user(caller: Caller, request: ApprovalRequest, otherwise: str) -> ApprovalAnswer:
    """Returns only if the user allows it."""
    answer = await caller.approve(request) if caller.approve else None
    subject = f'"{request["tool"]}" of "{request["server"]}"'
    if answer is None:
        raise SaarthiError("denied", f"{subject} needs the user's approval, and this client cannot ask. {otherwise}")
    if not answer["allow"]:
        reason = answer.get("reason")
        raise SaarthiError(
            "denied", f"The user refused {subject}" + (f": {reason}" if reason else ". Ask them how to go on.")
        )
    return answer


def _how_to_allow(tool: str, decision: Decision) -> str:
    if decision.rule in ("default", "mode"):
        return (
            'To allow it, the user can turn on auto-approval ("mode": "auto" in the settings of mcp_settings.json) '
            f'and add "{tool}" to the server\'s "alwaysAllow".'
        )
    return (
        f"It is asked about because {decision.reason}. "
        'The user can review it with auto-approval and "alwaysAllow" in the editor.'
    )


async def request(host: Host, server: str, method: str, params: Json, caller: Caller) -> Json:
    """Resources, prompts and completions need no approval, but a denied server's are refused."""

    async def cleared() -> Connection:
        refuse_denied_server()
        connection = await host.connected(server)
        refuse_denied_server()
        return connection

    def refuse_denied_server() -> None:
        host.connection(server)
        if refusal := host.permissions.rules(host.definition(server), caller.profile).server_refusal:
            raise SaarthiError("denied", f'"{server}" is denied: {refusal.reason}. Only the user can change that.')

    async def send(live: "Live", call: Call) -> Json:
        if method == "completion/complete" and not (live.lister.offers("completions") or live.session.version < "2025"):
            return {"completion": {"values": []}}
        return await live.session.request(method, params, call)

    require_sendable(params)
    try:
        await host.revive(server)
        return await _resending(host, server, caller, cleared, send)
    except SaarthiError as error:
        raise SaarthiError(error.kind, host.masker.text(error.message)) from None


async def _resending(
    host: Host,
    server: str,
    caller: Caller,
    cleared: Callable[[], Awaitable[Connection]],
    send: Callable[["Live", Call], Awaitable[Json]],
) -> Json:
    """Sends again only what certainly never ran."""
    caller, resends = caller.masked(host.masker), 0
    while True:
        connection = await cleared()
        assert connection.live
        call = Call(connection.config.timeout, caller.on_progress, partial(caller.ask_for_input, server))
        try:
            return await send(connection.live, call)
        except SignInNeeded as need:
            raise sign_in.report_need(host, server, need) from None
        except Failure as failure:
            if not failure.never_ran or resends == _RESENDS:
                raise SaarthiError(failure.kind, f'"{server}": {failure.message}') from None
            resends += 1
            await asyncio.sleep(0)
