"""Where releases are recorded, and how a checkout is asked what it offers."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from devtools.environment import ROOT

RECORDS = ROOT / "tests/released"
FIRST_RELEASE = "0.1.0"
PYTHON_NAMES = "python.txt"


def describe(checkout: Path) -> dict[str, Any]:
    """Its `version` and `interfaces`. It takes a process of its own to import another checkout's package."""
    command = [sys.executable, "-m", "devtools.releases.interfaces", checkout]
    environment = os.environ | {"PYTHONPATH": str(checkout / "server")}
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))
