"""Calls to the user's servers, under the rules."""

import time
from functools import partial
from typing import get_args

from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.connections import apps
from saarthi_mcp.connections.calls import Call, new_ticket
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.asking import approving
from saarthi_mcp.host.asking.approving import Inquiry
from saarthi_mcp.host.asking.prompts import auto_notice
from saarthi_mcp.host.catalog import offers, requirements
from saarthi_mcp.host.catalog.arguments import mismatches, require_fit, require_sendable
from saarthi_mcp.host.catalog.results import with_mismatch_noted
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection import twins
from saarthi_mcp.host.inspection.sandbox_refusals import explanation
from saarthi_mcp.host.serving.recording import Recording
from saarthi_mcp.host.serving.steps import Checked, ToolCall, sending
from saarthi_mcp.host.signin import sign_in
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.permissions import is_read_only
from saarthi_mcp.host.views import ApprovalRequest, PastCall, Tool, with_optional
from saarthi_mcp.policy.grants import Remember
from saarthi_mcp.policy.rules import SHOW_A_CHANGE, Decision, ServerRules
from saarthi_mcp.wire import Json

# Not completions, which come with every keystroke.
_RECORDED = {"resources/read": "resource", "prompts/get": "prompt"}


async def call_tool(host: Host, server: str, tool: str, arguments: Json, caller: Caller) -> Json:
    return await _ServerCall(host, host.definition(server).name, tool, arguments, caller).run()


async def describe_tool(host: Host, server: str, tool: str, profile: str | None) -> Tool | None:
    """Starts the server, as a call would, unless a call would be denied."""
    host.connection(server)
    if _rules(host, server, profile).stated(tool).permission != "deny":
        await host.connected(server)
    return offers.find_tool(host, server, tool, profile)


