"""What passes through the gateway keeps its meaning. The editor's is used most, as it serves many clients."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack

import httpx2
import mcp_types as types
import pytest
from mcp.client.extension import advertise
from mcp.shared.exceptions import MCPError

from tests.support.gateway_clients import FULL, GENERATIONS, gateway, names, over_http, said
from tests.support.world import SERVERS, mock

pytestmark = pytest.mark.anyio
PAGE_TYPE = "text/html;profile=mcp-app"
DRAWS = {"extensions": [advertise("io.modelcontextprotocol/ui", {"mimeTypes": [PAGE_TYPE]})]}
LINK = {"mode": "url", "message": "Pay here", "url": "https://pay.example/1", "elicitationId": "pay"}
VISIT_FIRST = {"code": -32042, "message": "Pay first", "data": {"elicitations": [LINK]}}


def start(world, settings=FULL, **servers):
    world.configure(settings, **servers)
    editor = world.editor()
    return editor, editor.rpc("startGateway")


async def error_of(request):
    with pytest.raises(MCPError) as caught:
        await request
    return caught.value


def collecting(kind):
    heard = asyncio.Queue()

    async def on_message(message):
        if isinstance(message, kind):
            heard.put_nowait(message)

    return heard, on_message


async def accept(_context, _params):
    return types.ElicitResult(action="accept")


@pytest.mark.parametrize(("mode", "flags"), [("legacy", []), ("auto", ["--search"])])
async def test_instructions_come_on_a_first_start(world, mode, flags):
    world.configure(FULL, a=mock(instructions="Prefer echo."))
    async with gateway(world, *flags, mode=mode) as client:
        assert "## a\nUse the mock with care.\nFrom the user: Prefer echo." in client.instructions


async def test_the_handshake_starts_no_server_before_the_roots_have_come(world):
    world.configure(FULL, a=mock(options={"marker": str(starts := world.root / "starts")}))

    async def roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=world.project.as_uri())])

    async with gateway(world, cwd=world.home, mode="legacy", list_roots_callback=roots) as client:
        assert "saarthi://instructions" in client.instructions
        assert "Use the mock with care." in await said(client, "saarthi_read_result", uri="saarthi://instructions")
    assert len(starts.read_text().split()) == 1


async def test_instructions_reach_a_client_that_cuts_or_ignores_them(world):
    editor, endpoint = start(
        world, long=mock(options={"instructions": "é" * 2500}), last=mock(instructions="Be brief.")
    )
    async with over_http(endpoint, "auto") as client:
        assert 'saarthi_read_result with uri "saarthi://instructions"' in client.instructions[:200]
        assert "saarthi://instructions" in (await client.list_tools()).tools[-1].description
        assert "Be brief." in await said(client, "saarthi_read_result", uri="saarthi://instructions")
    editor.rpc("startGateway", search=True)
    async with over_http(endpoint, "legacy") as client:
        assert len(client.instructions.encode()) < 2000
        found = json.loads(await said(client, "search_tools", query="echo"))["instructions"]
        assert found["last"] == "Use the mock with care.\nFrom the user: Be brief."
        assert "saarthi://instructions" in found["long"]
        assert "é" * 2500 in await said(client, "saarthi_read_result", uri="saarthi://instructions")


async def test_a_requests_meta_reaches_the_server_without_the_keys_of_the_hop(world):
    _, endpoint = start(world, a=mock(), m={"command": sys.executable, "args": [str(SERVERS / "app_server.py")]})
    for mode in GENERATIONS:
        meta = {"example.com/chat": {"id": mode}, "traceparent": f"00-{'1' * 32}-{'2' * 16}-01"}
        async with over_http(endpoint, mode, **DRAWS) as client:
            await client.read_resource("mock://note", meta=meta)
            await client.get_prompt("a_greet", {"who": "Ada"}, meta=meta)
            for method in ("resources/read", "prompts/get", "tools/call"):
                result = await client.call_tool("a_wait_for", {"method": method}, meta=meta | {"progressToken": "mine"})
                arrived = json.loads(result.content[0].text)[-1]["params"]["_meta"]
                assert arrived.pop("progressToken") != "mine"
                assert arrived == meta
            seen = (await client.call_tool("m_seen", meta=meta)).structured_content
            assert meta.items() <= seen["meta"].items()
            assert seen["meta"][types.CLIENT_INFO_META_KEY]["name"] == "saarthi-mcp"
            assert seen["draws"] is True
    async with over_http(endpoint, "auto") as client:
        assert (await client.call_tool("m_seen")).structured_content["draws"] is False


async def test_a_link_leads_back_to_the_server_that_gave_it(world):
    editor, endpoint = start(world, a=mock(), b=mock())
    link = json.dumps({"content": [{"type": "resource_link", "name": "report", "uri": "file:///report"}]})
    async with over_http(endpoint, "legacy") as client:

        async def reader_of(uri):
            return int((await client.read_resource(uri)).contents[0].text.rpartition(" of ")[2])

        assert "ambiguous" in (await error_of(reader_of("file:///report"))).message
        for name in "ab":
            address = (await client.call_tool(f"{name}_raw", {"json": link})).content[0].uri
            assert await reader_of(address) == editor.server(name)["pid"]
        assert "saarthi://servers/a/file:///report" in (await error_of(reader_of("file:///report"))).message
        assert "ambiguous" in (await error_of(reader_of("mock://note"))).message


def page_of(name):
    return {"uri": "ui://view", "mimeType": PAGE_TYPE, "text": name * 40_000, "_meta": {"ui": {"prefersBorder": True}}}


def app(name):
    tools = [
        {"name": "raw", "inputSchema": {}, "_meta": {"ui": {"resourceUri": "ui://view"}}},
        {"name": f"poll_{name}", "inputSchema": {}, "_meta": {"ui": {"visibility": ["app"]}}},
        {"name": "configure", "inputSchema": {}, "_meta": {"ui": {"visibility": []}}},
    ]
    return mock(options={"many": 0, "tools": tools})


async def test_apps_pass_whole_and_their_own_tools_are_kept_from_models(world):
    pages = {name: page_of(name) for name in "ab"}
    editor, endpoint = start(world, a=app("a"), b=app("b"), plain=mock(options={"many": 1}))
    for name, page in pages.items():
        editor.call(name, "configure", {"reads": {"ui://view": {"contents": [page]}}})
    rows = {"content": [{"type": "text", "text": "t" * 40_000}], "structuredContent": {"rows": "r" * 40_000}}
    for mode in GENERATIONS:
        async with over_http(endpoint, mode, **DRAWS) as client:
            ui = {each.name: each.meta["ui"] for each in (await client.list_tools()).tools}
            for name, page in pages.items():
                address = ui[f"{name}_raw"]["resourceUri"]
                (read,) = (await client.read_resource(address)).contents
                assert read.model_dump(by_alias=True, exclude_none=True) == page | {"uri": address}
            assert {name for name, each in ui.items() if "app" in each["visibility"]} == {"poll_a", "poll_b"}
            assert {name: each["visibility"] for name, each in ui.items() if "poll_a" in name} == {"poll_a": ["app"]}
            assert len(await said(client, "poll_a", text="x" * 40_000)) > 40_000
            drawn = await client.call_tool("a_raw", {"json": json.dumps(rows)})
            assert drawn.structured_content == rows["structuredContent"]
            assert len(drawn.content[0].text) <= 30_000
    async with over_http(endpoint, "auto") as client:
        assert await names(client) == ["a_raw", "b_raw", "plain_t0", "saarthi_read_result"]
        assert "for its own app" in await said(client, "a_poll_a")
    assert [each["name"] for each in editor.rpc("agentContext")["tools"]] == [
        "mcp__a__raw",
        "mcp__b__raw",
        "mcp__plain__t0",
    ]
    assert editor.value("a", "poll_a") == {}

    editor.rpc("updateSettings", set={"mode": "ask"})
    editor.rpc("startGateway", leaveAskToClient=True)
    editor.handlers["saarthi/approve"] = lambda _: {"allow": False}
    async with over_http(endpoint, "legacy", **DRAWS) as client:
        assert await said(client, "plain_t0") == "{}"
        assert "The user refused" in await said(client, "poll_a")
        editor.rpc("startGateway", search=True)
        assert json.loads(await said(client, "search_tools", query="poll"))["tools"] == []
        assert "for its own app" in await said(client, "use_mcp_tool", server="a", tool="poll_a")


async def test_error_codes_and_links_keep_their_meaning(world):
    reads = {"x://gone": [-32002, "Gone", {"key": "@TOKEN@"}], "x://busy": [429, "Busy"], "x://hop": [-32022, "Old"]}
    _, endpoint = start(world, a=mock(options={"reads": reads}, env={"API_TOKEN": "s3cr3t-t0k3n-value"}))
    for mode, not_found in {"legacy": -32002, "auto": -32602}.items():
        async with over_http(endpoint, mode) as client:
            errors = [await error_of(client.read_resource(uri)) for uri in reads]
            assert [each.code for each in errors] == [not_found, 429, -32603]
            assert list(errors[0].data) == ["key"]
            assert "s3cr3t" not in errors[0].message + errors[0].data["key"]
            assert LINK["url"] in await said(client, "a_fail", **VISIT_FIRST)

    done, on_message = collecting(types.ElicitCompleteNotification)
    async with over_http(endpoint, "legacy", elicitation_callback=accept, message_handler=on_message) as client:
        error = await error_of(client.call_tool("a_fail", VISIT_FIRST))
        assert error.code == -32042
        assert error.data == {"elicitations": [LINK | {"message": "[a] Pay here"}]}
        notice = {"jsonrpc": "2.0", "method": "notifications/elicitation/complete", "params": {"elicitationId": "pay"}}
        await said(client, "a_print", stream="stdout", text=json.dumps(notice) + "\n")
        assert (await done.get()).params.elicitation_id == "pay"

    async def pay(_context, params):
        assert params.url == LINK["url"]
        await said(client, "a_configure", reads={})
        return types.ElicitResult(action="accept")

    async with over_http(endpoint, "auto", elicitation_callback=pay) as client:
        await said(client, "a_configure", reads={"x://paid": list(VISIT_FIRST.values())})
        assert (await client.read_resource("x://paid")).contents[0].text.startswith("x://paid of")


async def test_a_client_gets_a_link_that_it_cannot_show_as_text_and_no_subscription_that_its_server_lacks(world):
    world.configure(FULL, a=mock())
    async with gateway(world, mode="auto") as client:
        answer, note = (await client.call_tool("a_elicit", LINK)).content
        assert json.loads(answer.text) == {"action": "cancel"}
        assert note.text.endswith(f"[a] Pay here {LINK['url']}")
        async with client.listen(tools_list_changed=True, resource_subscriptions=["mock://note"]) as events:
            assert events.honored == types.SubscriptionFilter(tools_list_changed=True)


async def test_each_client_hears_of_a_change_though_another_lists_first_and_many_have_come(world):
    editor, endpoint = start(world, a=mock())
    heard, on_message = collecting(types.ToolListChangedNotification)
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    headers = {"authorization": f"Bearer {endpoint['token']}", "accept": "application/json, text/event-stream"}
    async with AsyncExitStack() as stack:
        old = await stack.enter_async_context(over_http(endpoint, "legacy", message_handler=on_message))
        new, quick = [await stack.enter_async_context(over_http(endpoint, "auto")) for _ in range(2)]
        for client in (old, new):
            await names(client)
        events = await stack.enter_async_context(new.listen(tools_list_changed=True))
        with httpx2.Client(headers=headers, trust_env=False, timeout=60) as http:
            for _ in range(70):
                reply = http.post(
                    endpoint["url"], json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
                )
                session = {"mcp-session-id": reply.headers["mcp-session-id"]}
                http.post(
                    endpoint["url"], json={"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=session
                )
        editor.rpc("startGateway", search=True)
        assert "search_tools" in await names(quick)
        await heard.get()
        await anext(events)
