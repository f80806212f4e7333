"""The resources and prompts of all servers in one namespace."""

from collections import Counter
from typing import Any
from urllib.parse import quote, unquote

from mcp_types import Prompt, Resource, ResourceTemplate
from pydantic import BaseModel

from saarthi_mcp.connections.sdk.templates import may_match
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway.adapting import listed
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.names import GATEWAY_PATTERN, callable_names, qualified_names
from saarthi_mcp.host.host import Host
from saarthi_mcp.protocol.table import GatewayOptions
from saarthi_mcp.wire import Json

_PREFIX = "saarthi://servers/"
_REMEMBERED_LINKS = 10_000


class Resources:
    """A URI stays as it is, so that links in results keep working. Only one that two servers share gets a prefix."""

    def __init__(self, host: Host, options: GatewayOptions) -> None:
        self._host, self._options = host, options
        self._linked_by: dict[str, str] = {}

    def resources(self) -> list[Json]:
        return _unique(self._offered()["resources"], "uri", Resource)

    def templates(self) -> list[Json]:
        return _unique(self._offered()["resourceTemplates"], "uriTemplate", ResourceTemplate)

    def prompts(self) -> list[Json]:
        return listed(Prompt, (_without_own_fields({**each, "name": name}) for name, each in self._prompts().items()))

    def prompt_owner(self, name: str) -> tuple[str, str]:
        pairs = [(each["server"], each["name"]) for each in self._prompts().values()]
        if owner := callable_names(pairs, GATEWAY_PATTERN).get(name):
            return owner
        raise SaarthiError("invalidArguments", f'There is no prompt "{name}". List the prompts again.')

    def owner(self, uri: str) -> tuple[str, str]:
        """The server of a URI or template, and what that server calls it."""
        if uri.startswith(_PREFIX):
            server, _, own = uri.removeprefix(_PREFIX).partition("/")
            return unquote(server), own
        offered = self._offered()
        listed_by = next((each["server"] for each in offered["resources"] if each["uri"] == uri), None)
        if server := self._linked_by.get(uri) or listed_by or _template_owner(offered["resourceTemplates"], uri):
            return server, uri
        raise SaarthiError("invalidArguments", f"No server offers {uri}. List the resources again.")

    def note_links(self, server: str, result: Json) -> None:
        for block in result["content"] if isinstance(result.get("content"), list) else ():
            match block:
                case {"type": "resource_link", "uri": str() as uri}:
                    self._linked_by[uri] = server
                    if len(self._linked_by) > _REMEMBERED_LINKS:
                        del self._linked_by[next(iter(self._linked_by))]

    def _offered(self) -> Any:
        return offers.list_resources(self._host, None, self._options.profile)

    def _prompts(self) -> dict[str, Json]:
        prompts = offers.list_prompts(self._host, None, self._options.profile)["prompts"]
        names = qualified_names(((each["server"], each["name"]) for each in prompts), GATEWAY_PATTERN)
        return {names[each["server"], each["name"]]: each for each in prompts}


def _template_owner(templates: list[Json], uri: str) -> str | None:
    """The longest fixed start wins, and then the template that fits. A server may serve URIs that fit none."""

    def start(template: Json) -> str:
        return template["uriTemplate"].partition("{")[0]

    def rank(template: Json) -> tuple[int, bool]:
        return len(start(template)), template["uriTemplate"] == uri or may_match(template["uriTemplate"], uri)

    candidates = [each for each in reversed(templates) if uri.startswith(start(each))]
    return max(candidates, key=rank)["server"] if candidates else None


def _unique(items: list[Json], key: str, model: type[BaseModel]) -> list[Json]:
    uses = Counter(each[key] for each in items)
    renamed = (
        each if uses[each[key]] == 1 else {**each, key: f"{_PREFIX}{quote(each['server'], safe='')}/{each[key]}"}
        for each in items
    )
    return listed(model, map(_without_own_fields, renamed))


def _without_own_fields(item: Json) -> Json:
    return {key: value for key, value in item.items() if key not in ("server", "variables")}
