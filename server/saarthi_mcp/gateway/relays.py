"""The requests that the gateway passes on to a server."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from saarthi_mcp.config.agents.table import Agent
from saarthi_mcp.connections.apps import PAGE_SCHEME
from saarthi_mcp.connections.calls import Relayed
from saarthi_mcp.connections.catalog import Kind
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway import adapting
from saarthi_mcp.gateway.asking import Exchange
from saarthi_mcp.gateway.clients import draws_apps, given_name, known_agent
from saarthi_mcp.gateway.error_codes import links_to_visit
from saarthi_mcp.gateway.resources import Resources
from saarthi_mcp.gateway.tools import Tools, failed, is_own_uri
from saarthi_mcp.host.asking import posting
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.arguments import require_sendable
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import agents, calls
from saarthi_mcp.host.state.caller import Caller, Patience
from saarthi_mcp.host.state.port_clients import PortClients
from saarthi_mcp.limits import ASK_SECONDS
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.messages.spec import INVALID_PARAMS
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json

NOT_CACHEABLE = {"ttlMs": 0, "cacheScope": "private"}
_OTHER_LISTS_SECONDS = 2


async def wait_for_list(host: Host, kind: Kind) -> None:
    await agents.warm_up(host)
    await agents.wake_for_list(host, kind)
    with suppress(TimeoutError):
        await asyncio.wait_for(offers.settle_lists(host, kind, list(host.connections)), _OTHER_LISTS_SECONDS)


class Relays:
    def __init__(self, host: Host, options: GatewayOptions, tools: Tools, resources: Resources) -> None:
        self._host, self._options, self._tools, self._resources = host, options, tools, resources
        self.by_method = {
            "tools/call": self._call_tool,
            "resources/read": self._read_resource,
            "prompts/get": self._get_prompt,
            "completion/complete": self._complete,
        }

    async def run(self, exchange: Exchange) -> Json:
        context = exchange.context
        try:
            return await self._after_visits(exchange)
        except SaarthiError as error:
            client_shows_links = not context.is_modern and exchange.can_ask("url")
            if context.method != "tools/call" or (client_shows_links and links_to_visit(error)):
                raise
            return failed(error)

    async def _after_visits(self, exchange: Exchange) -> Json:
        """2026-07-28 has no error for "visit this link first". It asks, and the request is then made again."""
        relay, params = self.by_method[exchange.context.method], exchange.context.params
        caller = self._caller(exchange, _field(params, "_meta", dict, {}))
        try:
            return await relay(params, caller, exchange)
        except SaarthiError as error:
            links = links_to_visit(error) if exchange.context.is_modern else []
            if not (links and await exchange.agrees_to_visit(links)):
                raise
        return await relay(params, caller, exchange)

    def _caller(self, exchange: Exchange, meta: Json) -> Caller:
        """In the editor its own prompts ask the user. Anywhere else the client does, and failing that the inbox."""
        require_sendable(meta)
        agent = known_agent(exchange.context, self._options.agent)
        name = agent.name if agent else given_name(exchange.context, self._options.agent)
        has_several_clients = isinstance(self._host.workspace.client, PortClients)
        client = exchange.context.client.connection if has_several_clients else None
        own_id = (agent.id if agent else name) if has_several_clients else None
        return replace(
            self._host.user if self._host.user.approve else self._through_client(exchange, agent, name),
            name=name,
            profile=self._options.profile,
            agent=self._options.agent or own_id,
            on_progress=exchange.report_progress,
            confirms_itself=self._options.leave_ask_to_client,
            confirms_reads=bool(agent and agent.confirming is not None),
            cancels_silently=bool(agent and agent.cancels_silently),
            relayed=Relayed(
                adapting.end_to_end(meta),
                draws_apps(exchange.context),
                exchange.report_visit,
                client,
                exchange.note_task,
            ),
        )

    def _through_client(self, exchange: Exchange, agent: Agent | None, name: str | None) -> Caller:
        if (seconds := self._options.ask_seconds) is None:
            seconds = agent.ask_seconds if agent else ASK_SECONDS
        patience = Patience(partial(exchange.seconds_left, seconds), exchange.keep_alive)
        exchange.agent = agent
        exchange.elsewhere = partial(posting.ask_for_input, self._host, name, patience)
        can_withdraw = not exchange.context.is_modern
        return Caller(approve=exchange.approve, elicit=exchange.elicit, patience=patience, can_withdraw=can_withdraw)

    async def _call_tool(self, params: Json, caller: Caller, exchange: Exchange) -> Json:
        name, arguments = _field(params, "name", str), _field(params, "arguments", dict, {})
        result = adapting.tool_result(await self._tools.run(name, arguments, caller), exchange.context.protocol_version)
        result["content"] += [{"type": "text", "text": note} for note in exchange.notes]
        return result

    async def _read_resource(self, params: Json, caller: Caller, _: Exchange) -> Json:
        address = _field(params, "uri", str)
        if is_own_uri(address):
            text = await self._tools.read_own(address)
            return {"contents": [{"uri": address, "mimeType": "text/plain", "text": text}], **NOT_CACHEABLE}
        await wait_for_list(self._host, "resources")
        server, uri = self._resources.owner(address)
        read = adapting.resource_result(
            await calls.request(self._host, server, "resources/read", {"uri": uri}, caller), uri
        )
        for each in read["contents"]:
            each["uri"] = address if each["uri"] == uri else self._resources.note_uri(server, each["uri"])
        # A page is drawn, and not read by a model.
        return (read if uri.startswith(PAGE_SCHEME) else self._tools.cut_resource(address, read)) | NOT_CACHEABLE

    async def _get_prompt(self, params: Json, caller: Caller, exchange: Exchange) -> Json:
        await wait_for_list(self._host, "prompts")
        server, name = self._resources.prompt_owner(_field(params, "name", str))
        asked = {"name": name, "arguments": _field(params, "arguments", dict, {})}
        given = await calls.request(self._host, server, "prompts/get", asked, caller)
        result = adapting.prompt_result(given, exchange.context.protocol_version)
        for message in result["messages"]:
            message["content"] = self._resources.note_link(server, message["content"])
        return result

    async def _complete(self, params: Json, caller: Caller, _: Exchange) -> Json:
        reference = _field(params, "ref", dict)
        key, find_owner = (
            ("name", self._resources.prompt_owner) if "name" in reference else ("uri", self._resources.owner)
        )
        server, own = find_owner(_field(reference, key, str))
        asked = {name: params[name] for name in ("argument", "context") if name in params} | {
            "ref": {**reference, key: own}
        }
        return await calls.request(self._host, server, "completion/complete", asked, caller)


def _field(params: Json, name: str, kind: type, default: Any = None) -> Any:
    value = default if params.get(name) is None else params[name]
    if not isinstance(value, kind):
        raise RpcError(INVALID_PARAMS, f'"{name}" is missing or has the wrong type.')
    return value
