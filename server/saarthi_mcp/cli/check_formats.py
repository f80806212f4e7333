"""Diagnostics in the formats that CI services read."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from saarthi_mcp import __version__
from saarthi_mcp.config.values.worktrees import top_of_repository
from saarthi_mcp.host.views import ProblemView
from saarthi_mcp.wire import Json

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ":": "%3A", ",": "%2C"}


def github_annotations(problems: list[ProblemView]) -> Iterator[str]:
    for each in problems:
        region = _region(each)
        place = {"line": region["startLine"], "endLine": region["endLine"]}
        # GitHub takes columns only within one line.
        if region["startLine"] == region["endLine"]:
            place |= {"col": region["startColumn"], "endColumn": region["endColumn"]}
        properties = {"file": _in_repository(each["file"]).as_posix(), **place, "title": each["code"]}
        written = ",".join(
            f"{key}={str(value).translate(str.maketrans(_IN_PROPERTY))}" for key, value in properties.items()
        )
        level = each["severity"].replace("information", "notice")
        yield f"::{level} {written}::{each['message'].translate(str.maketrans(_IN_MESSAGE))}"


def sarif_log(problems: list[ProblemView]) -> Json:
    def result(problem: ProblemView) -> Json:
        path = _in_repository(problem["file"])
        uri = path.as_uri() if path.is_absolute() else quote(path.as_posix())
        return {
            "ruleId": problem["code"],
            "level": problem["severity"].replace("information", "note"),
            "message": {"text": problem["message"]},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": _region(problem)}}],
        }

    rules = [{"id": code} for code in sorted({each["code"] for each in problems})]
    run = {
        "tool": {"driver": {"name": "saarthi-mcp", "version": __version__, "rules": rules}},
        "columnKind": "utf16CodeUnits",
        "results": list(map(result, problems)),
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _region(problem: ProblemView) -> dict[str, int]:
    start, end = problem["range"]["start"], problem["range"]["end"]
    return {
        "startLine": start["line"] + 1,
        "startColumn": start["character"] + 1,
        "endLine": end["line"] + 1,
        "endColumn": end["character"] + 1,
    }


def _in_repository(file: str) -> Path:
    """Both formats count from the top of the repository, wherever the command runs."""
    path = Path(file)
    top = top_of_repository(path.parent) or Path.cwd()
    return path.relative_to(top) if path.is_relative_to(top) else path
