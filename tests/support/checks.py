"""Saved checks for tests/servers/stdio_mock.py."""

import json


def check(tool="echo", server="a", arguments=None, name=None, **expect):
    return {
        **({"name": name} if name else {}),
        "server": server,
        "tool": tool,
        "arguments": arguments or {},
        "expect": expect,
    }


def giving(result, **more):
    """A check whose call gets this result."""
    return check("raw", arguments={"json": json.dumps(result)}, **more)


def save_checks(world, *checks, file="a.json"):
    world.write(path := world.project / ".saarthi/checks" / file, {"checks": checks})
    return path
