"""All that a front end supplies to a call: who asks, and ways to reach the user."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from saarthi_mcp.connections.calls import OnProgress, Relayed
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest, Origin
from saarthi_mcp.masking import Masker
from saarthi_mcp.wire import Json


async def _tell_nobody(_message: str) -> None:
    pass


@dataclass(frozen=True)
class Patience:
    """How a call waits while the user is asked somewhere else."""

    # How much longer its client can be expected to wait.
    seconds: Callable[[], float]
    # Tells the client why it waits, which restarts the time-out of some.
    keep_alive: Callable[[str], Awaitable[None]] = _tell_nobody


@dataclass(frozen=True)
class Caller:
    origin: Origin = "agent"
    # Used in place of the active profile.
    profile: str | None = None
    # Gives None if nobody could be asked.
    approve: Callable[[ApprovalRequest], Awaitable[ApprovalAnswer | None]] | None = None
    elicit: Callable[[str, Json], Awaitable[Json]] | None = None
    on_progress: OnProgress | None = None
    tell: Callable[[str], None] = logging.getLogger(__name__).warning
    # The caller has its own confirmation for tools that do not declare readOnlyHint, as VS Code does.
    confirms_itself: bool = False
    # Shows a sign-in link. Without it, the editor is asked to.
    open_url: Callable[[str], Awaitable[None]] | None = None
    # The id of the agent that calls, if the gateway was told it.
    agent: str | None = None
    relayed: Relayed = field(default_factory=Relayed)
    # What the user knows the caller as.
    name: str | None = None
    # With it, a question that gets no answer here goes to the inbox.
    patience: Patience | None = None
    # With `confirms_itself`: it confirms the tools that declare readOnlyHint too.
    confirms_reads: bool = False
    # Whether cancelling `approve` takes the question off the user's screen.
    can_withdraw: bool = True
    # When its user stops a call, it does not say so.
    cancels_silently: bool = False
    # False for an author who sends arguments that break the tool's schema on purpose. Rules on them still hold.
    checks_arguments: bool = True
    # It is known to be a tool's page, and no model.
    is_page: bool = False

    def masked(self, masker: Masker) -> "Caller":
        """This caller, with secrets taken out of a server's progress and questions."""

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            if self.on_progress:
                await self.on_progress(progress, total, message and masker.text(message))

        async def elicit(server: str, request: Json) -> Json:
            return await self.ask_for_input(server, masker.distinctive.definition(request))

        return replace(self, elicit=elicit, on_progress=on_progress)

    def drawing_apps(self) -> "Caller":
        return replace(self, relayed=replace(self.relayed, draws_apps=True))

    async def ask_for_input(self, server: str, request: Json) -> Json:
        return await self.elicit(server, request) if self.elicit else {"action": "cancel"}
