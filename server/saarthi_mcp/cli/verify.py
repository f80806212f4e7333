"""Runs saved checks, and reports as a test runner does."""

import os
from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.junit import junit_report
from saarthi_mcp.cli.stand_in import worded_for_stand_in
from saarthi_mcp.cli.terminal import indented, print_json, say, warn
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.config.saved_checks.judging import CALL_FAILED
from saarthi_mcp.config.saved_checks.reading import CheckFile, WrittenCheck
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.verifying import listing
from saarthi_mcp.host.verifying.views import CheckFailure, CheckResult
from saarthi_mcp.storage.paths import checks_folder, project_file

_MARKS = {"passed": "ok", "failed": "FAILED", "error": "ERROR", "skipped": "not run"}
_TOTALS = {"passed": "passed", "failed": "failed", "error": "could not be judged", "skipped": "did not run"}
_MOST_LINES = 60
_UNFINISHED: CheckResult = {"name": "the run ends", "server": "", "status": "error", "seconds": 0, "failures": []}


async def verify(run: Invocation) -> bool:
    options, junit = run.options, run.options.junit and Path(run.options.junit).expanduser()
    if junit:
        if junit.suffix.lower() == ".json":
            raise UsageError(f"--junit takes the XML file to write, and would overwrite {junit}. Name another.")
        # A run that is cut short must not leave an earlier report, which may say that all is well.
        _write(junit, junit_report({"verify": [_UNFINISHED]}, _details))
    reports: dict[str, list[CheckResult]] = {}
    for file, names in _chosen(run):
        label = _label(file.location.path)
        results = (await run.slow_request(label, "runChecks", file=str(file.location.path), names=names))["results"]
        for failure in (each for result in results for each in result["failures"]) if options.stands_in else ():
            failure["message"] = worded_for_stand_in(failure["message"], options)
        reports[label] = results
        if not options.json:
            say("\n".join([label, *(line for each in results for line in _lines(label, each))]))
    counts = Counter(each["status"] for results in reports.values() for each in results)
    if options.json:
        print_json({"results": [{"file": label, **each} for label, results in reports.items() for each in results]})
    else:
        say("\n" + ", ".join(f"{counts[status]} {words}" for status, words in _TOTALS.items() if counts[status]) + ".")
    if _a_call_failed(reports) and not options.trace:
        warn("To see the messages and the server's stderr, add --trace.")
    if junit:
        _write(junit, junit_report(reports, _details))
    return counts.keys() == {"passed"}


def _chosen(run: Invocation) -> list[tuple[CheckFile, list[str]]]:
    """A broken file is chosen whatever it is about, as nobody can tell."""
    host, options = run.host, run.options
    named = (Path(os.path.abspath(each)) for each in options.files)
    paths = [path for each in named for path in (sorted(each.glob("*.json")) if each.is_dir() else [each])]
    files = (
        [listing.check_file(host, each) for each in dict.fromkeys(paths)]
        if options.files
        else listing.check_files(host, options.scope)
    )

    def is_wanted(check: WrittenCheck) -> bool:
        return options.only_server in (None, check.text_of("server")) and (
            not options.name or check.name in options.name
        )

    everything = [check for file in files for check in file.checks]
    known = [each.name for each in everything]
    if unknown := [each for each in options.name if each not in known and not any(file.fault for file in files)]:
        raise SaarthiError("invalidArguments", f'There is no check "{unknown[0]}".{did_you_mean(unknown[0], known)}')
    servers = sorted({each.text_of("server") for each in everything if is_wanted(each)} - {""})
    if options.stands_in and len(servers) > 1:
        raise UsageError(f"The checks are for several servers: {', '.join(servers)}. Choose one with --server.")
    chosen = [(file, [each.name for each in file.checks if is_wanted(each)]) for file in files]
    if chosen := [(file, names) for file, names in chosen if names or file.fault]:
        return chosen
    folder = checks_folder(project_file(host.workspace.first_folder))
    advice = "Check the name given to --server." if everything else f"Put a file of them in {folder}."
    raise SaarthiError("invalidConfig", f"No checks were found, so nothing was verified. {advice}")


def _a_call_failed(reports: dict[str, list[CheckResult]]) -> bool:
    failures = (failure for results in reports.values() for result in results for failure in result["failures"])
    return any(each["message"] == CALL_FAILED for each in failures)


def _label(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _lines(label: str, result: CheckResult) -> Iterator[str]:
    yield f"  {_MARKS[result['status']]:8}{' '.join(result['name'].split())} ({result['seconds']:.2f} s)"
    yield from (indented(_details(label, each), " " * 10) for each in result["failures"])


def _details(label: str, failure: CheckFailure) -> str:
    start = failure["range"]["start"]
    lines = [f"{label}:{start['line'] + 1}:{start['character'] + 1}: {failure['message']}"]
    actual = failure["actual"].splitlines() or ["(nothing)"] if "actual" in failure else []
    if "expected" in failure:
        shown = list(unified_diff(failure["expected"].splitlines(), actual, "expected", "actual", lineterm=""))
        shown = [line for line in shown if not line.startswith("@@")]
    else:
        shown = actual
    more = [f"... and {len(shown) - _MOST_LINES:,} more lines"] if len(shown) > _MOST_LINES else []
    return "\n".join([*lines, *shown[:_MOST_LINES], *more])


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise UsageError(f"--junit {path} cannot be written: {error.strerror}. Choose another.") from error
