"""Writes a new, working server, registers it and gives it a first check."""

import asyncio
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from string import Template

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.values.commands import find_command
from saarthi_mcp.config.values.variables import NAME
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.manage.check_saving import add_check
from saarthi_mcp.host.manage.keeping import storing_secrets
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.host.views import Language
from saarthi_mcp.storage.files import discard
from saarthi_mcp.wire import Json

_TEMPLATES = Path(__file__).with_name("templates")
# The first file is the one to edit.
_FILES = {"python": ["server.py"], "typescript": ["server.ts", "package.json", ".gitignore"]}
_INSTALL_SECONDS = 300


def template(name: str) -> str:
    return (_TEMPLATES / f"{name.lstrip('.')}.txt").read_text(encoding="utf-8")


async def create_server(
    host: Host,
    name: str,
    language: Language,
    location: Location,
    folder: Path | None,
    secrets: Mapping[str, str | None],
    *,
    share_secrets: bool = True,
) -> Path:
    """Returns the source file. A secret without a value is only referred to, and can be set later.

    With `share_secrets`, a value of None stands for the vault's secret of that name, if there is one.
    """
    if refused := refusal(host, name, location, folder, secrets):
        raise refused
    folder = _source_folder(name, location, folder)
    existed = folder.exists()
    try:
        _write_files(folder, name, language, secrets)
        if language == "typescript":
            await _install_packages(folder)
        with storing_secrets(host, location) as names:
            stored_as = {
                each: each if value is None and share_secrets else names(Secret(each, value or ""))
                for each, value in secrets.items()
            }
            editing.add_servers(host, location, {name: _entry(folder, language, location, stored_as)})
    except BaseException:
        for path in folder.iterdir() if existed else [folder]:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                discard(path)
        raise
    _add_first_check(host, name, location)
    return folder / _FILES[language][0]


def _add_first_check(host: Host, name: str, location: Location) -> None:
    call = {"server": name, "tool": "greet", "arguments": {"name": "Ada"}}
    try:
        add_check(host, location, {"name": "greets by name", **call, "expect": {"contains": "Hello, Ada!"}})
    except SaarthiError as error:
        host.user.tell(f'"{name}" was made, but without its first check. {error.message}')


def refusal(
    host: Host, name: str, location: Location | None, folder: Path | None, secrets: Iterable[str]
) -> SaarthiError | None:
    """Why such a server cannot be made. While the file is not chosen, the name must be free in all of them."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        message = "A new server's name has up to 64 letters, digits, _ and - in it, and does not start with _ or -."
        return SaarthiError("invalidArguments", message)
    if not all(re.fullmatch(NAME, secret) for secret in secrets):
        return SaarthiError("invalidArguments", "Name each secret like an environment variable, such as API_KEY.")
    for file in [read_saved(location)] if location else (source.saved for source in host.resolution.sources):
        if name in file.entries:
            return SaarthiError("conflict", f'{file.location.path} already has "{name}". Use another name.')
    folder = _source_folder(name, location, folder) if location else None
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        return SaarthiError("conflict", f"{folder} is not empty. Choose a new folder.")
    return None


def _source_folder(name: str, location: Location, chosen: Path | None) -> Path:
    return (chosen or location.path.parent / "servers" / name).absolute()


def _write_files(folder: Path, name: str, language: Language, secrets: Mapping[str, str | None]) -> None:
    line = '{0} = os.environ["{0}"]\n' if language == "python" else "export const {0} = process.env.{0};\n"
    reading = "\n" + "".join(map(line.format, secrets)) if secrets else ""
    values = {"name": name, "package": name.lower(), "secrets": reading, "imports": "import os\n" if secrets else ""}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in _FILES[language]:
            (folder / file).write_text(Template(template(file)).safe_substitute(values), encoding="utf-8")
    except OSError as error:
        raise SaarthiError(
            "invalidArguments", f"{folder} cannot be written: {error.strerror}. Choose another."
        ) from error


async def _install_packages(folder: Path) -> None:
    npm = find_command("npm", os.environ.get("PATH", ""), folder)
    if npm is None:
        raise SaarthiError(
            "unavailable", "A TypeScript server needs Node.js and npm on PATH. Install them, or use Python."
        )
    pipe, nothing = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        npm, "install", "--no-audit", "--no-fund", cwd=folder, stdin=nothing, stdout=nothing, stderr=pipe
    )
    errors = b"It took too long."
    try:
        with suppress(TimeoutError):
            _, errors = await asyncio.wait_for(process.communicate(), _INSTALL_SECONDS)
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode != 0:
        raise SaarthiError(
            "unavailable", f"npm install failed. Check your network.\n{errors.decode(errors='replace')[-1000:]}"
        )


def _entry(folder: Path, language: Language, location: Location, stored_as: Mapping[str, str]) -> Json:
    if location.folder and folder.is_relative_to(location.folder):
        base = "${projectDir}/" + folder.relative_to(location.folder).as_posix().replace("${", "$${")
    else:
        base = folder.as_posix().replace("${", "$${")
    source = f"{base}/{_FILES[language][0]}"
    run = {"command": "${saarthiPython}", "args": [source]}
    if language == "typescript":
        run = {"command": "node", "args": ["--import", "tsx", source], "cwd": base}
    env = {"env": {variable: f"${{secret:{name}}}" for variable, name in stored_as.items()}} if stored_as else {}
    return {**run, **env, "watchPaths": [source]}
