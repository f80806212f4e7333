"""The config files and saved checks as the editor holds them, and their diagnostics."""

import asyncio
import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from lsprotocol import types

from saarthi_mcp.config.documents.files import ConfigFile, Location, read_config
from saarthi_mcp.config.problems import Problem
from saarthi_mcp.config.saved_checks.reading import CheckFile, read_checks
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.inspection.diagnostics import diagnose
from saarthi_mcp.host.inspection.status import text_range
from saarthi_mcp.host.state.check_files import check_location, check_locations, read_saved_checks
from saarthi_mcp.lsp.editor import LspFrontEnd
from saarthi_mcp.protocol.editor_words import worded_for
from saarthi_mcp.protocol.table import path_of
from saarthi_mcp.storage.paths import project_file_candidates
from saarthi_mcp.wire import Json

_SEVERITIES = {"error": 1, "warning": 2, "information": 3}


@dataclass
class _Buffer:
    location: Location
    text: str
    version: int
    holds_checks: bool = False

    @cached_property
    def file(self) -> ConfigFile:
        return (read_checks if self.holds_checks else read_config)(self.location, self.text)


class Documents:
    def __init__(self, editor: LspFrontEnd) -> None:
        self._editor, self._host = editor, editor.host
        self._buffers: dict[str, _Buffer] = {}
        self._published: dict[str, list[Json]] = {}
        self._due: set[str] = set()
        self._saved_checks: dict[Location, CheckFile] = {}

    def file(self, uri: str) -> ConfigFile | None:
        """The open text, else the saved one. None for a file that is not Saarthi's."""
        if uri in self._buffers:
            return self._buffers[uri].file
        if (location := self._location(uri)) is None:
            return None
        return next((each for each in self._saved_files() if each.location == location), None)

    def update(self, uri: str, text: str, version: int) -> None:
        earlier = self._buffers.get(uri)
        if location := earlier.location if earlier else self._location(uri):
            holds_checks = earlier.holds_checks if earlier else self._holds_checks(location)
            self._buffers[uri] = buffer = _Buffer(location, text.removeprefix("\ufeff"), version, holds_checks)
            self._host.workspace.unsaved.add(location.path)
            self._forget_if_saved(buffer)
            # Keystrokes that are already waiting are read first, and checked once.
            if not self._due:
                asyncio.get_running_loop().call_soon(self._publish_due)
            self._due.add(uri)

    def saved(self, uri: str) -> None:
        if uri in self._buffers:
            self._host.note_saved(self._buffers[uri].location.path)

    def close(self, uri: str) -> None:
        if buffer := self._buffers.pop(uri, None):
            self._host.workspace.unsaved.discard(buffer.location.path)
            self.publish_all()

    def publish_all(self) -> None:
        files = {uri: buffer.file for uri, buffer in self._buffers.items()}
        open_places = {file.location for file in files.values()}
        saved = self._saved_files()
        files |= {file.location.path.as_uri(): file for file in saved if file.location not in open_places}
        for uri in self._published.keys() - files.keys():
            self._send(uri, [])
            del self._published[uri]
        for buffer in self._buffers.values():
            self._forget_if_saved(buffer)
        for uri, file in files.items():
            if (diagnostics := self._diagnostics(file)) != self._published.get(uri):
                self._send(uri, diagnostics)

    def to_diagnostic(self, file: ConfigFile, problem: Problem) -> Json:
        diagnostic = {
            "range": text_range(file, problem.start, problem.end),
            "severity": _SEVERITIES[problem.severity],
            "code": problem.code,
            "source": "saarthi",
            "message": worded_for(self._host, problem.message),
        }
        if manual := _manual_uri():
            diagnostic["codeDescription"] = {"href": f"{manual}#{problem.code}"}
        if related := problem.related:
            source = next(each for each in self._host.resolution.sources if each.saved.location.path == related.path)
            # The entry that wins is in the last version that parsed. A fault is in the saved one.
            other = source.good if source.good and problem.code == "shadowed" else source.saved
            place = {"uri": related.path.as_uri(), "range": text_range(other, related.start, related.end)}
            diagnostic["relatedInformation"] = [{"location": place, "message": related.message}]
        return diagnostic

    def _holds_checks(self, location: Location) -> bool:
        return check_location(location.path, self._host.paths.global_file) is not None

    def _saved_files(self) -> list[ConfigFile]:
        configs = [source.saved for source in self._host.resolution.sources]
        locations = check_locations([each.location for each in configs])
        self._saved_checks = {each: read_saved_checks(each, self._saved_checks.get(each)) for each in locations}
        return [*configs, *self._saved_checks.values()]

    def _diagnostics(self, file: ConfigFile) -> list[Json]:
        """A failure here must not keep the other files' diagnostics, or a change, from being announced."""
        try:
            return [self.to_diagnostic(file, each) for each in diagnose(self._host, file)]
        except Exception as error:
            logging.getLogger(__name__).exception("%s could not be checked", file.location.path)
            message = self._host.masker.text(f"Saarthi failed to check this file: {error!r}. See its log.")
            return [
                {
                    "range": text_range(file, 0, 0),
                    "severity": _SEVERITIES["error"],
                    "source": "saarthi",
                    "message": message,
                }
            ]

    def _publish_due(self) -> None:
        due, self._due = self._due, set()
        for uri in due & self._buffers.keys():
            self._send(uri, self._diagnostics(self._buffers[uri].file))

    def _send(self, uri: str, diagnostics: list[Json]) -> None:
        self._published[uri] = diagnostics
        version = {"version": self._buffers[uri].version} if uri in self._buffers else {}
        self._editor.notify(
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": uri, "diagnostics": diagnostics, **version}
        )

    def _forget_if_saved(self, buffer: _Buffer) -> None:
        """LSP has no dirty flag. A buffer counts as unsaved from a change until it is seen to match the disk."""
        path, unsaved = buffer.location.path, self._host.workspace.unsaved
        with suppress(SaarthiError):
            if path in unsaved and read_text_file(path).text.rstrip().splitlines() == buffer.text.rstrip().splitlines():
                unsaved.discard(path)

    def _location(self, uri: str) -> Location | None:
        if not uri.startswith("file:"):
            return None
        path = path_of(uri)
        for location in [*self._host.workspace.locations(self._host.paths.global_file), *self._saved_checks]:
            if _real(location.path) == _real(path):
                return location
        if path in project_file_candidates(path.parent.parent):
            return Location(path, path.parent.parent)
        return check_location(path, self._host.paths.global_file)


def _real(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


@cache
def _manual_uri() -> str | None:
    from importlib.metadata import files

    page = next((each for each in files("saarthi-mcp") or () if each.name == "diagnostics.md"), None)
    return page and Path(str(page.locate())).resolve().as_uri()
