"""Fetches a model's two files from the Hugging Face hub. Neither is code."""

import shutil
from pathlib import Path

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.model_files import NETWORK_FILES, TOKENIZER_FILE, missing_file

# The default model stays the one that was measured, whatever happens to its repository.
_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}


def download(hub_id: str, folder: Path, ca_file: Path | None) -> None:
    """A model that is there already costs no request, and no import of the hub's client."""
    if not missing_file(folder):
        return
    from filelock import FileLock
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        if ca_file:
            _trust(ca_file)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if missing_file(folder):
                # What an interrupted download has left.
                shutil.rmtree(folder, ignore_errors=True)
                _fetch_first(hub_id, [TOKENIZER_FILE], folder)
                _fetch_first(hub_id, NETWORK_FILES, folder)
    except SaarthiError:
        raise
    except (RepositoryNotFoundError, HFValidationError) as error:
        advice = f'Correct "searchModel". For a folder, write "./{hub_id}".'
        raise SaarthiError("invalidConfig", f'The hub has no public model "{hub_id}". {advice}') from error
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        advice = 'Check your network, proxy and "caFile", or name a folder with a model in "searchModel".'
        raise SaarthiError("unavailable", f"{hub_id} could not be downloaded ({cause}). {advice}") from error


def _trust(ca_file: Path) -> None:
    import httpx2
    from huggingface_hub import set_client_factory

    from saarthi_mcp.connections.sdk.http_client import certificates

    trusted = certificates(ca_file)
    set_client_factory(lambda: httpx2.Client(verify=trusted, follow_redirects=True, timeout=None))


def _fetch_first(hub_id: str, names: list[str], folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError

    for name in names:
        try:
            hf_hub_download(hub_id, name, revision=_REVISIONS.get(hub_id), local_dir=folder)
            return
        except Exception as error:
            # A mirror may give a plain 404, which the client wraps.
            answers = (each for each in (error, error.__cause__) if isinstance(each, HfHubHTTPError))
            if isinstance(error, RepositoryNotFoundError) or all(each.response.status_code != 404 for each in answers):
                raise
    advice = 'Name a sentence model in ONNX format in "searchModel".'
    raise SaarthiError("invalidConfig", f"{hub_id} has no {' or '.join(names)}. {advice}")
