"""Finds the session bus, on which Linux has its keyring, for a process that was started without its address."""

import os
import re
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import quote, unquote

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.files import replace_file
from saarthi_mcp.storage.paths import Paths

BUS_VARIABLE = "DBUS_SESSION_BUS_ADDRESS"
_SOCKET = re.compile(r"unix:(?:[^;]*,)?(path|abstract)=([^,;]+)")
_PEER = struct.Struct("iII")
_CONNECT_SECONDS = 1


class SessionBus:
    def __init__(self, paths: Paths) -> None:
        self._note = paths.state / "session-bus"

    @property
    def is_unknown(self) -> bool:
        return sys.platform == "linux" and not os.environ.get(BUS_VARIABLE)

    def remember(self) -> None:
        """Notes the bus on which the keyring has just answered."""
        if (address := os.environ.get(BUS_VARIABLE)) and address != self._remembered():
            with suppress(OSError, SaarthiError):
                replace_file(self._note, os.fsencode(address), durable=False)

    @contextmanager
    def found(self) -> Iterator[None]:
        """Sets the variable, which is all that the keyring library reads. Servers do not inherit it."""
        address = next(filter(_is_users_own, self._candidates()), None) if self.is_unknown else None
        if address:
            os.environ[BUS_VARIABLE] = address
        try:
            yield
        finally:
            if address:
                del os.environ[BUS_VARIABLE]

    def _candidates(self) -> list[str]:
        runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
        return [self._remembered(), f"unix:path={quote(os.fsencode(runtime))}/bus"]

    def _remembered(self) -> str:
        with suppress(OSError):
            return os.fsdecode(self._note.read_bytes())
        return ""


def _is_users_own(address: str) -> bool:
    """Whether this user listens there now. After a logout, anyone could take over an address in /tmp."""
    if sys.platform == "linux" and (parts := _SOCKET.match(address)):
        with suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(_CONNECT_SECONDS)
            probe.connect(("\0" if parts[1] == "abstract" else "") + unquote(parts[2]))
            _pid, user, _group = _PEER.unpack(probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _PEER.size))
            return user == os.getuid()
    return False
