"""Pins an entry's package to its latest version. Its own package manager is asked, which knows the user's registry."""

import asyncio
import os
import re
import subprocess
from pathlib import Path

from saarthi_mcp.config.checks.versions import unpinned_in
from saarthi_mcp.config.values.commands import find_command
from saarthi_mcp.config.values.packages import Unpinned
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.wire import Json

_SECONDS = 60
_VERSION = re.compile(r"(?:^|==)(\d[\w.!+-]*)\s*$", re.MULTILINE)
_RESOLVE = ("pip", "compile", "-", "--no-deps", "--no-header", "--no-annotate", "--only-binary", ":all:", "--quiet")


async def pin(host: Host, server: str) -> str:
    """Gives the argument as it now is."""
    definition = host.definition(server)
    package = unpinned_in(definition.entry, definition.variables.project_dir)
    if package is None or package.has_own_source:
        message = f'"{server}" runs no package whose version Saarthi can look up. Write the version in its "args".'
        raise SaarthiError("invalidArguments", message)
    # A repository's own settings for the package manager count only once its entry is trusted.
    folder = definition.variables.project_dir if definition.trust.may_run else Path.home()
    written = definition.config.args[package.position]
    pinned = package.start + await asyncio.to_thread(_latest, host, package, folder)

    def change(fields: Json) -> Json:
        words = fields.get("args")
        if not (isinstance(words, list) and words[package.position : package.position + 1] == [written]):
            return {}
        return {"args": [*words[: package.position], pinned, *words[package.position + 1 :]]}

    editing.update_server_with(host, server, change)
    if pinned not in host.definition(server).config.args:
        raise SaarthiError("conflict", f'"{server}" changed meanwhile, and was left alone. Try again.')
    return pinned


def _latest(host: Host, package: Unpinned, folder: Path) -> str:
    name, *words = ("npm", "view", package.name, "version") if package.registry == "npm" else ("uv", *_RESOLVE)
    cause = f"{name} is not on PATH"
    if program := find_command(name, os.environ.get("PATH", os.defpath), Path.home()):
        try:
            done = subprocess.run(
                [program, *words], input=package.name.encode(), cwd=folder, capture_output=True, timeout=_SECONDS
            )
            if done.returncode == 0 and (found := _VERSION.search(done.stdout.decode(errors="replace"))):
                return found[1]
            cause = f"{name} said: {' '.join(done.stderr.decode(errors='replace').split())[:300]}"
        except (OSError, subprocess.TimeoutExpired) as error:
            cause = str(error)
    message = (
        f"The latest version of {package.name} could not be found ({cause}). Write it by hand: {package.start}VERSION"
    )
    raise SaarthiError("unavailable", host.masker.text(message))
