"""Keeps the tools that are allowed by name as they looked then, and tells when one has changed."""

from collections.abc import Iterable

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.masking import Masker
from saarthi_mcp.policy.grants import Pins
from saarthi_mcp.policy.pins import is_unchanged, pin_of
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.store import Store
from saarthi_mcp.wire import Json


class PinnedTools:
    """Pins are filed by `Definition.place`, so they outlast a change to the entry's command."""

    def __init__(self, paths: Paths, masker: Masker) -> None:
        self.store = Store(paths, "pins.json", Pins)
        self._masker = masker
        self._stored = Pins()
        # Pins that could not be written yet, and why not.
        self._unwritten: dict[str, dict[str, Json]] = {}
        self._write_fault = ""

    def read(self) -> None:
        self._stored = self.store.read()

    def add(self, place: str, tools: Iterable[Json]) -> None:
        """Pins those that have no pin. One that cannot be written is held as first seen, until it can."""
        stored, unwritten = self._stored.tools.get(place, {}), self._unwritten.pop(place, {})
        new = {tool["name"]: pin_of(tool, self._masker) for tool in tools if tool["name"] not in stored} | unwritten
        try:
            if new:
                self._write(place, new, overwrite=False)
        except SaarthiError as error:
            self._unwritten[place], self._write_fault = new, error.message
            raise

    def replace(self, place: str, tools: Iterable[Json]) -> None:
        new = {tool["name"]: pin_of(tool, self._masker) for tool in tools}
        self._write(place, new, overwrite=True)
        for name in new:
            self._unwritten.get(place, {}).pop(name, None)

    def has_unwritten(self, place: str) -> bool:
        return bool(self._unwritten.get(place))

    def outdated_pin(self, place: str, tool: Json) -> Json | None:
        name = tool["name"]
        pin = self._stored.tools.get(place, {}).get(name) or self._unwritten.get(place, {}).get(name)
        return None if pin is None or is_unchanged(pin, tool, self._masker) else pin

    def doubt(self, place: str, name: str) -> str | None:
        """Why a change to this tool could go unnoticed."""
        if self.store.fault:
            return f"Saarthi cannot tell whether it has changed. {self.store.fault.rstrip('.')}"
        if name in self._unwritten.get(place, ()):
            return f"Saarthi could not record how it looks, and so could miss a change. {self._write_fault.rstrip('.')}"
        return None

    def _write(self, place: str, new: dict[str, Json], *, overwrite: bool) -> None:
        with self.store.change() as pins:
            old = pins.tools.get(place, {})
            pins.tools[place] = old | new if overwrite else new | old
        self.read()
