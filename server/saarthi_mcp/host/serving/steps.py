"""The one way of every tool call: check, decide, ask, record and send. No front end can skip a step."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from saarthi_mcp.connections.calls import CAP_IN_TIMEOUTS, new_ticket
from saarthi_mcp.connections.failure import Busy, CodedError, Failure, SignInNeeded
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.asking.approving import Inquiry, Unanswered, approve, settle_earlier_attempt
from saarthi_mcp.host.asking.posting import is_left_over
from saarthi_mcp.host.catalog.arguments import require_sendable
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving.recording import Recording
from saarthi_mcp.host.signin import sign_in
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.views import Approver
from saarthi_mcp.policy.rules import Decision
from saarthi_mcp.wire import Json

_RESENDS = 1


@dataclass(frozen=True)
class Checked:
    """What an approval is given for. If any of it changes before the call is sent, the answer is void."""

    # Whatever tells this receiver of the call from another of the same name.
    receiver: object
    tool: Json
    arguments: Json


class ToolCall(ABC):
    """A subclass says how each step is done for its kind of tool. Their order is fixed here."""

    def __init__(self, host: Host, server: str, tool: str, arguments: Json, caller: Caller) -> None:
        self.host, self.server, self.tool, self.arguments, self.caller = host, server, tool, arguments, caller
        self._recording = Recording(host, server, tool, arguments, caller)
        self.record = self._recording.record
        self.ticket = new_ticket()
        self._approved: Checked | None = None

    @abstractmethod
    async def check(self) -> tuple[Checked, Decision]:
        """Finds the tool, applies the rules and fits the arguments. It must not pause after it has read the rules."""

    @abstractmethod
    def needs_approval(self, checked: Checked, decision: Decision) -> bool: ...

    @abstractmethod
    def question(self, checked: Checked, decision: Decision) -> Inquiry: ...

    @abstractmethod
    async def send(self, checked: Checked) -> Json: ...

    async def run(self) -> Json:
        require_sendable(self.arguments)
        return await self._recording.whole(partial(sending, self.host, self.server, self._attempt))

    def deny(self, rule: str) -> None:
        """An earlier yes to this call no longer counts."""
        self.record["decision"], self.record["rule"] = "denied", rule
        self.record.pop("approvedBy", None)

    def refuse_if_denied(self, decision: Decision) -> None:
        if decision.permission == "deny":
            self.deny(decision.rule)
            message = f'"{self.tool}" of "{self.server}" is denied: {decision.reason}. Only the user can change that.'
            raise SaarthiError("denied", message)

    def _unasked_by(self, decision: Decision) -> Approver:
        if self.caller.origin == "user":
            return "user"
        return "rule" if decision.permission == "allow" else "leftToAgent"

    async def _attempt(self) -> Json:
        checked = await self._cleared()
        return await self._recording.sent(partial(self.send, checked))

    async def _cleared(self) -> Checked:
        """Checks again after every answer, so that nothing can change between the last check and sending."""
        while True:
            checked, decision = await self.check()
            self.refuse_if_denied(decision)
            self.record["rule"] = decision.rule
            if checked == self._approved:
                return checked
            try:
                if not self.needs_approval(checked, decision):
                    if self.caller.patience and is_left_over(self.host, self.server, self.tool):
                        settle_earlier_attempt(self.host, self.caller, self.question(checked, decision))
                    self.record["decision"], self.record["approvedBy"] = "allowed", self._unasked_by(decision)
                    return checked
                if approver := await approve(self.host, self.caller, self.question(checked, decision)):
                    self._approved, self.record["decision"], self.record["approvedBy"] = checked, "approved", approver
            except SaarthiError as error:
                self.record["decision"] = "unanswered" if isinstance(error, Unanswered) else "refused"
                raise


async def sending(host: Host, server: str, attempt: Callable[[], Awaitable[Json]]) -> Json:
    """Any error that it raises is fit to show: it names the server, and holds no secret."""
    try:
        return await _resending(host, server, attempt)
    except Failure as failure:
        message = host.masker.text(f'"{server}": {failure.message}')
        if failure.code is None:
            raise SaarthiError(failure.kind, message) from None
        raise CodedError(failure.kind, message, failure.code, host.masker.value(failure.data), server) from None
    except SaarthiError as error:
        raise SaarthiError(error.kind, host.masker.text(error.message)) from None


async def _resending(host: Host, server: str, attempt: Callable[[], Awaitable[Json]]) -> Json:
    """Sends again only what certainly never ran."""
    resends = 0
    while True:
        try:
            return await _in_turn(host, server, attempt)
        except SignInNeeded as need:
            raise sign_in.report_need(host, server, need) from None
        except Failure as failure:
            if not failure.never_ran or resends == _RESENDS:
                raise
            resends += 1
            await asyncio.sleep(0)


async def _in_turn(host: Host, server: str, attempt: Callable[[], Awaitable[Json]]) -> Json:
    """A call that had to wait begins again, so the rules of the moment when it is sent apply."""
    place: Busy | None = None
    try:
        while True:
            try:
                return await attempt()
            except Busy as busy:
                place = busy
            await place.wait(CAP_IN_TIMEOUTS * host.definition(server).config.timeout)
    finally:
        if place:
            place.leave_line()
