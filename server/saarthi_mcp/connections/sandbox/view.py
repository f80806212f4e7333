"""The files that a sandboxed server sees. All that is not named here is hidden."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from saarthi_mcp.config.values.sandbox import Sandbox
from saarthi_mcp.config.values.worktrees import checkout_of
from saarthi_mcp.connections.sandbox.own_files import is_too_wide

# "private" is writable, and the sandbox's own.
Access = Literal["hidden", "read", "write", "private"]
ROOT = Path("/")
_SYSTEM = """
    /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /gnu/store /run/current-system
    /etc/resolv.conf /etc/hosts /etc/localtime /var/lib/ca-certificates /home/linuxbrew/.linuxbrew
    """.split()  # noqa: SIM905
_PRIVATE = ("/tmp", "/var/tmp", "/dev", "/proc")
_RULE_FOLDERS = (".saarthi", ".Saarthi")
_MOST_LINKS = 40


@dataclass(frozen=True)
class OwnPlaces:
    """What Saarthi keeps on this machine."""

    state: Path
    global_file: Path
    # The server's private cache, in the state folder.
    cache: Path
    # The projects that are open or trusted.
    projects: Callable[[], list[Path]]
    audit_file: Path | None = None


@dataclass
class View:
    # By real path. The deepest that holds a path decides.
    mounts: dict[Path, Access] = field(default_factory=lambda: {ROOT: "hidden"})
    # The links on the way to those, with their targets as written.
    links: dict[Path, str] = field(default_factory=dict)
    # The folders and files that hold rules, where they lie in a writable folder.
    guarded: list[Path] = field(default_factory=list)

    def access(self, path: Path) -> Access:
        return next(self.mounts[each] for each in (path, *path.parents) if each in self.mounts)

    def shows(self, path: Path) -> bool:
        return self.access(path) in ("read", "write")


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def view_of(sandbox: Sandbox, program_files: Iterable[Path], places: OwnPlaces) -> View:
    projects = [each for each in sandbox.projects if not is_too_wide(each)]
    # A worktree's history is in its clone.
    clones = [found.clone for each in projects if (found := checkout_of(each)) and found.within == Path()]
    readable = [*map(Path, _SYSTEM), *program_files, *projects, *clones, *sandbox.read]
    wanted: dict[Path, Access] = {real(each): "private" for each in _PRIVATE}
    wanted |= dict.fromkeys(_closed_unless_named(places), "hidden")
    sealed = _always_closed(places)
    wanted |= dict.fromkeys(_openable(readable, sealed), "read")
    wanted |= dict.fromkeys(_openable(sandbox.write, sealed), "write")
    wanted |= dict.fromkeys([*sealed, Path("/run")], "hidden")
    view = View()
    for path in sorted(wanted, key=lambda each: len(each.parts)):
        is_needless = wanted[path] == view.access(path) or (wanted[path], view.access(path)) == ("read", "write")
        if not is_needless or str(path) in ("/run", *_PRIVATE):
            view.mounts[path] = wanted[path]
    on_the_way = (link for each in (*readable, *sandbox.write, Path.home()) for link in _links_to(each))
    view.links = {link: os.readlink(link) for link in on_the_way if not view.shows(link) and link not in view.mounts}
    _guard_rules(view, projects, sandbox, places)
    return view


def _closed_unless_named(places: OwnPlaces) -> list[Path]:
    """Saarthi saves its config by a rename, which would lift a cover on the file alone."""
    sockets = filter(None, ["/tmp/.X11-unix", "/tmp/.ICE-unix", os.environ.get("XDG_RUNTIME_DIR")])
    return [each for each in map(real, [Path.home(), places.global_file.parent, *sockets]) if each.is_dir()]


def _always_closed(places: OwnPlaces) -> list[Path]:
    own = filter(None, [places.state, places.global_file, places.audit_file])
    return [each for each in map(real, own) if each.exists()]


def _openable(paths: Iterable[Path], sealed: list[Path]) -> list[Path]:
    closed = [*sealed, Path("/proc"), Path("/dev")]
    existing = (each for each in map(real, paths) if os.path.exists(each))
    return [path for path in existing if not any(path.is_relative_to(each) for each in closed)]


def _guard_rules(view: View, own: list[Path], sandbox: Sandbox, places: OwnPlaces) -> None:
    """A server must not write rules, nor get at them by renaming a folder above. A mount point cannot be renamed."""
    folders = [*own, *places.projects(), *sandbox.write]
    rules = [real(folder) / name for folder in folders for name in _RULE_FOLDERS]
    files = [each / name for each in rules for name in ("mcp.json", "mcp.lock.json")]
    # Where a project has no config, the server could make one.
    unmade = [real(each) / name for each in own if not (each / ".saarthi/mcp.json").exists() for name in _RULE_FOLDERS]
    present = [each for each in (*rules, *files, places.global_file, places.state) if os.path.lexists(each)]
    for path in dict.fromkeys([*(step for each in present for step in (*_links_to(each), real(each))), *unmade]):
        if view.access(path) == "write":
            view.guarded.append(path)
            view.mounts[path] = "read"
    for path in [each for each, access in view.mounts.items() if access != "write"]:
        view.mounts |= {each: "write" for each in path.parents if view.access(each) == "write"}


def _links_to(path: Path, depth: int = 0) -> Iterator[Path]:
    """Each link that the system follows to reach the path, at its real place."""
    for step in (*reversed(path.parents), path) if depth < _MOST_LINKS else ():
        if os.path.islink(step):
            yield (link := real(step.parent) / step.name)
            target = link.parent / os.readlink(link)
            if not target.is_relative_to(step):
                yield from _links_to(target, depth + 1)
