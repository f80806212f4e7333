"""The model that the settings choose, and what keeps it from running, as far as that shows without loading it."""

import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from saarthi_mcp.config.format.models import DEFAULT_SEARCH_MODEL, Settings
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.storage.model_files import missing_file
from saarthi_mcp.storage.paths import Paths

# Downloaded models and cached vectors, in the state folder.
FOLDER = "search-1"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
LACKS_PACKAGES = (
    'The packages for search by meaning are not installed. In VS Code, run "Turn On Search by Meaning". Elsewhere, '
    'install saarthi-mcp[semantic], as with uv tool install --force ".[semantic]" in its clone. '
    "Then restart your agents."
)


class SearchModel(NamedTuple):
    name: str
    folder: Path
    is_from_hub: bool
    ca_file: Path | None = None

    def folder_fault(self) -> str | None:
        if self.is_from_hub:
            return None
        if not os.path.isdir(self.folder):
            return f'{self.folder} is not a folder. Set "searchModel" to a folder, or to a hub id such as "owner/name".'
        if missing := missing_file(self.folder):
            return f'{self.folder} has no {missing}. Set "searchModel" to a folder with a model in ONNX format.'
        return None


def chosen_model(settings: Settings, resolution: Resolution, paths: Paths) -> SearchModel | None:
    if not settings.search_by_meaning:
        return None
    name = settings.search_model or DEFAULT_SEARCH_MODEL
    if _HUB_ID.fullmatch(name):
        folder = paths.state / FOLDER / name.replace("/", "--")
        return SearchModel(name, folder, is_from_hub=True, ca_file=resolution.ca_file(settings))
    return SearchModel(name, resolution.beside_global_file(name), is_from_hub=False)


def has_packages() -> bool:
    return all(map(find_spec, _PACKAGES))
