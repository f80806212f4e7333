"""What a tool's page may ask for. It is the server's code, so it counts as an agent, and reaches only that server."""

import re
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from saarthi_mcp.connections import apps
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import calls
from saarthi_mcp.host.serving.page_views import PageFiles, PageLink
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.wire import Json

_MOST_FILES = 10
# No user name before the host, and no backslash or unseen character: each can make one host pass for another.
_WEB_ADDRESS = re.compile(r"https?://[\w.:\[\]-]+([/?#][^\s\\]*)?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class PageRequests:
    host: Host
    server: str
    # The tool whose page it is.
    tool: str
    owner: str
    front_end: Caller

    async def answer(self, method: str, params: Json) -> Json:
        self._require_same_server()
        match method, params:
            case "tools/call", {"name": str() as name} if isinstance(given := params.get("arguments") or {}, dict):
                return await calls.call_tool(self.host, self.server, name, given, self._caller)
            case "resources/read", {"uri": str() as uri}:
                return await self._read(uri)
            case "tools/call" | "resources/read", _:
                message = f'The page\'s {method} is malformed. A call takes a "name" and an object of "arguments"'
                raise SaarthiError("invalidArguments", f'{message}, and a read a "uri".')
            case "tools/list", _:
                return {"tools": await self._tools()}
            case "resources/list" | "resources/templates/list", _:
                return await self._resources(templates=method != "resources/list")
            case "ui/message" | "ui/update-model-context" | "sampling/createMessage", _:
                raise SaarthiError(
                    "unavailable", "The page wrote to a model, and the runner has none. Use the tool in a chat."
                )
        raise SaarthiError("denied", "A page can only list and call its server's tools, and list and read resources.")

    def link(self, url: str) -> PageLink:
        """The question names the host by itself, as a long address may be cut."""
        try:
            site = urlsplit(url).hostname if _WEB_ADDRESS.fullmatch(url) and url.isprintable() else None
        except ValueError:
            site = None
        if not site:
            raise SaarthiError("denied", "The page's link was not opened: only plain http and https addresses are.")
        return {"url": url, "question": f"{self._name} wants to open a link to {site}: {url}"}

    async def files(self, contents: list[Json]) -> PageFiles:
        if not 0 < len(contents) <= _MOST_FILES:
            raise SaarthiError("invalidArguments", f"A page can save from 1 to {_MOST_FILES} files at a time.")
        files = [await self._file(each) for each in contents]
        what = "a file" if len(files) == 1 else f"{len(files)} files"
        return {"files": files, "question": f"{self._name} wants to save {what}."}

    @property
    def _name(self) -> str:
        return f"The page of {self.tool}"

    @property
    def _caller(self) -> Caller:
        return replace(self.front_end, origin="agent", name=self._name, is_page=True).drawing_apps()

    def _require_same_server(self) -> None:
        """A restart changes nothing. But another entry may have taken the name, and that is not this page's server."""
        if self.host.definition(self.server).identity != self.owner:
            message = f'The entry of "{self.server}" has changed since this page was read. Run the tool again.'
            raise SaarthiError("conflict", message)

    async def _read(self, uri: str) -> Json:
        return await calls.request(self.host, self.server, "resources/read", {"uri": uri}, self._caller)

    async def _tools(self) -> list[Json]:
        await offers.wait_for_lists(self.host, "tools", self.server)
        tools = (
            each["definition"] for each in offers.list_tools(self.host, self.server) if each["permission"] != "deny"
        )
        return [each for each in tools if apps.is_visible_to("app", each)]

    async def _resources(self, *, templates: bool) -> Json:
        await offers.wait_for_lists(self.host, "resources", self.server)
        catalogs = [catalog for _, catalog in offers.open_catalogs(self.host, self.server, None)]
        if templates:
            return {"resourceTemplates": [each for catalog in catalogs for each in catalog.templates]}
        return {"resources": [each for catalog in catalogs for each in catalog.resources]}

    async def _file(self, block: Json) -> Json:
        """A link is read from the page's server. Fetching it would reach a domain that the page did not declare."""
        match block:
            case {"type": "resource_link", "uri": str() as uri}:
                found = (await self.answer("resources/read", {"uri": uri})).get("contents")
            case _:
                found = [block.get("resource")]
        match found:
            case [{"text": str()} | {"blob": str()} as content, *_]:
                return content
        raise SaarthiError("invalidArguments", 'The page\'s file was not saved: it has no "text" or "blob".')
