"""The gateway, used by the official Python and TypeScript clients."""

import asyncio
import json
import re

import httpx2
import mcp_types as types
import psutil
import pytest
from mcp import Client
from mcp.client.stdio import StdioServerParameters

from tests.support.gateway_clients import FULL, both_generations, gateway, names, over_http, said
from tests.support.third_party import FOLDER, node_script
from tests.support.world import MODERN, SAARTHI, mock

pytestmark = pytest.mark.anyio


@both_generations
async def test_tools_resources_and_prompts_of_all_servers(world, mode):
    everything = {"command": "node", "args": [node_script("server-everything")], "instructions": "Prefer echo."}
    world.configure(
        FULL, all=everything, m=MODERN, a=mock(disabledTools=["big"]), b=mock(), dead=mock(options={"exit_code": 1})
    )
    world.cli("tools", status=1)
    async with gateway(world, mode=mode) as client:
        assert client.protocol_version == {"legacy": "2025-11-25", "auto": "2026-07-28"}[mode]
        assert all(part in client.instructions for part in ("Prefer echo.", "A modern server."))
        listed = await names(client)
        assert {"all_echo", "m_add", "b_big"} <= set(listed)
        assert "a_big" not in listed
        assert await said(client, "all_echo", message="hi") == "Echo: hi"
        assert (await client.call_tool("m_add", {"a": 1, "b": 2})).structured_content == {"result": 3}
        assert (await client.call_tool("a_big", {"size": 1})).is_error
        notes = [each.uri for each in (await client.list_resources()).resources if each.name == "note"]
        assert len({(await client.read_resource(uri)).contents[0].text for uri in notes}) == 2
        assert (await client.get_prompt("a_greet", {"who": "Ada"})).messages[0].content.text == "Hi Ada"
        completed = await client.complete(types.PromptReference(name="a_greet"), {"name": "who", "value": "A"})
        assert completed.completion.values == ["Ada"]


def test_the_typescript_client(world):
    world.configure(all={"command": "node", "args": [node_script("server-everything")]})
    world.cli("tools")
    seen = json.loads(world.cli(FOLDER / "gateway_client.mjs", SAARTHI, "gateway", program="node").stdout)
    assert "all_echo" in seen["tools"]
    assert seen["echo"]["content"][0]["text"] == "Echo: hi"
    assert seen["progress"][:2] == [1, 2]
    assert len(seen["questions"]) == 2
    assert seen["resource"]["contents"]
    assert seen["prompt"]["messages"]


@both_generations
async def test_approvals_and_servers_questions_go_through_elicitation(world, mode):
    world.configure({"mode": "auto"}, a=mock(), m=MODERN)
    contents = [{"remember": "session"}, {"remember": "once"}, {"colour": "red"}]
    answers = [("decline", None), *(("accept", each) for each in contents)]
    questions = []

    async def answer(_context, params):
        questions.append(params.message)
        action, content = answers.pop(0)
        return types.ElicitResult(action=action, content=content)

    async with gateway(world, mode=mode, elicitation_callback=answer) as client:
        assert "The user refused" in await said(client, "a_wait_for", method="tools/call")
        assert len(json.loads(await said(client, "a_wait_for", method="tools/call"))) == 1
        assert len(json.loads(await said(client, "a_wait_for", method="tools/call"))) == 2
        await names(client)
        assert json.loads(await said(client, "m_ask"))["content"] == {"colour": "red", "size": 3}
    assert 'method: "tools/call"' in questions[0]
    assert questions[-1] == "[m] Which?"
    assert answers == []


async def test_a_client_that_cannot_ask_is_told_how_to_allow_the_tool(world):
    world.configure(a=mock())
    async with gateway(world) as client:
        result = await client.call_tool("a_echo", {})
    assert result.is_error is True
    assert "auto-approval" in result.content[0].text
    assert "alwaysAllow" in result.content[0].text


