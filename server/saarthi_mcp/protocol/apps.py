"""Methods for the pages of MCP Apps."""

from saarthi_mcp.host.serving import app_pages
from saarthi_mcp.host.serving.page_requests import PageRequests
from saarthi_mcp.host.serving.page_views import AppPage, PageFiles, PageLink
from saarthi_mcp.protocol.table import Request, ServerParams, method
from saarthi_mcp.wire import Json


class PageParams(ServerParams):
    tool: str


@method
async def read_page(request: Request, params: PageParams) -> AppPage:
    """The page of a tool that has one, with the policy to draw it under."""
    return await app_pages.read_page(request.host, params.server, params.tool, request.caller)


class DrawnPageParams(PageParams):
    owner: str

    def requests(self, request: Request) -> PageRequests:
        return PageRequests(request.host, self.server, self.tool, self.owner, request.caller)


class PageRequestParams(DrawnPageParams):
    method: str
    params: Json = {}


@method
async def answer_page(request: Request, params: PageRequestParams) -> Json:
    """The MCP result of a page's request to its server, under the rules for agents. `owner` is from `readPage`."""
    return await params.requests(request).answer(params.method, params.params)


class PageLinkParams(DrawnPageParams):
    url: str


@method
async def check_page_link(request: Request, params: PageLinkParams) -> PageLink:
    """Refuses a link that a page may not open. Any other may be opened after a yes to the `question`."""
    return params.requests(request).link(params.url)


class PageFilesParams(DrawnPageParams):
    contents: list[Json]


@method
async def read_page_files(request: Request, params: PageFilesParams) -> PageFiles:
    """The files of a page's `ui/download-file`, which may be saved after a yes to the `question`."""
    return await params.requests(request).files(params.contents)
