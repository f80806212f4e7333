"""A person at a pseudo-terminal."""

import os
import select

from devtools.lsp_client import PATIENCE_SECONDS
from tests.support.world import SAARTHI


class Terminal:
    def __init__(self, world, *words):
        self._keyboard, side = os.openpty()
        world.callback(os.close, self._keyboard)
        self.process = world.spawn([SAARTHI, *words], stdin=side, stdout=side, stderr=side)
        os.close(side)
        self._unread = b""

    def read_until(self, text):
        """Gives what appeared since the last time, up to that text."""
        while text.encode() not in self._unread:
            assert select.select([self._keyboard], [], [], PATIENCE_SECONDS)[0], f"No {text!r} in {self._unread!r}"
            self._unread += os.read(self._keyboard, 65536)
        before, found, self._unread = self._unread.partition(text.encode())
        return (before + found).decode().replace("\r\n", "\n")

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def answer(self, prompt, line):
        shown = self.read_until(prompt)
        self.type(f"{line}\n")
        return shown
