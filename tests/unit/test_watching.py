"""The watcher, on real files."""

import asyncio
import inspect

import pytest

from saarthi_mcp.storage.watching import Watcher


def is_the_watchers(task):
    """The library that it uses starts tasks too."""
    work = task.get_coro()
    return inspect.iscoroutine(work) and inspect.getfile(work.cr_code) == inspect.getfile(Watcher)


@pytest.mark.parametrize("turns", range(3))
def test_a_folder_that_appears_while_the_watch_is_set_up_is_watched(tmp_path, turns):
    first, later = tmp_path / "first.json", tmp_path / "state/later.json"

    async def scenario():
        changes = asyncio.Queue()
        watcher = Watcher(changes.put_nowait)
        watcher.watch({first, later})
        first.touch()
        running = asyncio.create_task(watcher.run())
        assert await changes.get() == {first}
        earlier = asyncio.all_tasks()
        first.unlink()
        # A new task of the watcher's means that it is about to watch afresh.
        while not any(map(is_the_watchers, asyncio.all_tasks() - earlier)):
            await asyncio.sleep(0)
        for _ in range(turns):
            await asyncio.sleep(0)
        later.parent.mkdir()
        assert await changes.get() == {first}
        later.touch()
        assert await asyncio.wait_for(changes.get(), 30) == {later}
        running.cancel()

    asyncio.run(scenario())
