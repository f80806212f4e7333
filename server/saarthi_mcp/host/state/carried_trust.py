"""Trust that was given in another git worktree of the same clone."""

from collections.abc import Iterator
from pathlib import Path

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.values.worktrees import checkout_of
from saarthi_mcp.host.state.definitions import folder_key
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.policy.accepted import accepted_fields
from saarthi_mcp.policy.grants import FolderTrust, Grants
from saarthi_mcp.storage.paths import project_file


def other_worktrees(grants: Grants, folder: Path) -> list[str]:
    """The keys under which the same folder of another worktree has any trust."""
    others = grants.folders.keys() - {folder_key(folder)}
    own = checkout_of(folder) if others else None
    return [key for key in sorted(others) if own and checkout_of(Path(key)) == own]


def with_identical_entry(grants: Grants, worktrees: list[str], entry: Entry) -> Iterator[FolderTrust]:
    """The trust of each that covers this very entry. One that asks for a sandbox comes first."""
    for key in sorted(worktrees, key=lambda each: entry.name not in grants.folders[each].sandboxed):
        trust, folder = grants.folders[key], Path(key)
        if accepted_fields(trust, entry.name, entry.fields) == entry.fields:
            yield trust
        elif trust.whole:
            theirs = read_saved(Location(project_file(folder), folder)).entries.get(entry.name)
            if theirs and theirs.fields == entry.fields:
                yield trust
