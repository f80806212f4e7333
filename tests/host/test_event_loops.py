"""Saarthi inside another program, which may call asyncio.run more than once."""

import asyncio

import psutil

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.storage.paths import Paths
from tests.support.world import assert_gone, mock


def test_servers_start_and_stop_together_in_a_second_event_loop(world):
    # Several servers, because a lock is tied to an event loop only once a task has had to wait for it.
    names = ["a", "b", "c", "d"]
    markers = {name: world.root / f"starts-of-{name}" for name in names}
    world.configure(**{name: mock(options={"child": "detached", "marker": str(markers[name])}) for name in names})
    paths = Paths(world.global_file, world.state, use_keyring=False)

    async def start_and_stop():
        async with Host(Workspace([world.project]), paths=paths).running(serve=False) as host:
            await asyncio.gather(*map(host.connected, names))
            for name in names:
                # A start that fails is tried again, so only the log tells of it.
                assert "event loop" not in host.log(name).text()
            servers = [psutil.Process(int(marker.read_text().split()[-1])) for marker in markers.values()]
            return [child for server in servers for child in server.children()]

    for _ in range(2):
        grandchildren = asyncio.run(start_and_stop())
        assert len(grandchildren) == len(names)
        assert_gone(grandchildren)
