"""The folders that a front end works in, and their config files as last read."""

from dataclasses import dataclass, field
from pathlib import Path

from saarthi_mcp.config.documents.files import ConfigFile, Location, read_config, unreadable_file
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state.gateway_client import GatewayClient
from saarthi_mcp.storage.paths import project_file
from saarthi_mcp.wire import Json


@dataclass
class Workspace:
    folders: list[Path] = field(default_factory=list)
    task_dir: Path | None = None
    # Trust project entries for this run only.
    trust_project: bool = False
    # The editor does not trust the workspace.
    restricted: bool = False
    # Config files that the editor holds with changes that are not saved.
    unsaved: set[Path] = field(default_factory=set)
    # The folder that holds the running editor's own mcp.json, for its current profile.
    editor_folder: Path | None = None
    # The agent whose chat gets the gateway from the extension, with no entry in its config.
    served_agent: str | None = None
    # Set if this process is a gateway on stdio.
    client: GatewayClient | None = None
    # The front end is Saarthi's own extension, which has a command of its own for each of the CLI's.
    has_extension: bool = False
    # An entry that is given for this run only, under the name STAND_IN.
    stand_in: Json | None = None
    # The only protocol version that servers are spoken to in.
    protocol: str | None = None

    @property
    def first_folder(self) -> Path:
        return self.folders[0] if self.folders else Path.cwd()

    @property
    def roots(self) -> list[Path]:
        return [*filter(None, [self.task_dir]), *self.folders]

    def locations(self, global_file: Path) -> list[Location]:
        """In order of precedence."""
        return [
            *(Location(project_file(folder), folder) for folder in dict.fromkeys(self.folders)),
            Location(global_file),
        ]


@dataclass(frozen=True)
class Source:
    saved: ConfigFile
    # The last version that parsed in this run.
    good: ConfigFile | None

    @property
    def broken(self) -> bool:
        return self.saved.fault is not None


def read_saved(location: Location, previous: ConfigFile | None = None) -> ConfigFile:
    try:
        text = read_text_file(location.path).text
    except SaarthiError as error:
        return unreadable_file(location, error.message)
    unchanged = previous and not previous.fault and previous.document.text == text
    return previous if previous and unchanged else read_config(location, text)


def read_source(location: Location, previous: Source | None) -> Source:
    saved = read_saved(location, previous and previous.saved)
    return Source(saved, previous and previous.good if saved.fault else saved)
