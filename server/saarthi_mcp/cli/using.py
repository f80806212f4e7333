"""Commands that look at servers and call them. Each returns whether all went well."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from saarthi_mcp.cli import history as history_command
from saarthi_mcp.cli.content import Output, block_text, listed, report_content
from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import indented, table, warn
from saarthi_mcp.cli.values import convert
from saarthi_mcp.host.catalog.results import warning_in
from saarthi_mcp.host.views import FileFault, RegistryNews, ServerList, TestReport, ToolList
from saarthi_mcp.wire import Json
from saarthi_mcp.wording import counted, newer_version

_SUMMARY_WIDTH = 70
_MARKS = {"ok": "ok", "failed": "FAILED", "skipped": "skipped"}


async def list_servers(run: Invocation) -> bool:
    def lines(result: ServerList) -> Iterator[str]:
        servers = result["servers"]
        rows = [
            (each["name"], each["scope"], each["transport"], each["state"], each["toolCount"] or "-")
            for each in servers
        ]
        heading, *described = table([("NAME", "SCOPE", "TRANSPORT", "STATE", "TOOLS"), *rows])
        if servers:
            yield heading
        elif not result["faults"]:
            yield "No servers are configured. Add one with: saarthi-mcp add, or saarthi-mcp import"
            yield "Or find one with: saarthi-mcp search WORDS"
        for line, server in zip(described, servers, strict=True):
            yield line
            if "error" in server:
                yield indented(server["error"]["message"])
            if "fromRegistry" in server:
                yield from map(indented, news_lines(server["name"], server["fromRegistry"]))

    run.report(result := await run.request("listServers"), lines)
    return report_faults(result["faults"])


async def list_tools(run: Invocation) -> bool:
    def lines(result: ToolList) -> Iterator[str]:
        tools = result["tools"]
        rows = [
            (each["server"], each["name"], each["permission"], each["tokens"], summary_of(each["definition"]))
            for each in tools
        ]
        yield from table([("SERVER", "TOOL", "RULE", "TOKENS", "DESCRIPTION"), *rows]) if rows else ["No tools."]
        for server in dict.fromkeys(each["server"] for each in tools):
            costs = [each["tokens"] for each in tools if each["server"] == server]
            yield f"{server}: {counted(len(costs), 'tool')}, about {sum(costs):,} tokens"

    return await report_list(run, "listTools", lines)


async def report_list(run: Invocation, method: str, lines: Callable[[Any], Iterable[str]]) -> bool:
    """Of one server or of all. A list that lacks a server is no success."""
    name = run.options.server
    async with run.waiting(name or "the servers"):
        if name is not None:
            await run.host.connected(name)
        result = await run.request(method, server=name, wait=True)
    run.report(result, lines)
    if name is None:
        return await report_unavailable(run)
    report_faults((await run.request("listServers"))["faults"])
    return True


async def report_unavailable(run: Invocation) -> bool:
    state = await run.request("listServers")
    files_are_sound = report_faults(state["faults"])
    unavailable = [each for each in state["servers"] if "error" in each and each["state"] not in ("disabled", "ready")]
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
    output, tool = Output(options.output) if options.output else None, {"server": options.server, "tool": options.tool}
    async with run.waiting(options.server) as waiting:
        if options.pairs:
            found = await run.request("describeTool", **tool)
            schema = found["tool"]["definition"]["inputSchema"] if found else {}
            for name, _, text in (pair.partition("=") for pair in options.pairs):
                arguments[name] = convert(schema, name, text)
        result = await waiting.request("callTool", **tool, arguments=arguments, origin="user", check=options.check)
    report_content(run, result, listed(result, "content"), _content_lines(result), output)
    if warning := warning_in(result):
        warn(f"warning: {warning}")
    return not result.get("isError")


async def test(run: Invocation) -> bool:
    run.report(
        result := await run.slow_request(run.options.server, "testServer", server=run.options.server), test_lines
    )
    return result["ok"]


def news_lines(server: str, news: RegistryNews) -> Iterator[str]:
    if "caution" in news:
        yield news["caution"]
        yield from () if "newer" in news else [f"There is no newer one. To stop using it: saarthi-mcp remove {server}"]
    if "newer" in news:
        yield newer_version(server, news["newer"])


def test_lines(report: TestReport) -> Iterator[str]:
    for step in report["steps"]:
        yield f"{_MARKS[step['status']]:8}{step['step']:11}{indented(step['message'], ' ' * 19).lstrip()}".rstrip()
    if report["advice"]:
        yield "\nTo make its tools easier for a model to use:"
        yield from map(indented, report["advice"])


def report_faults(faults: list[FileFault]) -> bool:
    for fault in faults:
        warn(f"error: {fault['message']}")
    return not faults


def summary_of(tool: Json) -> str:
    description = " ".join(str(tool.get("description") or "").split())
    return description if len(description) <= _SUMMARY_WIDTH else description[: _SUMMARY_WIDTH - 3] + "..."


def _content_lines(result: Json) -> Iterator[str]:
    yield from map(block_text, blocks := listed(result, "content"))
    if not blocks:
        yield json.dumps(result.get("structuredContent", result), indent=2, ensure_ascii=False)


# Released from this module.
history = history_command.history
