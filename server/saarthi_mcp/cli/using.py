"""Commands that look at servers and call them. Each returns whether all went well."""

import json
from collections.abc import Iterator
from typing import Any

from saarthi_mcp.cli import history as history_command
from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import indented, table, warn
from saarthi_mcp.cli.values import convert
from saarthi_mcp.host.views import FileFault, ServerList, TestReport, ToolList
from saarthi_mcp.wire import Json

_SUMMARY_WIDTH = 70
_MARKS = {"ok": "ok", "failed": "FAILED", "skipped": "skipped"}


async def list_servers(run: Invocation) -> bool:
    def lines(result: ServerList) -> Iterator[str]:
        servers = result["servers"]
        rows = [
            (each["name"], each["scope"], each["transport"], each["state"], each["toolCount"] or "-")
            for each in servers
        ]
        heading, *listed = table([("NAME", "SCOPE", "TRANSPORT", "STATE", "TOOLS"), *rows])
        if servers:
            yield heading
        elif not result["faults"]:
            yield "No servers are configured. Add one with: saarthi-mcp add, or saarthi-mcp import"
        for line, server in zip(listed, servers, strict=True):
            yield line
            if "error" in server:
                yield indented(server["error"]["message"])

    run.report(result := await run.request("listServers"), lines)
    return _report_faults(result["faults"])


async def list_tools(run: Invocation) -> bool:
    def lines(result: ToolList) -> Iterator[str]:
        tools = result["tools"]
        rows = [
            (each["server"], each["name"], each["permission"], each["tokens"], _summary(each["definition"]))
            for each in tools
        ]
        yield from table([("SERVER", "TOOL", "RULE", "TOKENS", "DESCRIPTION"), *rows]) if rows else ["No tools."]
        for server in dict.fromkeys(each["server"] for each in tools):
            costs = [each["tokens"] for each in tools if each["server"] == server]
            yield f"{server}: {len(costs)} tools, about {sum(costs):,} tokens"

    name = run.options.server
    if name is not None:
        await run.host.connected(name)
    run.report(await run.request("listTools", server=name, wait=True), lines)
    listed = await run.request("listServers")
    files_are_sound = _report_faults(listed["faults"])
    if name is not None:
        return True
    unavailable = [each for each in listed["servers"] if "error" in each and each["state"] not in ("disabled", "ready")]
    for server in unavailable:
        warn(f"{server['name']} ({server['state']}): {server['error']['message']}")
    return files_are_sound and not unavailable


async def call(run: Invocation) -> bool:
    options = run.options
    try:
        arguments = json.loads(options.args or "{}")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"--args is not JSON: {error}") from error
    if not isinstance(arguments, dict):
        raise UsageError('--args must be a JSON object, such as {"path": "a.txt"}')
    if options.pairs:
        found = await run.request("describeTool", server=options.server, tool=options.tool)
        schema = found["tool"]["definition"]["inputSchema"] if found else {}
        for name, _, text in (pair.partition("=") for pair in options.pairs):
            arguments[name] = convert(schema, name, text)
    result = await run.request("callTool", server=options.server, tool=options.tool, arguments=arguments, origin="user")
    run.report(result, _content_lines)
    return not result.get("isError")


async def test(run: Invocation) -> bool:
    run.report(result := await run.request("testServer", server=run.options.server), test_lines)
    return result["ok"]


def test_lines(report: TestReport) -> Iterator[str]:
    for step in report["steps"]:
        yield f"{_MARKS[step['status']]:8}{step['step']:11}{indented(step['message'], ' ' * 19).lstrip()}".rstrip()
    if report["advice"]:
        yield "\nTo make its tools easier for a model to use:"
        yield from map(indented, report["advice"])


def _report_faults(faults: list[FileFault]) -> bool:
    for fault in faults:
        warn(f"error: {fault['message']}")
    return not faults


def _summary(tool: Json) -> str:
    description = " ".join((tool.get("description") or "").split())
    return description if len(description) <= _SUMMARY_WIDTH else description[: _SUMMARY_WIDTH - 3] + "..."


def _content_lines(result: Json) -> Iterator[str]:
    blocks = result["content"] if isinstance(result.get("content"), list) else []
    yield from map(_block_text, blocks)
    if not blocks:
        yield json.dumps(result.get("structuredContent", result), indent=2, ensure_ascii=False)


def _block_text(block: Any) -> str:
    match block:
        case {"type": "text", "text": str() as text} | {"type": "resource", "resource": {"text": str() as text}}:
            return text
        case {"type": kind, "data": str() as data} | {"type": kind, "resource": {"blob": str() as data}}:
            return f"[{block.get('mimeType', kind)}, about {len(data) * 3 // 4:,} bytes. Use --json to get it.]"
        case {"type": "resource_link", "uri": uri}:
            return f"[resource {uri}]"
    return json.dumps(block, ensure_ascii=False)


# Released from this module.
history = history_command.history
