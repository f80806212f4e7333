"""Commands that find tools, and that turn search by meaning on and off."""

import os
from collections.abc import Iterator

from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import table, warn
from saarthi_mcp.cli.using import report_faults, report_unavailable, summary_of
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.host.views import ToolList


async def find_tools(run: Invocation) -> bool:
    def lines(result: ToolList) -> Iterator[str]:
        rows = [(each["server"], each["name"], summary_of(each["definition"])) for each in result["tools"]]
        yield from table([("SERVER", "TOOL", "DESCRIPTION"), *rows]) if rows else ["No tool fits."]

    options, profiles = run.options, run.host.resolution.profiles
    if options.profile is not None and options.profile not in profiles:
        raise UsageError(f'There is no profile "{options.profile}".{did_you_mean(options.profile, profiles)}')
    await run.slow_request("the servers", "listTools", wait=True)
    status = await run.slow_request("the search model", "meaningStatus", wait=True)
    if status["state"] == "failed":
        warn(f"Tools are found by their words alone. {status['message']}")
    query = " ".join(options.query)
    run.report(await run.request("searchTools", query=query, limit=options.limit, profile=options.profile), lines)
    return await report_unavailable(run)


async def meaning(run: Invocation) -> bool:
    switch, model = run.options.switch, run.options.model
    if model is not None and switch != "on":
        raise UsageError("--model goes with: saarthi-mcp meaning on")
    if run.host.resolution.global_source.saved.fault:
        return report_faults((await run.request("listServers"))["faults"])
    if switch:
        chosen = {} if model is None else {"searchModel": _as_setting(model)}
        await run.request("updateSettings", set={"searchByMeaning": switch == "on" or None, **chosen})
    status = await run.slow_request("the search model", "meaningStatus", wait=True)
    run.report(status, status["message"])
    if status["state"] == "failed" and run.host.resolution.own_settings.search_model:
        warn('To go back to the default model: saarthi-mcp meaning on --model ""')
    return status["state"] != "failed"


def _as_setting(model: str) -> str | None:
    """In the file, a relative path would start from the file's folder and not from here."""
    return os.path.abspath(model) if os.path.isdir(model) else model or None
