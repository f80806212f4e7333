"""Fetches a model's two files from the Hugging Face hub. Neither is code."""

import shutil
from contextlib import suppress
from pathlib import Path

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.model_files import NETWORK_FILES, TOKENIZER_FILE, missing_file

# The default model stays the one that was measured, whatever happens to its repository.
_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}


def download(hub_id: str, folder: Path) -> None:
    """A model that is there already costs no request, and no import of the hub's client."""
    if not missing_file(folder):
        return
    from filelock import FileLock
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if missing_file(folder):
                # What an interrupted download has left.
                shutil.rmtree(folder, ignore_errors=True)
                _fetch_first(hub_id, [TOKENIZER_FILE], folder)
                _fetch_first(hub_id, NETWORK_FILES, folder)
    except SaarthiError:
        raise
    except RepositoryNotFoundError as error:
        advice = f'Correct "searchModel". For a folder, write "./{hub_id}".'
        raise SaarthiError("invalidConfig", f'The hub has no public model "{hub_id}". {advice}') from error
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        advice = 'Check your network and proxy, or name a folder that holds a model in "searchModel".'
        raise SaarthiError("unavailable", f"{hub_id} could not be downloaded ({cause}). {advice}") from error


def _fetch_first(hub_id: str, names: list[str], folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in names:
        with suppress(RemoteEntryNotFoundError):
            hf_hub_download(hub_id, name, revision=_REVISIONS.get(hub_id), local_dir=folder)
            return
    advice = 'Name a sentence model in ONNX format in "searchModel".'
    raise SaarthiError("invalidConfig", f"{hub_id} has no {' or '.join(names)}. {advice}")
