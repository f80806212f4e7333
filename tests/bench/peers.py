"""What Saarthi is measured against. It runs in the peers' environment, and prints its results as JSON."""

import asyncio
import json
import statistics
import sys
import time


async def median_call(entry, tool, calls):
    """The bare SDK client, against a server or a gateway."""
    from mcp import Client
    from mcp.client.stdio import StdioServerParameters

    times = []
    async with Client(StdioServerParameters(**entry), mode="legacy") as client:
        await client.list_tools()
        for _ in range(calls):
            started = time.perf_counter()
            result = await client.call_tool(tool, {"path": "x"})
            times.append(time.perf_counter() - started)
            assert not result.is_error, result
    print(statistics.median(times))


async def proxy(entry):
    from fastmcp.server import create_proxy

    await create_proxy({"mcpServers": {"a": entry}}).run_async(show_banner=False, log_level="ERROR")


async def search(path):
    from fastmcp import Client, FastMCP
    from fastmcp.server.transforms.search import BM25SearchTransform
    from fastmcp.tools import Tool

    with open(path, encoding="utf-8") as file:
        catalog, queries = json.load(file)
    server, names = FastMCP("all", transforms=[BM25SearchTransform(max_results=10)]), {}
    for owner, tools in catalog.items():
        for tool in tools:
            names[name := f"{owner}_{tool['name']}"] = tool["name"]
            server.add_tool(Tool(name=name, description=tool.get("description"), parameters=tool["inputSchema"]))
    async with Client(server) as client:
        results = [await client.call_tool("search_tools", {"query": query}) for query in queries]
    print(
        json.dumps(
            [
                [names[each["name"]] for each in json.loads(result.content[0].text)] if result.content else []
                for result in results
            ]
        )
    )


asyncio.run({"median_call": median_call, "proxy": proxy, "search": search}[sys.argv[1]](*json.loads(sys.argv[2])))
