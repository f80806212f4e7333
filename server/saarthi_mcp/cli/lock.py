"""The project's lock file."""

from collections import Counter
from collections.abc import Iterator

from saarthi_mcp.cli.invocation import Invocation
from saarthi_mcp.cli.terminal import say, warn
from saarthi_mcp.config.checks.versions import unpinned_in
from saarthi_mcp.host.manage.locking import LockReport
from saarthi_mcp.protocol.table import path_of
from saarthi_mcp.wording import counted


async def lock(run: Invocation) -> bool:
    options = run.options
    for name in _unpinned(run) if options.pin else ():
        pinned = await run.request("pinVersion", server=name)
        (warn if options.json else say)(f"{name} now runs {pinned['package']}.")
    report: LockReport = await run.slow_request(
        "the servers", "lockTools", server=options.server, write=not options.check
    )
    run.report(report, _check_lines if options.check else _written_lines)
    if not options.check and (names := _unpinned(run)):
        warn(f"note: No version is named for {', '.join(names)}. Pin the latest with: saarthi-mcp lock --pin")
    return not (options.check and (report["changes"] or "fault" in report))


def _unpinned(run: Invocation) -> list[str]:
    return [
        name
        for name, each in run.host.definitions.items()
        if run.options.server in (None, name) and each.location.folder and not each.config.disabled
        if (package := unpinned_in(each.entry, each.location.folder)) and not package.has_own_source
    ]


def _check_lines(report: LockReport) -> Iterator[str]:
    if "fault" in report:
        yield f"{report['fault']} Write it with: saarthi-mcp lock"
    elif report["changes"]:
        yield report["text"]
        yield f"\nThe lock file is out of date: {_tally(report)}. If that is as it should be, run: saarthi-mcp lock"
    else:
        yield f"The lock file matches: {counted(report['toolCount'], 'tool')}."


def _written_lines(report: LockReport) -> Iterator[str]:
    path, tools = path_of(report["uri"]), counted(report["toolCount"], "tool")
    if not report["written"]:
        yield f"{path} is up to date: {tools}."
    elif "fault" in report:
        yield f"Wrote {path} with {tools}. Review it, and commit it."
    else:
        yield report["text"]
        yield f"\nUpdated {path}: {_tally(report)}."


def _tally(report: LockReport) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in Counter(each["kind"] for each in report["changes"]).items())
