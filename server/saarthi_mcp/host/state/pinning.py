"""Keeps the tools that are allowed by name as they looked then, and tells when one has changed."""

from collections.abc import Collection, Iterable
from pathlib import Path

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state.definitions import Definition, folder_key
from saarthi_mcp.masking import Masker
from saarthi_mcp.policy.grants import Pins, Subject
from saarthi_mcp.policy.pins import is_unchanged, outline_of, pin_of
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
        self._unwritten: dict[str, dict[str, Subject]] = {}
        self._write_fault = ""

    def use(self, project: Path) -> None:
        self._project, self._project_key = project, folder_key(project)
        self._stored = self.store.read()

    def subject(self, definition: Definition, tool: Json) -> Subject:
        return Subject(
            server=definition.name,
            tool=tool["name"],
            identity=definition.identity,
            place=definition.place,
            project=self._project_key,
            pin=pin_of(tool, self._masker),
            outline=outline_of(tool, self._project, self._masker),
        )

    def add(self, definition: Definition, tools: Iterable[Json]) -> None:
        """Pins those that have no pin. One that cannot be written is held as first seen, until it can."""
        place = definition.place
        stored, unwritten = self._stored.tools.get(place, {}), self._unwritten.pop(place, {})
        new = {tool["name"]: self.subject(definition, tool) for tool in tools if tool["name"] not in stored} | unwritten
        try:
            if new:
                self._write(new.values(), overwrite=False)
        except SaarthiError as error:
            self._unwritten[place], self._write_fault = new, error.message
            raise

    def replace(self, subjects: Collection[Subject]) -> None:
        self._write(subjects, overwrite=True)
        for each in subjects:
            self._unwritten.get(each.place, {}).pop(each.tool, None)

    def has_unwritten(self, place: str) -> bool:
        return bool(self._unwritten.get(place))

    def outdated_pin(self, place: str, tool: Json) -> Json | None:
        name = tool["name"]
        unwritten = self._unwritten.get(place, {}).get(name)
        pin = self._stored.tools.get(place, {}).get(name) or (unwritten.pin if unwritten else None)
        if pin is None or is_unchanged(pin, tool, self._masker):
            return None
        accepted = self._stored.outlines.get(place, {}).get(name, {}).values()
        return None if outline_of(tool, self._project, self._masker) in accepted else pin

    def doubt(self, place: str, name: str) -> str | None:
        """Why a change to this tool could go unnoticed."""
        if self.store.fault:
            return f"Saarthi cannot tell whether it has changed. {self.store.fault.rstrip('.')}"
        if name in self._unwritten.get(place, ()):
            return f"Saarthi could not record how it looks, and so could miss a change. {self._write_fault.rstrip('.')}"
        return None

    def _write(self, subjects: Iterable[Subject], *, overwrite: bool) -> None:
        with self.store.change() as pins:
            for each in subjects:
                tools = pins.tools.setdefault(each.place, {})
                if overwrite or each.tool not in tools:
                    tools[each.tool] = each.pin
                    pins.outlines.setdefault(each.place, {}).setdefault(each.tool, {})[each.project] = each.outline
        self._stored = self.store.read()
