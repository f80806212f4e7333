"""Tells when the sandbox is the likely cause of a failure, and what would lift it."""

import os
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from saarthi_mcp.config.checks.sandbox import is_host_name
from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.connections.sandbox.gate import REFUSAL, Host, addresses_inside
from saarthi_mcp.connections.sandbox.own_files import is_too_wide
from saarthi_mcp.connections.sandbox.view import OwnPlaces, View, real
from saarthi_mcp.connections.sandbox.wrapping import view_for

_LINES_KEPT, _LONGEST_TEXT, _MOST_PATHS = 100, 4_000, 30
_PATH = re.compile(r"""(?<=')/[^'\n]+(?=')|(?<=")/[^"\n]+(?=")|(?:(?<=unix://)|(?<![\w:/.'"~>-]))/[\w.@+%~/-]*\w""")
_QUOTED_NAME = re.compile(r"""['"]([\w.][^'"\n]*)['"]""")
_NOT_WRITTEN = re.compile(
    r"EROFS|read-?only (?:file ?system|database)|unable to open database|\bmkdir\b|\.lock\b"
    r"|(?:not|n't|unable to|failed to) (?:write|create|save)",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(
    r"ENOENT|no such|not exist|not found|(?:not|n't) (?:find|open|access|connect|read)|not a (?:valid|git)|EACCES",
    re.IGNORECASE,
)
_NOT_REACHED = re.compile(
    r"EAI_AGAIN|ENOTFOUND|ENETUNREACH|ENOTCACHED|ECONNREFUSED|name resolution|name or service not known|fetch failed"
    r"|network is unreachable|not resolve|connection refused|network (?:was|connectivity is) disabled|dns error",
    re.IGNORECASE,
)
_HOST = re.compile(r"(?:https?://|EAI_AGAIN |ENOTFOUND |ECONNREFUSED |host(?:=|: )'?)([\w.-]+\w(?::\d+)?)")
_NO_NAMESPACES = re.compile(r"^bwrap: .*(?:namespace|uid map|RTM_NEWADDR|mount proc|make / slave).*", re.MULTILINE)


class Refusal(NamedTuple):
    message: str
    # The list of the sandbox that lacks `subject`, if adding it is a sound fix. No subject stands for any host.
    key: Literal["read", "write", "network"] | None = None
    subject: str | None = None


class Witness:
    """What it says follows from the sandbox alone, so an agent does not learn which hidden files exist."""

    def __init__(self, launch: StdioLaunch, places: OwnPlaces) -> None:
        self.places, self._launch = places, launch
        # The last that it found.
        self.refusal: Refusal | None = None
        self._lines: deque[tuple[float, str]] = deque(maxlen=_LINES_KEPT)

    @cached_property
    def _view(self) -> View:
        return view_for(self._launch, self.places)

    def hear(self, line: str) -> None:
        self._lines.append((time.monotonic(), line[:_LONGEST_TEXT]))

    def explain(self, error: str, since: float, arguments: Iterable[str] = ()) -> str | None:
        """The server's lines from `since` on count too, and so do a call's arguments."""
        lines = [*error[:_LONGEST_TEXT].splitlines(), *(line for moment, line in self._lines if moment >= since)]
        causes = (self._of_system("\n".join(lines)), self._of_files(lines, arguments), self._of_network(lines))
        if found := next((each for cause in causes for each in cause), None):
            self.refusal = found
        return found and found.message

    def hidden(self, path: Path) -> Refusal | None:
        """Why the server does not see a path."""
        place = real(path)
        is_above_the_view = any(each.is_relative_to(place) for each in self._view.mounts if self._view.shows(each))
        if self._view.shows(place) or is_above_the_view or not self._is_on_this_side(place):
            return None
        return self._lacking("read", f"The sandbox hides {path}.", place)

    def _of_system(self, text: str) -> Iterator[Refusal]:
        if _NO_NAMESPACES.search(text):
            yield Refusal(
                "This system does not let bubblewrap make a sandbox. Allow it unprivileged user namespaces: on Ubuntu "
                "with an AppArmor profile for bwrap, and in a container in that container's settings."
            )
        for line in text.splitlines():
            if line.startswith(REFUSAL) and is_host_name(host := line.removeprefix(REFUSAL)):
                yield _unreachable(re.sub(r":(?:80|443)$", "", host))

    def _of_files(self, lines: list[str], arguments: Iterable[str]) -> Iterator[Refusal]:
        given = [Path(each) for each in islice(filter(_PATH.fullmatch, arguments), _MOST_PATHS)]
        for line in filter(_NOT_WRITTEN.search, lines):
            names = _PATH.findall(line) or _QUOTED_NAME.findall(line)
            for path in [*(self._launch.cwd / each for each in names[:_MOST_PATHS]), *given]:
                if (
                    "\0" not in str(path)
                    and self._view.access(place := real(path)) != "write"
                    and self._is_on_this_side(place)
                ):
                    folder = place if place.is_dir() or is_too_wide(place.parent) else place.parent
                    # Git writes all over its folder.
                    folder = next((each for each in place.parents if each.name == ".git"), folder)
                    yield self._lacking("write", f"The sandbox does not let it write {path}.", folder)
        named = [
            Path(each) for line in lines if _NOT_FOUND.search(line) and "\0" not in line for each in _PATH.findall(line)
        ]
        yield from filter(None, map(self.hidden, [*named[:_MOST_PATHS], *given]))

    def _of_network(self, lines: list[str]) -> Iterator[Refusal]:
        assert self._launch.sandbox
        network = self._launch.sandbox.network
        if network is True or not (telling := "\n".join(filter(_NOT_REACHED.search, lines))):
            return
        names = {address: name for name, address in addresses_inside(list(map(Host.of, network or ()))).items()}
        found = (each.partition(":") for each in _HOST.findall(telling) if is_host_name(each))
        hosts = [names.get(host, host) + colon + port for host, colon, port in found]
        yield from (_unreachable(each) for each in hosts if not network or each.lower() not in network)
        if not network:
            message = (
                'The sandbox has no network. List the hosts that it needs in "sandbox.network", or set it to true.'
            )
            yield Refusal(message, "network")
        elif not hosts:
            yield Refusal(f'The sandbox lets it reach only {", ".join(network)}. Another goes in "sandbox.network".')

    def _is_on_this_side(self, path: Path) -> bool:
        """Not the path of an address, nor one that the sandbox has for itself."""
        is_own = path.parts[1:2] in (("dev",), ("proc",)) or path.is_relative_to("/run/saarthi")
        return not is_own and len(path.parts) > 1 and os.path.exists(Path(*path.parts[:2]))

    def _lacking(self, key: Literal["read", "write"], fact: str, place: Path) -> Refusal:
        own = (self.places.state, self.places.global_file)
        if ".saarthi" in str(place).lower().split("/") or any(place.is_relative_to(real(each)) for each in own):
            return Refusal(f"{fact} No sandbox opens Saarthi's own files.")
        if place.is_relative_to("/run") and place.parts[2:3] != ("media",):
            return Refusal(f"{fact} The system's sockets are there, and a server that needs one is not confined by it.")
        return Refusal(f'{fact} If it should {key} there, add {place} to "sandbox.{key}".', key, str(place))


def _unreachable(host: str) -> Refusal:
    return Refusal(
        f'The sandbox does not let it reach {host}. If it should, add that to "sandbox.network".', "network", host
    )
