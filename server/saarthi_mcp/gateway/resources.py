"""The resources and prompts of all servers in one namespace."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from saarthi_mcp.connections import apps
from saarthi_mcp.connections.catalog import Catalog
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway.adapting import listed
from saarthi_mcp.gateway.routing import Claims, Router
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.names import GATEWAY_PATTERN, callable_names, qualified_names
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import agents
from saarthi_mcp.messages.shapes import Prompt, Resource, ResourceTemplate
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json

_REMEMBERED_LINKS = 10_000


class Resources:
    def __init__(self, host: Host, options: GatewayOptions) -> None:
        self._host, self._options = host, options
        self._linked_by: dict[str, set[str]] = {}
        self._router_by_revision: dict[int, Router] = {}

    def resources(self) -> list[Json]:
        return self._addressed(lambda catalog: catalog.resources, "uri", Resource)

    def templates(self) -> list[Json]:
        return self._addressed(lambda catalog: catalog.templates, "uriTemplate", ResourceTemplate)

    def prompts(self) -> list[Json]:
        return listed(Prompt, ({**each, "name": name} for name, each in self._prompts().items()))

    def prompt_owner(self, name: str) -> tuple[str, str]:
        pairs = [(each["server"], each["name"]) for each in self._prompts().values()]
        if owner := callable_names(pairs, GATEWAY_PATTERN).get(name):
            return owner
        next_step = agents.unavailable_note(self._host, self._options.profile) or "List the prompts again."
        raise SaarthiError("invalidArguments", f'There is no prompt "{name}". {next_step}')

    def owner(self, uri: str) -> tuple[str, str]:
        """The server of a URI or template, and what that server calls it."""
        return self._router().route(uri)

    def note_links(self, server: str, result: Json) -> Json:
        """Learns whose URIs a tool's result names, and gives it with links that lead back to that server."""
        if isinstance(result.get("content"), list):
            result = {**result, "content": [self.note_link(server, block) for block in result["content"]]}
        page = apps.page_of(result)
        return apps.with_page(result, self.note_uri(server, page)) if page else result

    def note_link(self, server: str, block: Any) -> Any:
        match block:
            case {"type": "resource_link", "uri": str() as uri}:
                return {**block, "uri": self.note_uri(server, uri)}
            case {"type": "resource", "resource": {"uri": str() as uri}}:
                self.note_uri(server, uri)
        return block

    def note_uri(self, server: str, uri: str) -> str:
        """Gives its address. A server that serves no resources can only be pointing at another's."""
        connection = self._host.connections.get(server)
        if not (connection and connection.may_serve_resources):
            return uri
        self._linked_by[uri] = self._linked_by.pop(uri, set()) | {server}
        if len(self._linked_by) > _REMEMBERED_LINKS:
            del self._linked_by[next(iter(self._linked_by))]
        address = self._router().address(server, uri)
        if address != uri:
            # Another server's entry in the list may have had this address.
            self._host.changes.add([])
        return address

    def with_page_address(self, server: str, tool: Json) -> Json:
        page = apps.page_of(tool)
        return apps.with_page(tool, self._router().address(server, page)) if page else tool

    def _addressed(self, of: Callable[[Catalog], list[Json]], key: str, model: type[BaseModel]) -> list[Json]:
        router, offered = self._router(), offers.open_catalogs(self._host, None, self._options.profile)
        items = ((server, each) for server, catalog in offered for each in of(catalog))
        return listed(model, ({**each, key: router.address(server, each[key])} for server, each in items))

    def _router(self) -> Router:
        revision = self._host.tool_catalog.revision
        if revision not in self._router_by_revision:
            router = Router(self._claims(), self._linked_by, some_are_missing=self._some_are_missing())
            self._router_by_revision = {revision: router}
        return self._router_by_revision[revision]

    def _some_are_missing(self) -> bool:
        """Whether a server that is blocked or denied might own a URI."""
        host = self._host
        switched_on = {
            name for name, each in host.definitions.items() if not each.block or each.block.state != "disabled"
        }
        missing = switched_on - set(agents.allowed_servers(host, self._options.profile))
        return any(name not in host.connections or host.connections[name].may_serve_resources for name in missing)

    def _claims(self) -> dict[str, Claims]:
        """A server that is down counts too, or its URIs would go to another."""
        claims: dict[str, Claims] = {}
        for name in agents.allowed_servers(self._host, self._options.profile):
            connection = self._host.connections[name]
            catalog = self._host.tool_catalog.shown(name, connection.catalog) if connection.catalog else Catalog()
            uris = [
                *(each["uri"] for each in catalog.resources),
                *filter(None, map(apps.page_of, catalog.tools.values())),
            ]
            if uris or connection.may_serve_resources:
                claims[name] = Claims(uris, [each["uriTemplate"] for each in catalog.templates])
        return claims

    def _prompts(self) -> dict[str, Json]:
        prompts = offers.list_prompts(self._host, None, self._options.profile)["prompts"]
        names = qualified_names(((each["server"], each["name"]) for each in prompts), GATEWAY_PATTERN)
        return {names[each["server"], each["name"]]: each for each in prompts}
