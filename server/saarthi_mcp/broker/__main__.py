"""Starts a broker at the address file that is its argument. It prints "listening", "taken" or an error."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path

import filelock

from saarthi_mcp.broker.listening import listening
from saarthi_mcp.broker.servers import Servers
from saarthi_mcp.pipes import cancel_on_signals
from saarthi_mcp.storage.paths import Paths


def main() -> None:
    # Agents end their children's whole trees, so the broker must not be in one.
    if sys.platform != "win32" and os.fork():
        os._exit(0)
    address_file = Path(sys.argv[1])
    paths = Paths(Path(), address_file.parent.parent, use_keyring=False)
    paths.private_folder(address_file.parent.name).chmod(0o700)
    try:
        with (
            filelock.FileLock(address_file.with_suffix(".lock"), timeout=0, mode=0o600),
            suppress(asyncio.CancelledError),
        ):
            asyncio.run(_serve(paths, address_file))
    except filelock.Timeout:
        print("taken", flush=True)


async def _serve(paths: Paths, address_file: Path) -> None:
    cancel_on_signals()
    async with Servers(paths, address_file) as servers, listening(address_file, servers.welcome) as is_reachable:
        print("listening", flush=True)
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            os.dup2(nowhere.fileno(), 2)
        await servers.until_unneeded(is_reachable)


if __name__ == "__main__":
    main()
