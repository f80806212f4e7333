"""Tells when the sandbox is the likely cause of a failure, and what would lift it."""

import os
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from saarthi_mcp.config.checks.sandbox import is_host_name
from saarthi_mcp.config.values.commands import find_command, search_path
from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.connections.sandbox.gate import KEPT_OUT, REFUSAL, Host, addresses_inside
from saarthi_mcp.connections.sandbox.own_files import is_too_wide
from saarthi_mcp.connections.sandbox.view import OwnPlaces, View, real
from saarthi_mcp.connections.sandbox.wrapping import view_for

_LINES_KEPT, _LONGEST_TEXT, _LONGEST_PATH, _MOST_PATHS = 100, 4_000, 1_000, 30
# Stands for a space that is known to be part of a path.
_SPACE = "\ue000"
_PATH = re.compile(
    r"""(?<=['`\u2018])/[^'`\u2019\n]+(?=['`\u2019])|(?<=")/[^"\n]+(?=")"""
    r"""|(?:(?<=unix://)|(?<![\w:/.'"~>-]))/[\w.@+%~/\ue000-]*\w"""
)
_QUOTED_NAME = re.compile(r"""['"\u2018]([\w.][^'"\u2019\n]*)['"\u2019]""")
# These name the code that failed, and not what it failed on.
_STACK_FRAME = re.compile(r'\s*(?:File ".*", line \d+|at .*:\d+\)?$)')
_SPEAKER = re.compile(r"^/\S*bin/[\w.-]+: ")
_READ_ONLY = re.compile(r"EROFS|read-?only (?:file ?system|database)|unable to open database|\bmkdir\b", re.IGNORECASE)
_NOT_WRITTEN = re.compile(
    rf"{_READ_ONLY.pattern}|\.lock\b|(?:not|n't|unable to|failed to) (?:write|create|save|touch)", re.IGNORECASE
)
_DATABASE = re.compile(r"\.(?:db|sqlite3?|duckdb)$")
_NO_PROGRAM = re.compile(
    r"spawn (\w[\w.-]*) ENOENT|: (\w[\w.-]*): (?:command )?not found|env: \W(\w[\w.-]*)\W: No such file"
)
# Below the home folder. A program that makes its folder in one of these is stopped at the first that is hidden.
_COMMON_FOLDERS = (".config", ".local", ".local/share", ".local/state")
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
        causes = chain(
            self._of_system("\n".join(lines)),
            self._of_files(lines, arguments),
            self._of_programs(lines),
            self._of_network(lines),
        )
        if found := next(causes, None):
            self.refusal = found
        return found and found.message

    def hidden(self, path: Path, *, even_in_part: bool = False) -> Refusal | None:
        """Why the server does not see a path."""
        place = real(path)
        if self._view.shows(place) or not self._is_on_this_side(place):
            return None
        if any(each.is_relative_to(place) for each in self._view.mounts if self._view.shows(each)):
            return self._lacking("read", f"The sandbox hides most of {path}.", place) if even_in_part else None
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
            elif line.startswith(KEPT_OUT):
                yield Refusal(line)

    def _of_files(self, lines: list[str], arguments: Iterable[str]) -> Iterator[Refusal]:
        texts = (os.path.expanduser(each) for each in arguments if _may_be_path(each))
        given = list(map(Path, islice(texts, _MOST_PATHS)))
        lines = [_SPEAKER.sub("", each) for each in lines if "\0" not in each and not _STACK_FRAME.match(each)]
        for line in filter(_NOT_WRITTEN.search, lines):
            for path in [*self._unwritten(line, given)[:_MOST_PATHS], *given]:
                if self._view.access(place := real(path)) != "write" and self._is_on_this_side(place):
                    folder = place if os.path.isdir(place) or is_too_wide(place.parent) else place.parent
                    # Git writes all over its folder.
                    folder = next((each for each in place.parents if each.name == ".git"), folder)
                    yield self._lacking("write", f"The sandbox does not let it write {path}.", folder)
        named = [each for line in filter(_NOT_FOUND.search, lines) for each in self._paths_in(line, given)]
        yield from filter(None, map(self.hidden, [*named[:_MOST_PATHS], *given]))

    def _unwritten(self, line: str, given: list[Path]) -> list[Path]:
        # What a server "could not create" may as well be an issue or a table.
        if (paths := self._paths_in(line, given)) or not _READ_ONLY.search(line):
            return paths
        words = (word.rpartition("=")[2] for word in (*self._launch.args, *self._launch.env.values()))
        databases = filter(_DATABASE.search, words) if "database" in line else ()
        return [self._launch.cwd / each for each in (*databases, *_QUOTED_NAME.findall(line))]

    def _paths_in(self, line: str, given: list[Path]) -> list[Path]:
        """Without quotes, a path ends at a space, unless that space is in a path that the server was given."""
        known = [*given, Path.home(), self._launch.cwd, *map(Path, filter(_may_be_path, self._launch.args))]
        folders = {str(each) for path in known for each in (path, *path.parents, real(path))}
        for text in sorted(folders, key=len, reverse=True):
            line = line.replace(text, text.replace(" ", _SPACE))
        return [Path(each.replace(_SPACE, " ")) for each in _PATH.findall(line)]

    def _of_programs(self, lines: list[str]) -> Iterator[Refusal]:
        """Those that the server starts in its turn."""
        folders = search_path(os.environ, self._launch.env)
        for found in filter(None, map(_NO_PROGRAM.search, lines)):
            if program := find_command("".join(found.groups("")), folders, self._launch.cwd):
                target = real(program)
                is_installed = (target.parent.parent / "pyvenv.cfg").is_file()
                needed = dict.fromkeys([Path(program), target.parent.parent if is_installed else target])
                place = real(Path(program).parent) / Path(program).name
                if not (self._view.shows(target) and (self._view.shows(place) or place in self._view.links)):
                    names = " and ".join(map(str, needed))
                    yield Refusal(f'The sandbox hides {program}. If it should run that, add {names} to "sandbox.read".')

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
        if is_common_folder(place):
            return Refusal(f'{fact} Other programs keep their files there. Add only its own folder to "sandbox.{key}".')
        advice = f'If it should {key} there, add {place} to "sandbox.{key}".'
        if key == "write" and not (self._view.shows(place) and os.path.exists(place)):
            advice += " Create it first if it is missing."
        return Refusal(f"{fact} {advice}", key, str(place))


def is_common_folder(path: Path) -> bool:
    return any(path == real(Path.home() / each) for each in _COMMON_FOLDERS)


def _may_be_path(text: str) -> bool:
    return text.startswith(("/", "~/")) and len(text) < _LONGEST_PATH and text.isprintable()


def _unreachable(host: str) -> Refusal:
    return Refusal(
        f'The sandbox does not let it reach {host}. If it should, add that to "sandbox.network".', "network", host
    )
