"""Programs named npx, uvx and docker that fetch nothing. Each runs the mock with the options for its package."""

import json
import os
import sys

from tests.support.world import SERVERS

_SCRIPT = """#!{python} -S
import json, os, sys
with open({log!r}, "a") as log:
    print(json.dumps({{"args": sys.argv[1:], "env": dict(os.environ)}}), file=log)
options = next((each for word, each in {packages!r}.items() if word in sys.argv), {{}})
os.execv(sys.executable, [sys.executable, "-S", {mock!r}, json.dumps(options)])
"""


def fake_launchers(world, packages=None):
    """Gives a function that lists their starts."""
    folder, log = world.root / "launchers", world.root / "launches.jsonl"
    folder.mkdir()
    log.touch()
    for name in ("npx", "uvx", "docker"):
        mock = str(SERVERS / "stdio_mock.py")
        (folder / name).write_text(
            _SCRIPT.format(python=sys.executable, log=str(log), packages=packages or {}, mock=mock)
        )
        (folder / name).chmod(0o755)
    world.env["PATH"] = os.pathsep.join([str(folder), world.env["PATH"]])
    return lambda: list(map(json.loads, log.read_text().splitlines()))
