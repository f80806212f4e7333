"""Each server's log and traffic, which outlast its restarts."""

from collections.abc import Callable, Collection
from functools import partial

from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.connections.traffic import Row, Traffic
from saarthi_mcp.masking import Masker


class Logs:
    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._by_server: dict[str, ServerLog] = {}
        self._keeps_traffic = False
        # Each gets a server's name, and a row that is new or has changed.
        self.traffic_followers: list[Callable[[str, Row], None]] = []

    def of(self, name: str) -> ServerLog:
        if name not in self._by_server:
            self._by_server[name] = ServerLog(self._masker)
            if self._keeps_traffic:
                self._begin_traffic(name)
        return self._by_server[name]

    def keep_only(self, names: Collection[str]) -> None:
        self._by_server = {name: log for name, log in self._by_server.items() if name in names}

    def keep_traffic(self) -> None:
        """From now on. It costs a copy of each message, so only a front end that can show it asks for it."""
        if not self._keeps_traffic:
            self._keeps_traffic = True
            for name in self._by_server:
                self._begin_traffic(name)

    def traffic(self) -> dict[str, Traffic]:
        return {name: log.traffic for name, log in self._by_server.items() if log.traffic}

    def _begin_traffic(self, name: str) -> None:
        self._by_server[name].traffic = Traffic(partial(self._tell, name))

    def _tell(self, name: str, row: Row) -> None:
        for follower in self.traffic_followers:
            follower(name, row)
