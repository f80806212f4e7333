"""Calls to Saarthi's own tools."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import astuple, dataclass

from saarthi_mcp.host.asking.approving import Inquiry
from saarthi_mcp.host.catalog.arguments import require_fit
from saarthi_mcp.host.catalog.offers import OWN_SERVER
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving.steps import Checked, ToolCall
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.views import ApprovalRequest, present
from saarthi_mcp.masking import MASK
from saarthi_mcp.policy.rules import Decision
from saarthi_mcp.wire import Json

ONLY_READS = Decision("allow", "default", "it only reads")


@dataclass(frozen=True)
class OwnTool:
    definition: Json
    # Gets the arguments that are not null.
    run: Callable[[Json], Awaitable[Json]]
    decide: Callable[[], Decision] = lambda: ONLY_READS
    # What the user can do when the client has no way to ask them.
    without_approval: str = ""
    # The arguments whose values the history keeps. None keeps all.
    recorded: Collection[str] | None = None


async def call_own_tool(host: Host, tool: OwnTool, arguments: Json, caller: Caller) -> Json:
    return await _OwnCall(host, tool, arguments, caller).run()


class _OwnCall(ToolCall):
    def __init__(self, host: Host, tool: OwnTool, arguments: Json, caller: Caller) -> None:
        super().__init__(host, OWN_SERVER, tool.definition["name"], arguments, caller)
        self._own = tool
        self.record["own"] = True
        if tool.recorded is not None:
            self.record["arguments"] = {key: arguments[key] if key in tool.recorded else MASK for key in arguments}

    async def check(self) -> tuple[Checked, Decision]:
        require_fit(self._own.definition, self.arguments)
        return Checked(OWN_SERVER, self._own.definition, present(**self.arguments)), self._own.decide()

    def needs_approval(self, checked: Checked, decision: Decision) -> bool:
        """Whoever calls: no mode, remembered answer or client's own prompt stands in for this one."""
        return decision.permission == "ask"

    def question(self, checked: Checked, decision: Decision) -> Inquiry:
        request: ApprovalRequest = {
            "server": self.server,
            "tool": self.tool,
            "arguments": checked.arguments,
            "remember": [],
            "reason": decision.reason,
            "offerAuto": False,
        }
        return Inquiry(request, astuple(checked), self._own.without_approval)

    async def send(self, checked: Checked) -> Json:
        return await self._own.run(checked.arguments)
