"""Takes secrets out of stored trust and pins: those of an earlier release, and those that became known only later."""

import logging
from collections.abc import Callable
from typing import Any

from saarthi_mcp.config.values.secret_spotting import secrets_to_mask
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.masking import Masker
from saarthi_mcp.policy.accepted import keep_fields
from saarthi_mcp.policy.grants import Grants, Pins
from saarthi_mcp.policy.pins import concealed
from saarthi_mcp.storage.store import Store


class Scrubber:
    def __init__(self, grants: Store[Grants], pins: Store[Pins], masker: Masker) -> None:
        self._stores: dict[Store[Any], Callable[[Any, Masker], None]] = {pins: _scrub_pins, grants: _scrub_grants}
        self._grants, self._masker = grants, masker
        self._looked_at: dict[Store[Any], tuple[object, int]] = {}

    def run(self) -> None:
        """A file is written only if it holds a secret. If that fails, it still counts, and the next run tries again."""
        # A pin of another project may repeat a secret that only its trusted entry still tells of.
        if (grants := self._grants.read()) is not self._looked_at.get(self._grants, (None, 0))[0]:
            for folder in grants.folders.values():
                self._masker.learn(
                    secrets_to_mask([each for name, each in folder.entries.items() if name not in folder.concealed])
                )
        for store, scrub in self._stores.items():
            content, (seen, revision) = store.read(), self._looked_at.get(store, (None, 0))
            if content is seen and revision == self._masker.revision:
                continue
            scrub(clean := content.model_copy(deep=True), self._masker)
            try:
                if clean != content:
                    with store.change() as stored:
                        scrub(stored, self._masker)
                self._looked_at[store] = store.read(), self._masker.revision
            except SaarthiError as error:
                logging.getLogger(__name__).warning(
                    "A secret could not be taken out of a state file. %s", error.message
                )


def _scrub_grants(grants: Grants, masker: Masker) -> None:
    for folder in grants.folders.values():
        for name, fields in list(folder.entries.items()):
            keep_fields(folder, name, fields, masker)


def _scrub_pins(pins: Pins, masker: Masker) -> None:
    for tools in pins.tools.values():
        tools |= {name: concealed(pin, masker) for name, pin in tools.items()}
