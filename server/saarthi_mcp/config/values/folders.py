"""Whether a path lies inside a folder, however a server reads it."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_LONGEST_PATH = 4096
# Links in these lead elsewhere for the server than for Saarthi.
_OWN_TO_A_PROCESS = (Path("/proc"), Path("/dev"))


def with_home(text: str) -> str:
    return str(Path.home()) + text[1:] if text == "~" or text.startswith(("~/", f"~{os.sep}")) else text


def holds_home(folder: Path) -> bool:
    """The home folder, or one above it such as `/`, where programs start that have no folder of their own."""
    return Path(os.path.realpath(Path.home())).is_relative_to(os.path.realpath(folder))


def is_absolute(text: str) -> bool:
    return len(text) <= _LONGEST_PATH and "\0" not in text and Path(with_home(text)).is_absolute()


def is_inside(text: str, folders: Collection[Path]) -> bool | None:
    """For an absolute path. None if servers could differ: some drop ".." before they follow links, or trim the text."""
    path, real = with_home(text), [Path(os.path.realpath(each)) for each in folders]
    spellings = {path, path.replace("\\", "/"), path.rstrip(" \t\r\n\"'")}
    readings = {Path(each) for spelling in spellings for each in (spelling, os.path.normpath(spelling))}
    if any(_is_out_of_reach(each, [*folders, *real]) for each in readings):
        return None
    verdicts = {any(_holds(folder, Path(os.path.realpath(each))) for folder in real) for each in readings}
    return verdicts.pop() if len(verdicts) == 1 else None


def _is_out_of_reach(path: Path, folders: list[Path]) -> bool:
    # To follow a path to another machine, Windows would sign in there.
    if path.drive.startswith("\\\\"):
        return all(path.drive.lower() != each.drive.lower() for each in folders)
    rooted = Path("/", *path.parts[1:])
    return any(
        rooted.is_relative_to(place) and not any(each.is_relative_to(place) for each in folders)
        for place in _OWN_TO_A_PROCESS
    )


def _holds(folder: Path, path: Path) -> bool:
    """By identity too, as a disk may ignore case."""
    if path.is_relative_to(folder):
        return True
    with suppress(OSError):
        return Path(*path.parts[: len(folder.parts)]).samefile(folder)
    return False
