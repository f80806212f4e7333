"""Programs that some tests need and that no Python or npm package provides."""

import os
import shutil
from pathlib import Path

import pytest

_CONDA = "micromamba create -y -p DIR -c conda-forge {}, then add DIR/bin to PATH"
_HOW_TO_GET = {
    "code-server": _CONDA.format("code-server=4.114.0"),
    "nvim": _CONDA.format("nvim"),
    "chromium": "apt-get install chromium",
    "dbus-daemon": "apt-get install dbus-daemon",
    "gnome-keyring-daemon": "apt-get install gnome-keyring",
}


def require_program(name):
    if found := shutil.which(name):
        return Path(found)
    message = f"{name} is not on PATH. Get it with: {_HOW_TO_GET.get(name, 'your package manager')}"
    if os.environ.get("CI") == "true":
        pytest.fail(message)
    return pytest.skip(message)