@both_generations
async def test_progress_cancellation_and_list_changes_are_relayed(world, mode):
    world.configure(FULL, a=mock())
    changed, progressed = asyncio.Event(), asyncio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    async def on_progress(*_):
        progressed.set()

    async with gateway(world, mode=mode, message_handler=on_message) as client:
        await names(client)
        hanging = asyncio.create_task(client.call_tool("a_hang", {}, progress_callback=on_progress))
        await progressed.wait()
        hanging.cancel()
        assert len(json.loads(await said(client, "a_wait_for", method="notifications/cancelled"))) == 1
        if mode == "legacy":
            await said(client, "a_define", name="later")
            await changed.wait()
        else:
            async with client.listen(tools_list_changed=True) as events:
                await said(client, "a_define", name="later")
                await anext(events)
        assert "a_later" in await names(client)


async def test_a_profile_narrows_it_and_a_hung_server_holds_up_no_other(world):
    world.configure(
        FULL,
        {"p": {"a": {"t0": "deny"}, "mute": True}},
        a=mock(options={"many": 2}),
        b=mock(),
        mute=mock(options={"silent": True}),
    )
    async with gateway(world, "--profile", "p") as client:
        assert await names(client) == ["a_t1", "saarthi_read_result"]


async def test_a_gateway_in_its_own_config_does_not_start_itself(world):
    disguised = {
        "command": "${saarthiPython}",
        "args": ["-c", "import sys, saarthi_mcp.__main__ as m; sys.argv[1:] = ['gateway']; sys.exit(m.main())"],
    }
    world.configure(FULL, a=mock(options={"many": 1}), plain={"command": str(SAARTHI), "args": ["gateway"]})
    async with gateway(world) as client:
        assert await names(client) == ["a_t0", "saarthi_read_result"]
    world.configure(disguised=disguised)
    assert "started from its own config" in world.cli("test", "disguised", status=1).stdout


@pytest.mark.parametrize("search", [False, True])
async def test_a_long_result_is_cut_and_read_in_pages(world, search):
    world.configure(FULL, a=mock())
    whole = " ".join(map(str, range(15_000)))
    arguments = {"json": json.dumps({"content": [{"type": "text", "text": whole}]})}
    async with gateway(world, *["--search"] * search) as client:
        listed_once = await names(client)
        page = await (
            said(client, "use_mcp_tool", server="a", tool="raw", arguments=arguments)
            if search
            else said(client, "a_raw", **arguments)
        )
        read = ""
        while note := re.search(r'\n\n\[Cut .* call (\w+) with .*uri "(.+)"\.\]$', page):
            assert len(page) <= 30_000
            assert note[1] in listed_once
            read, page = read + page[: note.start()], await said(client, note[1], uri=note[2])
            if search:
                assert await said(client, "access_mcp_resource", server="saarthi", uri=note[2]) == page
    assert read + page == whole
    assert len(read) > 30_000


async def test_structured_content_that_the_text_does_not_repeat_is_kept_for_reading(world):
    world.configure(FULL, a=mock())
    result = {"content": [{"type": "text", "text": "t" * 20_000}], "structuredContent": {"other": "s" * 35_000}}
    async with gateway(world) as client:
        assert "of 55,014" in await said(client, "a_raw", json=json.dumps(result))


async def test_half_a_surrogate_pair_from_a_server_does_not_end_the_gateway(world):
    world.configure(FULL, a=mock(options={"instructions": "\ud83d"}))
    async with gateway(world) as client:
        assert (
            await said(client, "a_raw", json=r'{"content": [{"type": "text", "text": "cut \ud83d"}]}') == "cut \ufffd"
        )


async def test_search_mode_stays_small_whatever_the_number_of_tools(world):
    world.configure(FULL, many=mock(options={"many": 2000}), a=mock(disabledTools=["echo"]))
    async with gateway(world, "--search") as client:
        listed = await client.list_tools()
        assert await names(client) == ["search_tools", "use_mcp_tool", "access_mcp_resource", "saarthi_read_result"]
        assert len(listed.model_dump_json(exclude_none=True) + client.instructions) / 3 < 1500
        found = json.loads(await said(client, "search_tools", query="record kind 1234", limit=2))["tools"]
        assert len(found) == 2
        assert found[0]["server"] == "many"
        assert found[0]["name"] == "t1234"
        assert "path" in found[0]["inputSchema"]["properties"]
        assert json.loads(await said(client, "search_tools", query="echo"))["tools"] == []
        assert (
            await said(client, "use_mcp_tool", server="many", tool="t1234", arguments={"path": "x"}) == '{"path": "x"}'
        )
        read = await client.call_tool("access_mcp_resource", {"server": "a", "uri": "mock://note"})
        assert read.content[0].resource.uri == "mock://note"


