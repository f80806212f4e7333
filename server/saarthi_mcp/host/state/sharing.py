"""This front end's say over the brokers' servers. A broker itself decides nothing."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.config.values.sharing import is_shared, sharing_key
from saarthi_mcp.connections.context import Sharer
from saarthi_mcp.host.state.census import Census, kind_of
from saarthi_mcp.host.state.claims import claim_of, still_holds
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.running import Record, Sharing, broker_records
from saarthi_mcp.storage.watching import last_change
from saarthi_mcp.wire import Json, digest

_OUTDATED = "was stopped, as its entry, one of its secrets or its trust has changed"


class SharedServers:
    def __init__(self, paths: Paths, census: Census) -> None:
        self._paths, self._census = paths, census
        self._stopping: set[asyncio.Task[list[str] | None]] = set()

    def follow(self, resolution: Resolution, restart: Collection[str], cause_time: float) -> None:
        """Ends those that no entry stands behind any more, whoever started them, and those that are to restart.

        One that has started since `cause_time` was restarted by a quicker front end.
        """
        self._resolution = resolution
        keys = keys_of(resolution.definitions[name] for name in restart if name in resolution.definitions)
        for broker in broker_records(self._paths):
            self._stop(broker, lambda each: not any(still_holds(claim, resolution) for claim in each["claims"]))
            self._stop(broker, lambda each: each["key"] in keys and each["startedAt"] <= cause_time, restart=True)

    def sharer_for(self, definition: Definition) -> Sharer:
        def describe() -> Json:
            current = self._resolution.definitions.get(definition.name, definition)
            # Its entry may have changed while the connection was on its way out.
            claim = claim_of(current if current.launch == definition.launch else definition, self._resolution)
            assert isinstance(definition.launch, StdioLaunch)
            return {
                "pid": os.getpid(),
                "label": self._census.label,
                "name": definition.name,
                "kind": kind_of(definition.launch),
                "claim": claim,
                "claimant": digest([claim[key] for key in ("name", "folders", "taskDir", "trustProject")]),
            }

        async def tidied() -> None:
            """Nothing may have been watching when its source changed."""
            if paths := definition.watched_paths:
                changed_at, keys = await asyncio.to_thread(last_change, paths), keys_of([definition])
                for broker in broker_records(self._paths):
                    self._stop(
                        broker, lambda each: each["key"] in keys and each["startedAt"] < changed_at, restart=True
                    )
            await self.tidied()

        return Sharer(self._paths.state, describe, tidied)

    async def tidied(self) -> None:
        if self._stopping:
            await asyncio.wait(self._stopping)

    def _stop(self, broker: Record, is_due: Callable[[Sharing], bool], *, restart: bool = False) -> None:
        if ids := [each["shared"]["id"] for each in broker["servers"] if "shared" in each and is_due(each["shared"])]:
            why = f"was restarted by {self._census.label}" if restart else _OUTDATED
            task = asyncio.create_task(stop_at(broker, ids, why, restart=restart))
            self._stopping.add(task)
            task.add_done_callback(self._stopping.discard)


def keys_of(definitions: Iterable[Definition]) -> set[str]:
    """Of those that are shared and may run here."""
    return {sharing_key(each.launch) for each in definitions if is_shared(each.launch) and not each.block}


async def stop_at(broker: Record, ids: list[str], why: str, *, restart: bool = False) -> list[str] | None:
    from saarthi_mcp.connections.local.broker_client import stop_servers

    return await stop_servers(Path(broker.get("address", "")), ids, why, restart=restart)
