"""The files that make up a server's own program, wherever it is installed."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from saarthi_mcp.config.values.commands import find_command, program_name
from saarthi_mcp.config.values.folders import holds_home
from saarthi_mcp.config.values.launch import StdioLaunch

# Not "share" or "etc": in ~/.local or ~/.cargo, what lies beside these is the user's own.
_INSTALLED = ("bin", "lib", "lib64", "libexec", "include", "ssl", "pyvenv.cfg", "tools")
_PACKAGE_MARKS = ("package.json", "pyproject.toml", "setup.py", "deno.json", "Gemfile", "composer.json")
_SCRIPT = re.compile(r"\.(?:[cm]?[jt]s|py|rb|php|jar|dll|sh)$")
_FOLDER_FLAGS = ("--directory", "--project", "--from", "--prefix")
_MOST_LINKS = 40


def is_too_wide(folder: Path) -> bool:
    """A folder that programs are started in for want of a better one."""
    return Path(os.path.realpath(folder)) == Path("/tmp") or holds_home(folder)


def own_files(launch: StdioLaunch, program: str, search_path: str) -> Iterator[Path]:
    assert launch.sandbox
    installed = list(installation(Path(program), search_path))
    yield from installed
    projects = [each for each in launch.sandbox.projects if not is_too_wide(each)]
    # What a repository or the server can write must not bring in anything else.
    untrusted = [os.path.realpath(each) for each in (*projects, *launch.sandbox.write)]
    for environment in {each.parent for each in installed if each.name == "pyvenv.cfg" and os.path.isfile(each)}:
        if not any(environment.is_relative_to(each) for each in untrusted):
            yield from _editable_packages(environment)
    for path in _named_code(launch):
        # The project is in view anyway, and a link in it must not bring in anything else.
        if not any(path.is_relative_to(each) for each in projects):
            yield path
            yield from _package(Path(os.path.realpath(path)))


def installation(program: Path, search_path: str, depth: int = 0) -> Iterator[Path]:
    if depth > _MOST_LINKS or not (os.path.isfile(program) and os.access(program, os.X_OK)):
        return
    yield program
    folder = Path(os.path.realpath(program.parent))
    if folder.name in ("bin", "shims") and not is_too_wide(folder.parent):
        names = (*_INSTALLED, "share") if (folder.parent / "conda-meta").is_dir() else _INSTALLED
        parts = [folder.parent] if folder.name == "shims" else [folder.parent / name for name in names]
        yield from filter(_leads_nowhere_else, parts)
    if program.is_symlink():
        yield from installation(folder / os.readlink(program), search_path, depth + 1)
        return
    if interpreter := _interpreter(folder / program.name, search_path):
        yield from installation(Path(interpreter), search_path, depth + 1)
    if "node_modules" in folder.parts:
        yield from _package(folder / program.name)


def _leads_nowhere_else(part: Path) -> bool:
    """A virtual environment's lib64 is a link to its lib."""
    return not part.is_symlink() or Path(os.path.realpath(part)) == part.with_name("lib")


def _interpreter(program: Path, search_path: str) -> str | None:
    """That of a script, or the Python of which a virtual environment holds a copy."""
    with suppress(OSError), program.open("rb") as file:
        line = os.fsdecode(file.readline(512))
        if line.startswith("#!") and (words := line[2:].split()):
            named = (word for word in words[words[0].endswith("/env") :] if not word.startswith("-"))
            return find_command(next(named, "env"), search_path, Path("/"))
        settings = os.fsdecode((program.parent.parent / "pyvenv.cfg").read_bytes())
        if home := re.search(r"^home *= *(.+)$", settings, re.MULTILINE):
            return find_command("python3", home[1], Path("/"))
    return None


def _editable_packages(environment: Path) -> Iterator[Path]:
    """`uv sync` and `pip install -e` leave the code where it is."""
    for record in environment.glob("lib/*/site-packages/*.dist-info/direct_url.json"):
        with suppress(OSError, ValueError):
            match json.loads(record.read_bytes()):
                case {"url": str(url), "dir_info": {"editable": True}}:
                    yield from filter(_is_package, [Path(unquote(urlsplit(url).path))])


def _named_code(launch: StdioLaunch) -> Iterator[Path]:
    """The first script among the arguments, and the package that it is told to run from."""
    words = [part for word in launch.args for part in (word.split("=", 1) if word.startswith("--") else [word])]
    paths = [Path(os.path.normpath(launch.cwd / word)) for word in words]
    scripts = (each for each in paths if os.path.isfile(each) and _SCRIPT.search(os.path.realpath(each)))
    yield from filter(None, [next(scripts, None)])
    folders = [path for flag, path in zip(words, paths[1:], strict=False) if flag in _FOLDER_FLAGS]
    folders += paths[:1] if program_name(launch.command) == "node" else []
    yield from filter(_is_package, [launch.cwd, *folders])


def _package(path: Path) -> Iterator[Path]:
    above = [each for each in path.parents if not is_too_wide(each)]
    if modules := [each for each in above if each.name == "node_modules"]:
        yield modules[-1]
    elif package := next(filter(_is_package, above), None):
        yield package
    # A folder right in the home folder, such as Downloads, holds much else.
    elif len(above) > 1 and path.is_file():
        yield path.parent
    yield from (each / "node_modules" for each in above if not (each / "node_modules").is_symlink())


def _is_package(folder: Path) -> bool:
    return any(os.path.isfile(folder / mark) for mark in _PACKAGE_MARKS) and not is_too_wide(folder)
