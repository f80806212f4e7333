"""Kills servers' processes. Run as a script, it does so when Saarthi dies without a chance to.

Its input is "TAG GROUP" for each server that started and "TAG" for each that was ended, with ";" between.
GROUP is the server's process group, or 0 while the server is still being started.
"""

import os
import signal
import sys
from contextlib import suppress

TAG_VARIABLE = "SAARTHI_PROCESS_TAG"


def signal_group(group: int, number: int) -> bool:
    """Returns False if the group is empty. Signal 0 only checks that."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def kill_tagged(tags: set[str]) -> None:
    """Finds descendants that left their process group, by the tag in the environment that they inherited."""
    import psutil

    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(TAG_VARIABLE) in tags:
                process.kill()


def main() -> None:
    groups: dict[str, int] = {}
    for line in sys.stdin.read().split(";"):
        tag, _, group = line.strip().partition(" ")
        if group:
            groups[tag] = int(group)
        else:
            groups.pop(tag, None)
    if groups:
        for group in filter(None, groups.values()):
            signal_group(group, signal.SIGKILL)
        kill_tagged(set(groups))


if __name__ == "__main__":
    main()
