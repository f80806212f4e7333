"""Where Saarthi keeps things."""

import os
from dataclasses import dataclass
from pathlib import Path

GLOBAL_FILE_NAME = "mcp_settings.json"
LOCK_FILE_NAME = "mcp.lock.json"
_PROJECT_FOLDER_NAMES = (".saarthi", ".Saarthi")


@dataclass(frozen=True)
class Paths:
    global_file: Path
    state: Path
    use_keyring: bool

    @classmethod
    def for_user(cls) -> "Paths":
        if home := os.environ.get("SAARTHI_HOME"):
            folder = Path(home).expanduser().absolute()
            return cls(folder / GLOBAL_FILE_NAME, folder / "state", use_keyring=False)
        import platformdirs

        folders = platformdirs.PlatformDirs("saarthi", appauthor=False)
        # The two are one folder on macOS and Windows.
        return cls(folders.user_config_path / GLOBAL_FILE_NAME, folders.user_state_path / "state", use_keyring=True)

    def private_folder(self, *names: str) -> Path:
        """Makes the state folder, or one in it, readable by its owner alone."""
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self.state.joinpath(*names)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder


def project_file_candidates(folder: Path) -> list[Path]:
    return [folder / name / "mcp.json" for name in _PROJECT_FOLDER_NAMES]


def project_file(folder: Path) -> Path:
    candidates = project_file_candidates(folder)
    return next(filter(os.path.lexists, candidates), candidates[0])


def nearest_project(start: Path) -> Path:
    return next((folder for folder in (start, *start.parents) if os.path.lexists(project_file(folder))), start)


def checks_folder(config_file: Path) -> Path:
    return config_file.with_name("checks")