@both_generations
async def test_the_editors_gateway_shares_its_servers_and_its_prompts(world, mode):
    world.configure(a=mock(disabledTools=["big"]))
    editor, asked = world.editor(), []
    editor.handlers["saarthi/approve"] = lambda request: (
        asked.append(request["tool"]) or {"allow": request["server"] == "a"}
    )
    endpoint = editor.rpc("startGateway")
    async with over_http(endpoint, mode) as client:
        assert json.loads(await said(client, "a_where"))["pid"] == editor.server("a")["pid"]
        assert editor.rpc("startGateway", leaveAskToClient=True) == endpoint
        assert await said(client, "a_echo") == "{}"
        assert "is denied" in await said(client, "a_big")
        await said(client, "a_where")
        assert "refused" in await said(client, "saarthi_register_server", name="x", command="x")
    assert asked == ["where", "where", "register_server"]


def test_the_editors_gateway_checks_token_host_and_origin(world):
    endpoint = world.editor().rpc("startGateway")
    token = {"authorization": f"Bearer {endpoint['token']}"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    attempts = [
        token,
        {},
        {"authorization": "Bearer guess"},
        token | {"host": "other.example"},
        token | {"origin": "https://other.example"},
    ]
    with httpx2.Client(headers={"accept": "application/json, text/event-stream"}, trust_env=False, timeout=60) as http:
        assert [http.post(endpoint["url"], json=message, headers=each).status_code for each in attempts] == [
            200,
            401,
            401,
            421,
            403,
        ]


async def test_the_copied_snippet_starts_the_gateway(world):
    world.configure_project(a=mock(options={"many": 1}))
    editor = world.editor()
    editor.rpc("trust", server="a")
    entry = json.loads(editor.rpc("gatewaySnippet", client="cursor")["text"])["mcpServers"]["saarthi"]
    async with Client(StdioServerParameters(**entry, cwd=world.root)) as client:
        assert "a_t0" in await names(client)


async def test_search_mode_records_its_own_tools_and_each_real_call_once(world):
    world.configure(FULL, a=mock())
    async with gateway(world, "--search", "--agent", "codex") as client:
        await said(client, "search_tools", query="echo")
        await said(client, "use_mcp_tool", server="a", tool="echo")
        await client.call_tool("access_mcp_resource", {"server": "a", "uri": "mock://note"})
    calls = world.cli_json("history")["calls"][::-1]
    assert [f"{each['server']} {each['tool']} {each['outcome']}" for each in calls] == [
        "saarthi search_tools ok",
        "a echo ok",
        "a mock://note ok",
        "saarthi access_mcp_resource ok",
    ]
    assert {each["agent"] for each in calls} == {"codex"}


async def test_a_uri_goes_to_the_template_with_the_longest_start_and_then_to_one_that_fits(world):
    templates = {
        "issues": "repo://{name}/issues",
        "commits": "repo://{name}/commits",
        "docs": "file:///docs/{path*}",
        "files": "file:///{+path}",
    }
    world.configure(FULL, **{name: mock(options={"template": each}) for name, each in templates.items()})
    # Fills the cache with every list, so that the gateway knows the templates from its start.
    for name in templates:
        world.cli("test", name)
    uris = {
        "repo://a/issues": "issues",
        "repo://a/commits": "commits",
        "file:///docs/a/b": "docs",
        "file:///a": "files",
    }
    async with gateway(world) as client:
        for uri, name in uris.items():
            pid = (await client.read_resource(uri)).contents[0].text.rpartition(" of ")[2]
            assert templates[name] in " ".join(psutil.Process(int(pid)).cmdline())
