"""The command by which another program starts this Saarthi, and its place on the PATH."""

import filecmp
import os
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Literal

from typing_extensions import TypedDict

from saarthi_mcp.errors import SaarthiError

_PROGRAM = "saarthi-mcp"


class CommandPlace(TypedDict):
    """`offPath` means that the file is there, but that its folder is not on the PATH."""

    state: Literal["absent", "offPath", "onPath"]
    file: str
    message: str


def own_command() -> list[str]:
    """Has a full path, as agents seldom share the shell's PATH, and one that outlives an update."""
    program = _own_program()
    return [str(program)] if program else [sys.executable, "-P", "-m", "saarthi_mcp"]


def _own_program() -> Path | None:
    """The console script, which names its Python in full. So an update never changes a running gateway's modules."""
    # Imported late, as its libraries would slow every start.
    from saarthi_mcp.environments import lasting_path

    script = Path(sysconfig.get_path("scripts"), _PROGRAM + (".exe" if sys.platform == "win32" else ""))
    if not script.is_file():
        return None
    if lasting := lasting_path(Path(sys.prefix)):
        return lasting / script.relative_to(sys.prefix)
    found = _on_path()
    return found if found and found.samefile(script) else script


def _on_path() -> Path | None:
    found = shutil.which(_PROGRAM)
    # A relative one is found only from this working folder.
    return Path(found) if found and os.path.isabs(found) else None


def put_on_path(*, write: bool) -> CommandPlace:
    """Uses the folder that pipx and uv use, and replaces nothing."""
    if found := _on_path():
        return {"state": "onPath", "file": str(found), "message": f"{_PROGRAM} is on the PATH already, as {found}."}
    program = _own_program()
    if program is None:
        raise SaarthiError(
            "unavailable", f"{sys.executable} has no {_PROGRAM} program. Install Saarthi with pipx or uv to get one."
        )
    file = Path.home() / ".local/bin" / program.name
    if not os.path.lexists(file):
        if not write:
            message = f"Add {_PROGRAM} to {file.parent}? Terminals and shared project files start it by that name."
            return {"state": "absent", "file": str(file), "message": message}
        _place(program, file)
    if not _is_same_program(program, file):
        raise SaarthiError("conflict", f"{file} is another file, and was left as it is. Remove it, and try again.")
    if _on_path():
        return {"state": "onPath", "file": str(file), "message": f"{_PROGRAM} is now on the PATH, as {file}."}
    message = f"{file} is in place, but its folder is not on this editor's PATH. {_how_to_extend_path(file.parent)}"
    return {"state": "offPath", "file": str(file), "message": message}


def _place(program: Path, file: Path) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            if sys.platform == "win32":
                # A link needs a privilege, and agents cannot start a .cmd file. The copy names this environment,
                # whose path outlives it.
                launcher = program.read_bytes()
                with file.open("xb") as copy:
                    copy.write(launcher)
            else:
                file.symlink_to(program)
    except OSError as error:
        raise SaarthiError(
            "unavailable", f"{file} could not be made: {error.strerror}. Check that you may write to {file.parent}."
        ) from None


def _is_same_program(program: Path, file: Path) -> bool:
    return file.is_file() and filecmp.cmp(program, file, shallow=False)


def _how_to_extend_path(folder: Path) -> str:
    if sys.platform == "win32":
        return f'Add {folder} to Path under "Edit environment variables for your account", and restart the editor.'
    return """Add export PATH="$HOME/.local/bin:$PATH" to your shell's profile, and restart the editor."""
