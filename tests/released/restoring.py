"""Copies what a release stored into a test's folder, as if the release had run there.

A project's path is in the stored files, both as text and inside digests. The digests are worked out here as 0.1.0 did,
without today's code, so that a change to them in the product makes the tests fail.
"""

import hashlib
import json
import os
import shutil
from pathlib import PurePosixPath

from tests.released.surroundings import NOTES, OTHER_SECRET, WRITTEN_IN

_PATHS = ("project", "library", "home/.local/state/saarthi/state/key.json")
_LAUNCH_FIELDS = ("type", "command", "args", "env", "envFile", "cwd", "url", "headers", "oauth")


def restore(stored, world):
    # Git keeps neither modes nor times. Both are as a release leaves them: owner-only, and recent.
    shutil.copytree(stored, world.root, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for path in world.home.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    moves = {str(PurePosixPath(WRITTEN_IN, each)): os.path.normcase(world.root / each) for each in _PATHS}
    if world.project_file.exists():
        old_project = f"{WRITTEN_IN}/project"
        shop = json.loads(world.project_file.read_bytes())["mcpServers"]["shop"]
        moves |= zip(_digests(old_project, shop), _digests(moves[old_project], shop), strict=True)
        catalogs = world.state / "catalogs-1"
        (catalogs / _catalog_name(old_project)).rename(catalogs / _catalog_name(str(world.project)))
    for path in world.root.rglob("*.json"):
        content = path.read_bytes()
        for old, new in moves.items():
            content = content.replace(json.dumps(old).encode(), json.dumps(new).encode())
        path.write_bytes(content)


def _digests(project, shop):
    """What the pins, the remembered answer and the profile's allow of the entry "shop" are filed under."""
    place = _digest([project, "shop"])
    identity = _digest([place, [shop.get(key) for key in _LAUNCH_FIELDS]])
    return place, identity, _digest(["review", identity, "share"])


def _catalog_name(working_folder):
    """That of the entry "other"."""
    return _digest([NOTES["command"], NOTES["args"], {"API_TOKEN": OTHER_SECRET}, working_folder])


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
