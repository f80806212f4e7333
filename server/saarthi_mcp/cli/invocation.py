"""One run of a command."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from saarthi_mcp.cli.terminal import confirm, interactive, print_json, say
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.protocol.lookup import invoke
from saarthi_mcp.protocol.table import Request


class UsageError(Exception):
    pass


@dataclass(frozen=True)
class Invocation:
    host: Host
    options: Namespace
    # In place of the host's user.
    caller: Caller | None = None

    async def request(self, name: str, /, **params: Any) -> Any:
        """Goes through the method table, so that `--json` prints just what the editor would get."""
        return await invoke(Request(self.host, self.caller or self.host.user), name, **params)

    async def confirmed(self, question: str) -> bool:
        """Only a person at a terminal is asked, and only without `--yes`."""
        return self.options.yes or not interactive() or await confirm(question)

    def report(self, result: Any, lines: Callable[[Any], Iterable[str]] | str) -> None:
        if self.options.json:
            print_json(result)
        else:
            say(lines if isinstance(lines, str) else "\n".join(lines(result)))
