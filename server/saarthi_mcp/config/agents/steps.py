"""The changes that connecting makes to an agent's settings, each of which can be undone."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel

from saarthi_mcp.config.agents.editing import AgentFile
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.edits import with_value

# For an agent with no switch for one server, the entry is parked under this key, beside the key that held it.
# It stays in the same file, so its secrets go nowhere else, and it outlives Saarthi's own records.
PARKING_KEY = "movedToSaarthi"
KeyPath = tuple[str, ...]


class Step(BaseModel, defer_build=True):
    """Sets the value at `path`, appends to the list there, or parks the entry there."""

    kind: Literal["set", "append", "park"]
    file: str
    path: KeyPath
    value: Any = None
    previous: Any = None
    # The agent's own server that this step switches off.
    moves: str | None = None

    @property
    def target(self) -> KeyPath:
        return (*self.path[:-2], PARKING_KEY, self.path[-1]) if self.kind == "park" else self.path

    def does_the_same_as(self, other: "Step") -> bool:
        return (self.kind, self.file, self.path, self.value) == (other.kind, other.file, other.path, other.value)

    def is_done(self, file: AgentFile) -> bool:
        found = value_at(file.value, self.path)
        if self.kind == "append":
            return isinstance(found, list) and self.value in found
        return found == self.value

    def apply(self, file: AgentFile) -> "Step":
        """Gives the step as it must be remembered."""
        _require_objects(file, self.target[:-1])
        found = value_at(file.value, self.path)
        if self.kind == "park":
            _move(file, self.path, self.target)
        elif self.kind == "append":
            if not isinstance(found, list | None):
                raise _misshapen(file, self.path, "a list")
            file.value = with_value(file.value, self.path, [*(found or ()), self.value])
        else:
            file.value = with_value(file.value, self.path, self.value)
            return self.model_copy(update={"previous": found})
        return self

    def undo(self, file: AgentFile) -> None:
        """What the user has changed since then stays as they made it."""
        if not self.is_done(file):
            return
        if self.kind == "park":
            _move(file, self.target, self.path)
        elif self.kind == "append":
            others = [item for item in value_at(file.value, self.path) if item != self.value]
            file.value = with_value(file.value, self.path, others)
        else:
            file.value = with_value(file.value, self.path, self.previous)

    def containers_missing_from(self, file: AgentFile) -> list[KeyPath]:
        depth = len(self.target) + (self.kind == "append")
        paths = (self.target[:length] for length in range(1, depth))
        return [path for path in paths if value_at(file.value, path) is None]


def value_at(value: Any, path: Sequence[str]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def members_at(value: Any, path: Sequence[str]) -> dict[str, Any]:
    found = value_at(value, path)
    return found if isinstance(found, dict) else {}


def _move(file: AgentFile, source: KeyPath, target: KeyPath) -> None:
    if (entry := value_at(file.value, source)) is None:
        return
    if value_at(file.value, target) is not None:
        message = f'{file.path} has "{source[-1]}" under both "{source[-2]}" and "{target[-2]}". Remove one of them.'
        raise SaarthiError("conflict", message)
    _require_objects(file, target[:-1])
    file.value = with_value(with_value(file.value, source, None), target, entry)
    file.moved[target] = source


def _require_objects(file: AgentFile, path: KeyPath) -> None:
    for length in range(1, len(path) + 1):
        if not isinstance(value_at(file.value, path[:length]), dict | None):
            raise _misshapen(file, path[:length], "an object")


def _misshapen(file: AgentFile, path: KeyPath, kind: str) -> SaarthiError:
    return SaarthiError("invalidConfig", f'{file.path} was left alone. Make "{".".join(path)}" {kind} first.')
