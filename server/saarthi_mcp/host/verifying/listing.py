"""The saved checks, as their files are now."""

from pathlib import Path

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.config.problems import first_error
from saarthi_mcp.config.saved_checks.reading import CheckFile, WrittenCheck
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.status import text_range
from saarthi_mcp.host.state.check_files import check_location, check_locations, read_saved_checks
from saarthi_mcp.host.verifying.views import SavedCheck, SavedCheckFile
from saarthi_mcp.host.views import with_optional
from saarthi_mcp.wire import digest


def check_files(host: Host, scope: Scope | None = None) -> list[CheckFile]:
    configs = [each for each in host.workspace.locations(host.paths.global_file) if scope in (None, each.scope)]
    return list(map(read_saved_checks, check_locations(configs)))


def check_file(host: Host, path: Path) -> CheckFile:
    """A file that is named may lie anywhere."""
    if not path.exists():
        raise SaarthiError("invalidConfig", f"{path} does not exist. Check the path.")
    return read_saved_checks(
        check_location(path, host.paths.global_file) or Location(path, host.workspace.first_folder)
    )


def describe_file(host: Host, file: CheckFile) -> SavedCheckFile:
    def describe(written: WrittenCheck) -> SavedCheck:
        view: SavedCheck = {
            "name": written.name,
            "server": written.text_of("server"),
            "tool": written.text_of("tool"),
            "range": text_range(file, written.node.start, written.node.end),
        }
        error = first_error(written.problems)
        return with_optional(view, error=error and host.masker.text(error.message))

    location = file.location
    view: SavedCheckFile = {
        "uri": location.path.as_uri(),
        "scope": location.scope,
        "revision": digest(file.document.text)[:16],
        "checks": list(map(describe, file.checks)),
    }
    return with_optional(view, error=file.fault and host.masker.text(file.describe(file.fault)))
