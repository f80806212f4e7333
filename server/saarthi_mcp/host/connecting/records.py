"""What connect has changed in agents' files, so that disconnect can undo just that."""

from pydantic import BaseModel

from saarthi_mcp.config.agents.steps import KeyPath, Step
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.store import Store


class Record(BaseModel, defer_build=True):
    steps: list[Step] = []
    # The objects and lists that were made to hold them, by file.
    new_containers: list[tuple[str, KeyPath]] = []
    new_files: list[str] = []
    new_folders: list[str] = []
    # Kept, because connecting again in another project must not drop the first one's variables.
    passed: list[str] = []

    @property
    def moved(self) -> list[str]:
        return list(dict.fromkeys(step.moves for step in self.steps if step.moves))


class Records(BaseModel, defer_build=True):
    # By the file that has the gateway's entry.
    files: dict[str, Record] = {}


def record_store(paths: Paths) -> Store[Records]:
    return Store(paths, "agents.json", Records)
