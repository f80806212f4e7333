"""The gateway on stdio and on HTTP, used by the official Python client."""

import json

import httpx2
import pytest
from mcp import Client
from mcp.client.stdio import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.world import mock

pytestmark = pytest.mark.anyio
# It is larger than a pipe's buffer, and has what Windows' text mode or code page would change.
AWKWARD = {"text": "é 日本\r\n\x1a" * 1000}


async def echoed(client, arguments):
    return json.loads((await client.call_tool("a_echo", arguments)).content[0].text)


async def test_an_agent_reaches_a_server_over_http_and_by_the_copied_snippet(world):
    world.configure({"mode": "full"}, a=mock())
    editor = world.editor()
    endpoint = editor.rpc("startGateway")
    headers = {"authorization": f"Bearer {endpoint['token']}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        async with Client(streamable_http_client(endpoint["url"], http_client=http)) as client:
            assert await echoed(client, AWKWARD) == AWKWARD
        assert (await http.post(endpoint["url"], headers={"authorization": "Bearer wrong"})).status_code == 401

    entry = json.loads(editor.rpc("gatewaySnippet", client="cursor")["text"])["mcpServers"]["saarthi"]
    async with Client(StdioServerParameters(**entry, cwd=world.root)) as client:
        assert await echoed(client, AWKWARD) == AWKWARD
    assert len(editor.rpc("history")["calls"]) == 2
