"""Finds the folder of the mcp.json that a VS Code window reads."""

import json
from contextlib import suppress
from pathlib import Path


def profile_folder(extension_storage: Path, workspace_uri: str | None) -> Path:
    """An extension's storage is under the default profile, whichever is in use, and no API names that one.

    The desktop editor notes each workspace's profile in a file. A remote has no such file, and one mcp.json for all.
    """
    user = extension_storage.parent.parent
    # The file is the editor's private one, so any other shape means the default profile.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        noted = json.loads((user / "globalStorage/storage.json").read_bytes())
        in_use = noted["profileAssociations"]["workspaces"][workspace_uri]
        for profile in noted["userDataProfiles"]:
            if Path(profile["location"]).name == in_use and not profile.get("useDefaultFlags", {}).get("mcp"):
                return user / "profiles" / profile["location"]
    return user
