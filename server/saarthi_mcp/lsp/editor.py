"""The person at the editor, and what the editor can do for a method."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any, cast

from lsprotocol import types
from pydantic import TypeAdapter, ValidationError

from saarthi_mcp.host.asking.listening import Listening
from saarthi_mcp.host.asking.views import ElicitRequest, ElicitResult, Question
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest, present
from saarthi_mcp.lsp.rpc import Rpc
from saarthi_mcp.lsp.unheard import UnheardChanges
from saarthi_mcp.protocol.editor_words import worded_for
from saarthi_mcp.protocol.table import Endpoint, GatewayOptions
from saarthi_mcp.wire import Json

GatewayFactory = Callable[[Host, GatewayOptions], Awaitable[AbstractAsyncContextManager[Endpoint]]]


class LspFrontEnd:
    def __init__(self, rpc: Rpc, lifetime: AsyncExitStack, make_gateway: GatewayFactory) -> None:
        self.rpc = rpc
        self.host = Host(Workspace(), Caller(approve=self._approve, elicit=self._elicit, tell=self.tell))
        self.takes_inbox = False
        self._lifetime, self._make_gateway = lifetime, make_gateway
        self._unheard = UnheardChanges(self._gateway_lists, lambda: self.notify("saarthi/didChangeGateway", {}))
        self._gateway_options = GatewayOptions(attending=self._unheard.attending)
        self._gateway: asyncio.Task[Endpoint] | None = None
        self._opening: set[asyncio.Task[None]] = set()

    def notify(self, method: str, params: Any) -> None:
        self.rpc.send(method, params)

    def tell(self, message: str) -> None:
        message = worded_for(self.host, message)
        self.notify(types.WINDOW_SHOW_MESSAGE, {"type": types.MessageType.Info.value, "message": message})

    def listen_to_inbox(self) -> None:
        if not self.takes_inbox:
            return
        announce = partial(self.notify, "saarthi/didChangeQuestions", {})
        listening = Listening(self.host, self._put_from_inbox, announce, is_window=True)
        self._lifetime.callback(asyncio.create_task(listening.run_through_faults()).cancel)

    async def open_url(self, url: str) -> None:
        async def show() -> None:
            # LSP makes this request optional for clients.
            if "error" in await self.rpc.ask(types.WINDOW_SHOW_DOCUMENT, {"uri": url, "external": True}):
                self.tell(f"Open this link to sign in: {url}")

        # Not awaited: the editor may ask the user first, and the link can also be opened by hand.
        task = asyncio.create_task(show())
        self._opening.add(task)
        task.add_done_callback(self._opening.discard)

    async def serve_gateway(self, *, search: bool, leave_ask_to_client: bool) -> Endpoint:
        async def start() -> Endpoint:
            return await self._lifetime.enter_async_context(await self._make_gateway(self.host, self._gateway_options))

        self._gateway_options.search, self._gateway_options.leave_ask_to_client = search, leave_ask_to_client
        self._gateway_options.agent = self.host.workspace.served_agent
        if self._gateway is None:
            self.host.changes.listeners.append(lambda _: self._unheard.look_soon())
        self._unheard.expect_client()
        if self._gateway is None or (self._gateway.done() and self._gateway.exception()):
            self._gateway = asyncio.create_task(start())
        self.host.changes.add([])
        return await asyncio.shield(self._gateway)

    def _gateway_lists(self) -> object:
        """All that decides the lists which an editor keeps."""
        from saarthi_mcp.host.serving import agents

        tools = [
            (tool["server"], tool["definition"], offers.schema_for_agents(tool))
            for tool in agents.usable_tools(self.host, None)
        ]
        enabled = self.host.resolution.settings.enabled
        return enabled, self._gateway_options.search or tools, offers.list_prompts(self.host)

    @asynccontextmanager
    async def reporting_progress(self, token: int | str, title: str) -> AsyncIterator[Caller]:
        def send(**value: Any) -> None:
            self.notify(types.PROGRESS, {"token": token, "value": present(**value)})

        async def report(progress: float, total: float | None, message: str | None) -> None:
            percentage = int(max(0, min(100, 100 * progress / total))) if total else None
            send(kind="report", percentage=percentage, count=None if total else progress, message=message)

        send(kind="begin", title=title)
        try:
            yield replace(self.host.user, on_progress=report)
        finally:
            send(kind="end")

    async def _approve(self, request: ApprovalRequest) -> ApprovalAnswer | None:
        response = await self.rpc.ask("saarthi/approve", request)
        return None if "error" in response else _read_answer(ApprovalAnswer, response, {"allow": False})

    async def _elicit(self, server: str, request: Json) -> Json:
        answer = await self._put_servers_question({"server": server, "request": self.host.masker.value(request)})
        return dict(answer or {"action": "cancel"})

    async def _put_servers_question(self, question: ElicitRequest) -> ElicitResult | None:
        response = await self.rpc.ask("saarthi/elicit", question)
        if "error" in response:
            return None
        return cast(ElicitResult, present(**_read_answer(ElicitResult, response, {"action": "cancel"})))

    async def _put_from_inbox(self, question: Question) -> ApprovalAnswer | ElicitResult | None:
        if "approval" in question:
            return await self._approve(question["approval"])
        return await self._put_servers_question(question["elicitation"]) if "elicitation" in question else None


def _read_answer(shape: Any, response: Json, otherwise: Any) -> Any:
    try:
        return _adapter(shape).validate_python(response.get("result"), strict=True)
    except ValidationError:
        return otherwise


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


# The released name.
Editor = LspFrontEnd
