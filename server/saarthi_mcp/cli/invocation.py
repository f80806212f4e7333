"""One run of a command."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from saarthi_mcp.cli.terminal import print_json, say
from saarthi_mcp.host.host import Host
from saarthi_mcp.protocol.methods import METHODS
from saarthi_mcp.protocol.table import Request


class UsageError(Exception):
    pass


@dataclass(frozen=True)
class Invocation:
    host: Host
    options: Namespace

    async def request(self, name: str, /, **params: Any) -> Any:
        """Goes through the method table, so that `--json` prints just what the editor would get."""
        method = METHODS[f"saarthi/{name}"]
        return await method.handler(Request(self.host, self.host.user), method.params.model_validate(params))

    def report(self, result: Any, lines: Callable[[Any], Iterable[str]] | str) -> None:
        if self.options.json:
            print_json(result)
        else:
            say(lines if isinstance(lines, str) else "\n".join(lines(result)))
