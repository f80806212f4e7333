"""Which git clone a folder belongs to. It runs no git, which a repository's own config could misuse."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_LONGEST_POINTER = 4096


class Checkout(NamedTuple):
    # The .git folder that all of a clone's worktrees share.
    clone: Path
    # Where the folder is within its worktree.
    within: Path


def top_of_repository(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def checkout_of(folder: Path) -> Checkout | None:
    real = Path(os.path.realpath(folder))
    top = top_of_repository(real)
    clone = top and _clone_of(top / ".git")
    return Checkout(clone, real.relative_to(top)) if top and clone else None


def _clone_of(marker: Path) -> Path | None:
    """Any download can hold a .git that points at a clone. It counts only if the clone points back."""
    with suppress(OSError, ValueError):
        if Path(os.path.realpath(marker)) != marker:
            return None
        if marker.is_dir():
            return marker
        own = _pointed_at(marker)
        if own.parent.name == "worktrees" and _pointed_at(own / "gitdir") == marker:
            return own.parent.parent
    return None


def _pointed_at(file: Path) -> Path:
    if not file.is_file() or file.stat().st_size > _LONGEST_POINTER:
        raise ValueError("not one of git's files")
    return Path(os.path.realpath(file.parent / os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").strip()))
