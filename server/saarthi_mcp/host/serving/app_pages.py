"""Reads a tool's page, and says how it may be drawn."""

import base64
import json
from dataclasses import replace

from saarthi_mcp.connections import apps
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import calls
from saarthi_mcp.host.serving.page_views import AppPage
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.policy.page_policy import PagePolicy, policy_for
from saarthi_mcp.wire import Json

_LONGEST_QUOTE = 200
_PERMISSIONS = {
    "camera": "the camera",
    "microphone": "the microphone",
    "geolocation": "your location",
    "clipboardWrite": "the clipboard",
}


async def read_page(host: Host, server: str, tool: str, caller: Caller) -> AppPage:
    owner = host.definition(server).identity
    uri = await _address(host, server, tool)
    read = await calls.request(
        host, server, "resources/read", {"uri": uri}, replace(caller, origin="user").drawing_apps()
    )
    content = _page_in(host, read, uri)
    html = _html(content)
    ui = apps.ui_of(content) or await _listed_ui(host, server, uri)
    policy = policy_for(ui.get("csp"))
    return {
        "owner": owner,
        "html": html,
        "policy": policy.text,
        "wishes": host.masker.value(policy.wishes),
        "warnings": _warnings(host, server, policy),
        "notes": _notes(host, policy, ui.get("permissions")),
        "border": ui.get("prefersBorder") is not False,
    }


async def _address(host: Host, server: str, name: str) -> str:
    tool = await calls.describe_tool(host, server, name, None)
    if not tool or "page" not in tool:
        raise SaarthiError("unknownTool", f'"{server}" has no tool "{name}" with a page. List its tools again.')
    if tool["permission"] == "deny":
        raise SaarthiError("denied", f'"{name}" of "{server}" is denied: {tool["reason"]}. So is its page.')
    if not tool["page"].startswith(apps.PAGE_SCHEME):
        raise _malformed(f"its address {_quoted(host, tool['page'])} does not start with {apps.PAGE_SCHEME}")
    return tool["page"]


def _page_in(host: Host, read: Json, uri: str) -> Json:
    listed = read.get("contents")
    contents = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    if not contents:
        raise _malformed(f"{_quoted(host, uri)} has no content")
    for content in contents:
        if str(content.get("mimeType")).replace(" ", "").lower() == apps.PAGE_TYPE:
            return content
    raise _malformed(f"its type is {_quoted(host, contents[0].get('mimeType'))}, and has to be {apps.PAGE_TYPE}")


def _html(content: Json) -> str:
    html = content.get("text")
    if html is None and isinstance(content.get("blob"), str):
        try:
            html = base64.b64decode(content["blob"]).decode("utf-8-sig")
        except ValueError:
            raise _malformed("its blob is not UTF-8 text in base64") from None
    if not (isinstance(html, str) and html.strip()):
        raise _malformed("it has no HTML")
    return html


async def _listed_ui(host: Host, server: str, uri: str) -> Json:
    """A server may declare it in its list of resources instead."""
    await offers.wait_for_lists(host, "resources", server)
    listed = (each for _, catalog in offers.catalogs(host, server) for each in catalog.resources)
    return next((apps.ui_of(each) for each in listed if each["uri"] == uri), {})


def _warnings(host: Host, server: str, policy: PagePolicy) -> list[str]:
    warnings: list[str] = []
    # No policy of a browser stops WebRTC, or the connection that it opens ahead of a navigation that it then blocks.
    if (sandbox := host.definition(server).sandbox) and sandbox.network is not True:
        warnings.append("The server's sandbox limits its network, and a page can get data past that limit.")
    if policy.wishes:
        warnings.append("The page could send whatever its server tells it to the domains that it wants to reach.")
    return warnings


def _notes(host: Host, policy: PagePolicy, permissions: object) -> list[str]:
    notes: list[str] = []
    if policy.left_out:
        left_out = _quoted(host, policy.left_out)
        notes.append(f"Left out of the page's policy, as only domains such as https://example.com count: {left_out}")
    if wanted := [words for key, words in _PERMISSIONS.items() if isinstance(permissions, dict) and key in permissions]:
        notes.append(f"The page asks for {' and '.join(wanted)}, which no page gets here.")
    return notes


def _quoted(host: Host, value: object) -> str:
    return json.dumps(host.masker.value(value))[:_LONGEST_QUOTE]


def _malformed(fault: str) -> SaarthiError:
    return SaarthiError("serverError", f"The server's page is malformed: {fault}. Tell the server's author.")