class _ServerCall(ToolCall):
    _revived = False

    async def check(self) -> tuple[Checked, Decision]:
        connection = await self._connected()
        definition, tool = self.host.definition(self.server), self._find_tool(connection)
        decision = self._decide(definition, connection, tool)
        # Before the arguments, as correcting those would not help.
        self.refuse_if_denied(decision)
        self._refuse_if_hidden(tool)
        arguments = self._within_limits(definition, self._with_defaults(definition, tool))
        if self.caller.checks_arguments:
            require_fit(tool, arguments)
        if scopes := [scope for rule in definition.config.rules_for(self.tool).values() for scope in rule.scopes]:
            sign_in.require_scopes(self.host, definition, scopes)
        if decision.permission == "ask":
            decision = self._decide(definition, connection, tool, arguments)
        return Checked((definition.identity, connection.launch), tool, arguments), decision

    def needs_approval(self, checked: Checked, decision: Decision) -> bool:
        if decision.permission == "allow" or self.caller.origin == "user":
            return False
        confirms = self.caller.confirms_itself and (self.caller.confirms_reads or not is_read_only(checked.tool))
        return decision.rule in SHOW_A_CHANGE or not confirms

    def question(self, checked: Checked, decision: Decision) -> Inquiry:
        host, definition, rules = self.host, self.host.definition(self.server), self._rules()
        # While a file does not parse, its allows do not count and the mode cannot be saved.
        is_broken = rules.entry_file_broken or (rules.global_file_broken and rules.mode == "ask")
        can_remember = rules.can_remember(self.tool) and not is_broken and decision.rule != "lockFile"
        scopes: list[Remember] = list(get_args(Remember)) if can_remember else []
        offers_auto = rules.mode == "ask" and bool(scopes)
        subject = host.permissions.subject(definition, checked.tool, checked.arguments if scopes else None)
        change = host.permissions.change(definition, checked.tool) if decision.rule in SHOW_A_CHANGE else None
        from_lock = None if change else host.permissions.locks.change(definition, checked.tool)
        request: ApprovalRequest = with_optional(
            {
                "server": self.server,
                "tool": self.tool,
                "arguments": host.masker.value(checked.arguments),
                "remember": scopes,
                "reason": host.masker.text(decision.reason),
                "offerAuto": offers_auto,
            },
            change=change or from_lock,
            fromLock=True if from_lock else None,
            fromPage=self.caller.is_page or None,
            autoNotice=auto_notice(host, self.server, self.tool) if offers_auto else None,
            folder=subject.in_folder and subject.in_folder.inside,
        )
        call = [definition.identity, host.connection(self.server).launch.fingerprint, checked.tool, checked.arguments]
        return Inquiry(
            request, call, _how_to_allow(self.tool, decision, rules), subject, partial(self._is_decided, checked)
        )

    async def send(self, checked: Checked) -> Json:
        connection = self.host.connection(self.server)
        call = _call_for(self.host, self.server, self.caller, self.ticket)
        sent_at = time.monotonic()
        try:
            result = await connection.call_tool(self.tool, checked.arguments, call)
        except Failure as failure:
            if failure.code and (
                cause := explanation(self.host, self.server, failure.message, checked.arguments, sent_at)
            ):
                failure.message += f"\n{cause}"
            raise
        blocks = result.get("content") if result.get("isError") else None
        if isinstance(blocks, list) and (
            cause := explanation(self.host, self.server, blocks, checked.arguments, sent_at)
        ):
            return {**result, "content": [*blocks, {"type": "text", "text": cause}]}
        result = with_mismatch_noted(checked.tool, result, self.host.masker)
        return twins.with_clash_explained(self.host, self.server, result)

    def _rules(self) -> ServerRules:
        return _rules(self.host, self.server, self.caller.profile)

    async def _connected(self) -> Connection:
        """A call that the config denies starts no server."""
        if not self._revived and self._rules().stated(self.tool).permission != "deny":
            await self.host.revive(self.server)
        self._revived = True
        while True:
            # Raises for a blocked server, whose cause says more than a denial would.
            self.host.connection(self.server)
            self.refuse_if_denied(self._rules().stated(self.tool))
            connection = await self.host.connected(self.server)
            if await connection.update_tools_for_call(self.tool):
                return connection

    def _find_tool(self, connection: Connection) -> Json:
        catalog = connection.catalog
        assert catalog
        if self.tool in catalog.tools:
            return catalog.tools[self.tool]
        if fault := catalog.set_aside.get(self.tool):
            hint = f" It was set aside: {fault}."
        else:
            hint = did_you_mean(self.tool, catalog.tools) or f" See them with: saarthi-mcp tools {self.server}"
        raise SaarthiError("unknownTool", f'"{self.server}" has no tool "{self.tool}".{hint}')

    def _refuse_if_hidden(self, tool: Json) -> None:
        if self.caller.is_page and not apps.is_visible_to("app", tool):
            self.deny("visibility")
            raise SaarthiError("denied", f'"{self.server}" keeps "{self.tool}" from its pages. Use another tool.')
        may_be_app = self.caller.relayed.draws_apps and apps.is_visible_to("app", tool)
        if not (self.caller.origin == "user" or may_be_app or apps.is_visible_to("model", tool)):
            self.deny("visibility")
            message = f'"{self.server}" keeps "{self.tool}" for its own app, and from models. Use another of its tools.'
            raise SaarthiError("denied", message)

    def _decide(
        self, definition: Definition, connection: Connection, tool: Json, arguments: Json | None = None
    ) -> Decision:
        if self.host.permissions.lacks_pins(definition):
            self.host.note_tools(self.server)
        doubt = None
        if failure := connection.unconfirmed_tools:
            cause = failure.message.rstrip(".")
            doubt = f"the server announced a change to its tools, and failed to list them. {cause}"
        return self.host.permissions.decide(definition, tool, self.caller.profile, doubt, arguments)

    def _with_defaults(self, definition: Definition, tool: Json) -> Json:
        defaults = definition.variables.expand_all(self._rules().default_arguments(self.tool))
        given = {
            name: value
            for name, value in self.arguments.items()
            if value is not None or name not in defaults or self._means_null(tool, name)
        }
        self.record["arguments"] = defaults | given
        self.record["defaulted"] = [name for name in defaults if name not in given]
        return self.record["arguments"]

    def _within_limits(self, definition: Definition, arguments: Json) -> Json:
        try:
            return within_limits(definition, self._rules(), self.tool, arguments)
        except SaarthiError:
            self.deny("require")
            raise

    def _means_null(self, tool: Json, name: str) -> bool:
        """Models send null for an argument that they leave out. A person means it, if the tool takes it."""
        return self.caller.origin == "user" and not mismatches(tool["inputSchema"], {name: None}, partial=True)

    def _is_decided(self, checked: Checked) -> bool:
        """Whether the rules, as they are now, allow or deny the call."""
        connection = self.host.connections.get(self.server)
        if connection is None:
            return False
        permission = self._decide(
            self.host.definition(self.server), connection, checked.tool, checked.arguments
        ).permission
        # A new allow must not set off a call that the user may have stopped.
        return permission == "deny" or (permission == "allow" and not self.caller.cancels_silently)


