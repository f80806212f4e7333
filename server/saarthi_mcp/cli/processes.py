"""Commands about what runs on this machine."""

import time
from collections.abc import Iterator

from saarthi_mcp.cli.invocation import Invocation
from saarthi_mcp.cli.terminal import table
from saarthi_mcp.host.inspection.processes import ProcessList, ServerProcess
from saarthi_mcp.host.manage.stopping import StoppedServers
from saarthi_mcp.limits import MEGABYTE
from saarthi_mcp.wording import listed


async def ps(run: Invocation) -> bool:
    def lines(result: ProcessList) -> list[str]:
        rows: list[tuple[object, ...]] = []
        for each in result["processes"]:
            rows.append((each["pid"], each["role"], each["label"], _size(each["memory"]), ""))
            for server in each["servers"]:
                kind = "- shared" if server["shared"] else "- server"
                rows.append((server["pid"], kind, server["name"], _size(server["memory"]), _users(server)))
        if not rows:
            return ["No Saarthi process is running."]
        total = sum(part["memory"] for each in result["processes"] for part in (each, *each["servers"]))
        return [*table([("PID", "KIND", "NAME", "MEMORY", "USED BY"), *rows]), f"{_size(total)} in all."]

    run.report(await run.request("listProcesses"), lines)
    return True


async def stop(run: Invocation) -> bool:
    name = run.options.server

    def lines(result: StoppedServers) -> Iterator[str]:
        for each in result["stopped"]:
            again = f" The next call from {listed(each['users'], 'or')} starts it again." if each["users"] else ""
            yield f"Stopped {each['name']} in {each['folder']}.{again}"
        if not result["stopped"]:
            yield "No shared server is running." if name is None else f"{name} is not running."

    run.report(await run.request("stopServers", server=name), lines)
    return True


def _size(size: int) -> str:
    return f"{size / MEGABYTE:,.0f} MB"


def _users(server: ServerProcess) -> str:
    if "stopsAt" in server:
        return f"nobody; stops in {max(server['stopsAt'] - time.time(), 0):,.0f} s"
    return ", ".join(f"{each['label']} ({each['pid']})" for each in server["users"])
