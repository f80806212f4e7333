"""The audit file: a line of JSON for each record, which Saarthi only ever appends."""

import getpass
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from saarthi_mcp import wire
from saarthi_mcp.config.values.secret_spotting import known_tokens
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.masking import Masker
from saarthi_mcp.storage.files import locked
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.wire import Json

_ADVICE = 'No call is sent until it can. Mend that, or correct "auditFile" in the global file.'


def audit_fault(resolution: Resolution, written: str) -> str | None:
    """What can be seen to be wrong without writing."""
    if unset := next(resolution.variables(None).unset(written), None):
        return f"The audit file cannot be written, as {unset.text} has no value. {_ADVICE}"
    path = resolution.beside_global_file(written)
    place = next(each for each in (path, *path.parents) if os.path.exists(each))
    is_usable = (place.is_file() if place == path else place.is_dir()) and os.access(place, os.W_OK)
    return None if is_usable else f"The audit file {path} cannot be written. {_ADVICE}"


def append(paths: Paths, resolution: Resolution, record: Json) -> None:
    """The file is opened each time, so that it can be rotated."""
    path, written = resolution.audit_file, resolution.own_settings.audit_file
    assert path
    assert written
    if fault := audit_fault(resolution, written):
        raise SaarthiError("unavailable", fault)
    # The file is kept for good and passed on, so a token that Saarthi was never told of is masked too.
    tokens = Masker()
    tokens.learn(known_tokens(wire.encode(record).decode().replace("\\n", " ")))
    record = tokens.value(record)
    with locked(paths, path):
        try:
            _append(path, wire.encode(record | {"user": _account()}) + b"\n")
        except (OSError, ValueError) as error:
            raise SaarthiError("unavailable", f"The audit file {path} cannot be written: {error}. {_ADVICE}") from error


def _append(path: Path, line: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A full disk may have cut the last line short.
    with suppress(OSError), path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        line = line if file.read(1) == b"\n" else b"\n" + line
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(line)


@cache
def _account() -> str | None:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return None