def within_limits(definition: Definition, rules: ServerRules, tool: str, arguments: Json) -> Json:
    """The arguments as they were judged, and so must be sent."""
    if not (written := rules.requirements(tool)):
        return arguments
    limits = requirements.resolved(written, definition.variables)
    arguments = requirements.with_paths_spelt_out(arguments, limits)
    if breaches := requirements.breaches(arguments, limits):
        opening = f'This call of "{tool}" of "{definition.name}" is denied by a rule on its arguments.'
        raise SaarthiError("denied", "\n".join([opening, *breaches, "Call it with values that fit, or tell the user."]))
    return arguments


def _how_to_allow(tool: str, decision: Decision, rules: ServerRules) -> str:
    if decision.rule == "lockFile":
        return f"It is asked about because {decision.reason}. The user can review that with: saarthi-mcp lock --check"
    if "ask" in rules.project_modes:
        return 'Every call is asked about, because "mode" is "ask" in the project\'s settings.'
    if decision.rule in ("default", "mode"):
        return (
            f'To allow it for good, the user can have "{tool}" in the server\'s "alwaysAllow", with auto-approval on '
            '("mode": "auto" in the settings of mcp_settings.json).'
        )
    return (
        f"It is asked about because {decision.reason}. "
        'The user can review it with auto-approval and "alwaysAllow" in the editor.'
    )


def refuse_denied_server(host: Host, server: str, profile: str | None, record: PastCall | None = None) -> None:
    host.connection(server)
    if refusal := _rules(host, server, profile).server_refusal:
        if record:
            record["decision"], record["rule"] = "denied", refusal.rule
        raise SaarthiError("denied", f'"{server}" is denied: {refusal.reason}. Only the user can change that.')


async def request(host: Host, server: str, method: str, params: Json, caller: Caller, *, recorded: bool = True) -> Json:
    """Resources, prompts and completions need no approval, but a denied server's are refused."""

    async def attempt() -> Json:
        refuse_denied_server(host, server, caller.profile, recording.record)
        connection = await host.connected(server)
        # The rules may have changed during the wait.
        refuse_denied_server(host, server, caller.profile, recording.record)
        send = partial(connection.request, method, params, _call_for(host, server, caller, ticket))
        recording.record["decision"] = "allowed"
        return await (recording.sent(send) if kind else send())

    ticket, kind = new_ticket(), _RECORDED.get(method) if recorded else None
    require_sendable(params)
    name = str(params.get("uri" if kind == "resource" else "name"))
    recording = Recording(host, server, name, params.get("arguments") or {}, caller)
    with_optional(recording.record, kind=kind)
    await host.revive(server)
    run = partial(sending, host, server, attempt)
    return await (recording.whole(run) if kind else run())


def _rules(host: Host, server: str, profile: str | None) -> ServerRules:
    return host.permissions.rules(host.definition(server), profile)


def _call_for(host: Host, server: str, caller: Caller, ticket: int) -> Call:
    caller = caller.masked(host.masker)
    seconds = host.connection(server).config.timeout
    return Call(seconds, caller.on_progress, partial(caller.ask_for_input, server), caller.relayed, ticket)


# The released name.
ask_user = approving.ask_user
