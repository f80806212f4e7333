"""Turns a server's command into one that runs it in its sandbox."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from saarthi_mcp.config.values.commands import find_command, search_path
from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.config.values.sandbox import find_bubblewrap, why_no_sandbox
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.local.process import Command
from saarthi_mcp.connections.sandbox import inside
from saarthi_mcp.connections.sandbox.own_files import installation, own_files
from saarthi_mcp.connections.sandbox.view import ROOT, OwnPlaces, View, real, view_of

_CACHE, _LAUNCHER = "/run/saarthi/cache", "/run/saarthi/inside.py"
_GATE = Path(__file__).with_name("gate.py")
_BASIC = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "TZ")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
# Launchers would keep these in the home folder.
_IN_CACHE = {
    "XDG_CACHE_HOME": "",
    "npm_config_cache": "/npm",
    "BUN_INSTALL_CACHE_DIR": "/bun",
    "UV_TOOL_DIR": "/uv-tools",
    "UV_PYTHON_INSTALL_DIR": "/uv-python",
    "UV_PROJECT_ENVIRONMENT": "/uv-project",
}
# Without these, they would try the network for a minute before they use what they have.
_OFFLINE = {"npm_config_offline": "true", "UV_OFFLINE": "1"}


def inherited_in_sandbox(launch: StdioLaunch) -> dict[str, str]:
    assert launch.sandbox
    proxies = _proxies() if launch.sandbox.network is True else {}
    kept = {name: value for name, value in os.environ.items() if name in _BASIC + _CERTIFICATES or name[:3] == "LC_"}
    caches = {name: _CACHE + folder for name, folder in _IN_CACHE.items()}
    return kept | proxies | caches | {"TMPDIR": "/tmp"} | ({} if launch.sandbox.network else _OFFLINE)


def view_for(launch: StdioLaunch, places: OwnPlaces) -> View:
    assert launch.sandbox
    path = search_path(os.environ, launch.env)
    program = find_command(launch.command, path, launch.cwd) or launch.command
    certificates = [Path(value) for name in _CERTIFICATES if os.path.isabs(value := os.environ.get(name, ""))]
    files = [*own_files(launch, program, path), *installation(real(sys.executable), path), *certificates]
    return view_of(launch.sandbox, files, places)


def sandboxed(command: Command, launch: StdioLaunch, places: OwnPlaces) -> Command:
    assert launch.sandbox
    if (bubblewrap := find_bubblewrap(os.environ)) is None:
        raise Failure("command", why_no_sandbox())
    network, python = launch.sandbox.network, [str(real(sys.executable)), "-I", "-S"]
    view = _prepared(launch, places)
    options = ["--unshare-all", "--cap-drop", "ALL", *(["--share-net"] if network is True else [])]
    options += _mount_options(view, real(launch.cwd), places.cache)
    inner = [*python, _LAUNCHER, "shared" if network is True else "own", *command.words]
    # Under other names, so that an LD_PRELOAD acts only inside. Not as options, which anyone can list.
    environment = {inside.PREFIX + name: value for name, value in command.environment.items()}
    if isinstance(network, bool):
        return Command(bubblewrap, [bubblewrap, *options, "--", *inner], command.cwd, environment)
    words = [*python, str(_GATE), json.dumps([network, [bubblewrap, *options]]), *inner]
    return Command(bubblewrap, words, command.cwd, environment | _proxies())


def _proxies() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() in _PROXIES}


def _prepared(launch: StdioLaunch, places: OwnPlaces) -> View:
    """Makes what has to exist in order to be mounted, or covered."""
    try:
        places.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        places.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        if places.audit_file and os.access(places.audit_file.parent, os.W_OK) and not places.audit_file.exists():
            places.audit_file.touch(mode=0o600)
        view = view_for(launch, places)
        for path in view.guarded:
            if path.is_symlink():
                message = f'The server could replace the link {path}, and so its rules. Narrow "sandbox.write".'
                raise Failure("command", message)
            if not path.exists():
                path.mkdir(exist_ok=True)
    except OSError as error:
        raise Failure("command", f"The sandbox cannot be set up: {error}. Check that place's access.") from error
    return view


def _mount_options(view: View, cwd: Path, cache: Path) -> Iterator[str]:
    hidden = [path for path, access in view.mounts.items() if access == "hidden" and not path.is_file()]
    for path in sorted(view.mounts, key=lambda each: len(each.parts)):
        access, name = view.mounts[path], str(path)
        if name in ("/dev", "/proc"):
            yield from (f"--{path.name}", name)
        elif access in ("read", "write"):
            yield from ("--ro-bind" if access == "read" else "--bind", name, name)
        elif path.is_file():
            yield from ("--ro-bind", os.devnull, name)
        elif path != ROOT:
            yield from ("--tmpfs", name)
    for link, target in view.links.items():
        yield from ("--symlink", target, str(link))
    home = real(Path.home())
    for folder in (home, cwd):
        yield from () if view.shows(folder) else ("--dir", str(folder))
    # Many programs know no other cache than this one.
    usual = home / ".cache"
    if not view.shows(usual) and not any(each.is_relative_to(usual) for each in (*view.mounts, *view.links, cwd)):
        yield from ("--symlink", _CACHE, str(usual))
    yield from ("--bind", str(cache), _CACHE, "--ro-bind", inside.__file__, _LAUNCHER, "--chdir", str(cwd))
    # A write to a hidden place has to fail. Otherwise the server would report a file that nobody finds.
    yield from (word for path in hidden for word in ("--remount-ro", str(path)))
