"""The tools as a client that draws apps needs them.

Such a client takes the gateway for one server. It lets a page call any listed tool that is visible to apps, without
its usual confirmation, and a page calls its server's tools by their own names.
"""

from collections import Counter

from saarthi_mcp.connections import apps
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.catalog.names import GATEWAY_PATTERN
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.views import Tool
from saarthi_mcp.wire import Json


class AppTools:
    def __init__(self, host: Host, profile: str | None) -> None:
        tools = [each for each in offers.list_tools(host, None, profile) if each["permission"] != "deny"]
        self._with_pages = {each["server"] for each in tools if apps.page_of(each["definition"])}
        for_apps = [each for each in tools if apps.is_visible_to("app", each["definition"])]
        app_only = (each for each in for_apps if not apps.is_visible_to("model", each["definition"]))
        # Those to list under their qualified names as well.
        self.app_only = [each for each in app_only if self._with_pages <= {each["server"]}]
        for_pages = [each for each in for_apps if each["server"] in self._with_pages]
        uses = Counter([*offers.tool_names(host, GATEWAY_PATTERN).values(), *(each["name"] for each in for_pages)])
        # A call does not say which page it comes from, so a name that two servers have can stand for neither.
        self.by_own_name: dict[str, Tool] = {each["name"]: each for each in for_pages if uses[each["name"]] == 1}

    def kept_from_other_pages(self, server: str, definition: Json) -> Json:
        """A tool under its qualified name, which no page of its own server knows."""
        return apps.visible_only_to("model", definition) if self._with_pages - {server} else definition
