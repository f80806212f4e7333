"""A front end that uses one shared server."""

from dataclasses import dataclass

from saarthi_mcp.connections.local.broker_socket import BrokerSocket
from saarthi_mcp.limits import MEGABYTE
from saarthi_mcp.wire import Json

_MOST_UNSENT_BYTES = 4 * MEGABYTE


@dataclass(eq=False)
class User:
    socket: BrokerSocket
    pid: int
    label: str
    concurrency: int | None = None

    def send(self, message: Json) -> None:
        self.socket.send(message)

    def send_if_reading(self, message: Json) -> None:
        """For logs and progress, which would pile up for a front end that is suspended."""
        if self.socket.unsent_bytes < _MOST_UNSENT_BYTES:
            self.send(message)
