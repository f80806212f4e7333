"""A handler that has gained params still takes the class of params that it was released with."""

import subprocess
import sys

from tests.support.world import PARKED

PROGRAM = """
import asyncio

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.protocol import access, config, servers
from saarthi_mcp.protocol.table import Request


async def main():
    caller = Caller()
    async with Host(Workspace(), caller).running(serve=False) as host:
        request, named = Request(host, caller), servers.ServerParams(server="a")
        print(await access.list_sign_ins(request, servers.NoParams()))
        print((await servers.test_server(request, named))["state"])
        print(await config.remove_server(request, named))


asyncio.run(main())
"""


def test_handlers_take_their_released_params(world):
    world.configure(a=PARKED)
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], env=world.env, cwd=world.project, text=True)
    assert printed.splitlines() == ["{'signIns': []}", "disabled", "{}"]
