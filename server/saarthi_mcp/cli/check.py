"""The editor's diagnostics, printed as a compiler does."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from saarthi_mcp.cli.check_formats import github_annotations, sarif_log
from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import harmless, indented, print_json
from saarthi_mcp.config.documents.files import ConfigFile, Location
from saarthi_mcp.config.problems import Problem
from saarthi_mcp.config.saved_checks.reading import CheckFile
from saarthi_mcp.config.values.secret_spotting import masker_for, without_secrets
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.diagnostics import diagnose, diagnose_anywhere
from saarthi_mcp.host.inspection.examining import first_attempts
from saarthi_mcp.host.inspection.status import text_range
from saarthi_mcp.host.state.check_files import check_location, check_locations, read_saved_checks
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.host.views import ProblemView
from saarthi_mcp.storage.paths import LOCK_FILE_NAME, project_file, project_file_candidates
from saarthi_mcp.wording import counted

_CONTEXT = 100


async def check(run: Invocation) -> bool:
    host, options = run.host, run.options
    if options.ci and options.connect:
        raise UsageError("--ci starts nothing. To try the servers in CI, run: saarthi-mcp lock --check --trust")
    if options.json and options.format != "text":
        raise UsageError("Give either --json or --format.")
    # The global file is the machine's. A missing project file must not pass for a clean one.
    names = options.files or ([project_file(host.workspace.first_folder)] if options.ci else [])
    paths = (Path(os.path.abspath(name)) for name in names)
    configs = dict.fromkeys(each.with_name("mcp.json") if each.name == LOCK_FILE_NAME else each for each in paths)
    files = [_named_file(host, each) for each in configs]
    files = files or [source.saved for source in host.resolution.sources]
    if not options.files:
        files += map(read_saved_checks, check_locations([each.location for each in files]))
    if options.connect:
        configs = (file for file in files if not isinstance(file, CheckFile))
        if any(all(file is not source.saved for source in host.resolution.sources) for file in configs):
            raise UsageError(
                "--connect works on the global and the project's file only. Use --project or SAARTHI_HOME."
            )
        async with run.waiting("the servers"):
            await first_attempts(host, [name for name, each in host.definitions.items() if each.file in files])
    found = [(file, (diagnose_anywhere if options.ci else diagnose)(host, file)) for file in files]
    counts = Counter(each.severity for _, problems in found for each in problems)

    views = [view for file, problems in found for view in _views(file, problems)]

    def lines(_: object) -> Iterator[str]:
        if options.format == "github":
            yield from github_annotations(views)
        for file, problems in found if options.format == "text" else ():
            yield from _excerpts(host, file, problems)
        totals = ", ".join(counted(counts[kind], kind) for kind in ("error", "warning"))
        yield f"{totals}." if counts["error"] or counts["warning"] else "No problems found."

    if options.format == "sarif":
        print_json(sarif_log(views))
    else:
        run.report({"problems": views}, lines)
    return not (counts["error"] or (options.ci and counts["warning"]))


def _named_file(host: Host, path: Path) -> ConfigFile:
    if not path.exists():
        raise SaarthiError("invalidConfig", f"{path} does not exist. Check the path.")
    if location := check_location(path, host.paths.global_file):
        return read_saved_checks(location)
    for source in host.resolution.sources:
        if source.saved.location.path.resolve() == path.resolve():
            return source.saved
    if path in project_file_candidates(path.parent.parent):
        return read_saved(Location(path, path.parent.parent))
    return read_saved(Location(path, host.workspace.first_folder if path.name == "mcp.json" else None))


def _views(file: ConfigFile, problems: list[Problem]) -> Iterator[ProblemView]:
    masker = masker_for(file.document.root and file.document.root.value).distinctive
    for problem in problems:
        yield {
            "file": str(file.location.path),
            "code": problem.code,
            "severity": problem.severity,
            "message": masker.text(problem.message),
            "range": text_range(file, problem.start, problem.end),
        }


def _excerpts(host: Host, file: ConfigFile, problems: list[Problem]) -> Iterator[str]:
    """These end up in CI logs, so the source is shown without its secrets."""
    text, masker = file.document.text, masker_for(file.document.root and file.document.root.value)

    def shown(source: str) -> str:
        return harmless(without_secrets(masker.text(host.masker.text(source)))).replace("\t", " ")

    for problem in problems:
        number, column = file.lines.position(problem.start)
        line_start, line_end = file.lines.span(number)
        start, end = max(line_start, problem.start - 50 * _CONTEXT), min(line_end, problem.start + 50 * _CONTEXT)
        line, before, marked = (shown(text[start:cut]) for cut in (end, problem.start, min(problem.end, end)))
        left = max(0, len(before) - _CONTEXT)
        carets = "^" * max(1, min(len(marked) - len(before), _CONTEXT))
        first, _, rest = masker.distinctive.text(problem.message).partition("\n")
        yield f"{file.location.path}:{number + 1}:{column + 1}: {problem.severity}[{problem.code}]: {first}"
        yield from [indented(rest)] if rest else []
        yield f"{number + 1:5} | {line[left : len(before) + _CONTEXT]}"
        yield f"      | {' ' * (len(before) - left)}{carets}"
        yield from (f"      = fix: {fix.title}" for fix in problem.fixes[:1] if fix.edits)
        yield ""
