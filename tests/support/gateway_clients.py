"""The official Python client, on the gateway."""

from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.stdio import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.world import SAARTHI

GENERATIONS = ["legacy", "auto"]
both_generations = pytest.mark.parametrize("mode", GENERATIONS)
FULL = {"mode": "full", "serverCreation": False}


def gateway(world, *flags, cwd=None, **options):
    parameters = StdioServerParameters(
        command=str(SAARTHI), args=["gateway", *flags], env=world.env, cwd=cwd or world.project
    )
    return Client(parameters, cache=None, **options)


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


async def said(client, tool, /, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


@asynccontextmanager
async def over_http(endpoint, mode, **options):
    async with (
        httpx2.AsyncClient(
            headers={"authorization": f"Bearer {endpoint['token']}"}, trust_env=False, timeout=60
        ) as http,
        Client(streamable_http_client(endpoint["url"], http_client=http), mode=mode, cache=None, **options) as client,
    ):
        yield client
