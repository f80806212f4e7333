"""What the tests in tests/windows share. It can be imported only on Windows."""

import ctypes
import sys
from contextlib import closing, contextmanager
from urllib.parse import quote

import win32con
import win32file

from tests.support.world import mock

UNDER_WINE = hasattr(ctypes.windll.ntdll, "wine_get_version")
# What the holder of a file lets other programs do with it meanwhile.
_SHARING = {
    "nothing": 0,
    "reading": win32con.FILE_SHARE_READ,
    "reading and writing": win32con.FILE_SHARE_READ | win32con.FILE_SHARE_WRITE,
}


@contextmanager
def held_open(path, *, allowing):
    """Keeps a file open, as a virus scanner, a backup program or another editor does. Yields a way to write to it."""
    access = win32con.GENERIC_READ | win32con.GENERIC_WRITE
    handle = win32file.CreateFile(str(path), access, _SHARING[allowing], None, win32con.OPEN_EXISTING, 0, None)
    with closing(handle):
        yield lambda data: win32file.WriteFile(handle, data)


def vscode_uri(path):
    """VS Code writes the drive letter in lower case, and escapes its colon."""
    return f"file:///{quote(path.drive.lower())}{quote(path.as_posix().removeprefix(path.drive))}"


def write_launcher(path, options=None):
    """A .cmd file that hands its arguments to the mock server with `%*`, as npm's launchers do."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _no_site, script, options_text = mock(options=options)["args"]
    escaped_options = options_text.replace('"', '""')
    path.write_text(f'@ECHO off\nSETLOCAL\n"{sys.executable}" -S "{script}" "{escaped_options}" %*\n')
    return path
