"""A small versioned JSON file in the state folder, shared between processes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from pydantic import BaseModel

from saarthi_mcp.config.held_files import READ_SECONDS, FileHeld, once_free
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.files import Signature, locked, replace_file, signature
from saarthi_mcp.storage.paths import Paths

T = TypeVar("T", bound=BaseModel)
FORMAT_VERSION = 1


class Store(Generic[T]):
    def __init__(self, paths: Paths, name: str, model: type[T]) -> None:
        self.path = paths.state / name
        # Why the file reads as empty. It is never written over in that state.
        self.fault: str | None = None
        # Whether that fault is only that another program holds the file.
        self.held = False
        self._paths, self._model = paths, model
        self._read: tuple[Signature, T] | None = None

    def read(self) -> T:
        """The current content. Callers must not change it."""
        now = signature(self.path)
        # A fault may pass without the file changing, as when the process was out of descriptors.
        if self._read is None or self._read[0] != now or self.fault:
            try:
                self._read = (now, self.load())
                self.fault, self.held = None, False
            except SaarthiError as error:
                self._read = (now, self._model())
                self.fault, self.held = error.message, isinstance(error, FileHeld)
        return self._read[1]

    @contextmanager
    def change(self) -> Iterator[T]:
        with locked(self._paths, self.path):
            content = self.load()
            yield content
            data = json.dumps({"version": FORMAT_VERSION, **content.model_dump()}).encode()
            # Nobody could mend a half-written vault by hand.
            replace_file(self.path, data, may_overwrite=False)
            self._read = None

    def load(self) -> T:
        """Unlike `read`, raises if the file cannot be used."""
        # A file that stays held is waited for once, and not on each of the many reads after that.
        seconds = 0 if self.held else READ_SECONDS
        try:
            stored = dict(json.loads(once_free(self.path, self.path.read_bytes, seconds)))
            if stored.pop("version", None) != FORMAT_VERSION:
                raise SaarthiError("invalidConfig", f"{self.path} is from a newer Saarthi. Upgrade this one.")
            return self._model.model_validate(stored)
        except (FileNotFoundError, NotADirectoryError):
            return self._model()
        except (OSError, ValueError, TypeError) as error:
            message = f"{self.path} is damaged or unreadable. Restore it, or delete it to start afresh."
            raise SaarthiError("invalidConfig", message) from error
