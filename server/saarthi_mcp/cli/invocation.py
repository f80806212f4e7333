"""One run of a command."""

from argparse import Namespace
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from saarthi_mcp.cli.terminal import confirm, interactive, print_json, say
from saarthi_mcp.cli.waiting import sign_of_life
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.protocol.lookup import invoke
from saarthi_mcp.protocol.table import Request
from saarthi_mcp.wording import STAND_IN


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

    @asynccontextmanager
    async def waiting(self, subject: str) -> AsyncIterator["Invocation"]:
        """Shows a sign of life meanwhile. It includes the progress of requests made on what this gives."""
        async with sign_of_life("the server" if subject == STAND_IN else subject) as on_progress:
            yield replace(self, caller=replace(self.caller or self.host.user, on_progress=on_progress))

    async def slow_request(self, subject: str, name: str, /, **params: Any) -> Any:
        async with self.waiting(subject) as run:
            return await run.request(name, **params)

    async def confirmed(self, question: str) -> bool:
        """Only a person at a terminal is asked, and only without `--yes`."""
        return self.options.yes or not interactive() or await confirm(question)

    def report(self, result: Any, lines: Callable[[Any], Iterable[str]] | str) -> None:
        if self.options.json:
            print_json(result)
        else:
            say(lines if isinstance(lines, str) else "\n".join(lines(result)))
