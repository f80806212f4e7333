"""The config entry of the tests' server."""

import sys
from pathlib import Path

SCRIPT = str(Path(__file__).with_name("studio_server.py"))
STUDIO = {"command": sys.executable, "args": [SCRIPT]}
