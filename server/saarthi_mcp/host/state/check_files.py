"""Finds and reads the files of saved checks, which lie in a folder beside each config file."""

from pathlib import Path

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.saved_checks.reading import CheckFile, read_checks, unreadable_checks
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.paths import checks_folder, project_file_candidates


def check_locations(configs: list[Location]) -> list[Location]:
    """Not hidden files, which editors and macOS leave beside the real ones."""
    found = (
        Location(path, config.folder)
        for config in configs
        for path in sorted(checks_folder(config.path).glob("*"))
        if path.suffix.lower() == ".json" and not path.name.startswith(".")
    )
    return list({each.path: each for each in found}.values())


def check_location(path: Path, global_file: Path) -> Location | None:
    """None unless the path is in a folder of checks."""
    if path.suffix.lower() != ".json":
        return None
    project = path.parent.parent.parent
    if path.parent in map(checks_folder, project_file_candidates(project)):
        return Location(path, project)
    return Location(path) if path.parent.resolve() == checks_folder(global_file).resolve() else None


def read_saved_checks(location: Location, previous: CheckFile | None = None) -> CheckFile:
    try:
        text = read_text_file(location.path).text
    except SaarthiError as error:
        return unreadable_checks(location, error.message)
    return previous if previous and text and previous.document.text == text else read_checks(location, text)
