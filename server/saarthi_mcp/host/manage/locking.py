"""Compares a project's tools with its lock file, and writes that."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.config.problems import first_error
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage.trusting import project_folder
from saarthi_mcp.host.reloading import reads_afresh, writes
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.locks import lock_difference
from saarthi_mcp.host.views import with_optional
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.limits import LOCK_BYTES
from saarthi_mcp.storage.files import locked, replace_file
from saarthi_mcp.storage.lock_file import TOO_LARGE, LockedTools, LockFile, lock_path, lock_text, read_lock
from saarthi_mcp.wire import Json, digest


class LockChange(TypedDict):
    """Without `tool` it is about a server that has none."""

    server: str
    tool: NotRequired[str]
    kind: Literal["new", "changed", "removed"]
    diff: str


class LockReport(TypedDict):
    """`changes` lead from the file as it was to the tools as they are, and `text` shows them. `fault` says why the file
    was not usable, as when there was none. Send `digest` back, to write only what was shown.
    """

    uri: str
    changes: list[LockChange]
    text: str
    digest: str
    written: bool
    toolCount: int
    fault: NotRequired[str]


async def lock(host: Host, folder: Path | None, server: str | None, *, write: bool, shown: str | None) -> LockReport:
    folder, definitions = _project_servers(host, folder, server)
    wanted = [each for each in definitions if server in (None, each.name) and not each.config.disabled]
    listed = await asyncio.gather(*(tools_now(host, each.name) for each in wanted), return_exceptions=True)
    current: LockedTools = {}
    for definition, tools in zip(wanted, listed, strict=True):
        if isinstance(tools, SaarthiError):
            raise SaarthiError(tools.kind, f"Nothing was compared or written. {tools.message}")
        if isinstance(tools, BaseException):
            raise tools
        current[definition.name] = tools
    names = [each.name for each in definitions]
    return (
        _update(host, folder, names, current, shown)
        if write
        else _compare(folder, read_lock(folder), names, current)[0]
    )


@reads_afresh
def _project_servers(host: Host, folder: Path | None, server: str | None) -> tuple[Path, list[Definition]]:
    if server is not None and (folder := host.definition(server).location.folder) is None:
        raise SaarthiError("invalidArguments", f'"{server}" is a global entry. A lock file has a project\'s servers.')
    folder = project_folder(host, folder)
    file = next(each.saved for each in host.resolution.sources if each.saved.location.folder == folder)
    # A misspelt wrapper hides every server, which would empty the lock file.
    if fault := file.fault or (None if file.entries else first_error(file.problems)):
        raise SaarthiError("invalidConfig", f"Mend the file first: {file.describe(fault)}")
    if not (file.entries or read_lock(folder)):
        raise SaarthiError(
            "invalidArguments", f"{file.location.path} has no servers. Add one, or name another project."
        )
    definitions = [host.definition(name) for name in file.entries]
    if hidden := next((each for each in definitions if each.location.folder != folder), None):
        message = f'"{hidden.name}" of {hidden.location.path} hides this project\'s. Open the project by itself.'
        raise SaarthiError("conflict", message)
    return folder, definitions


async def tools_now(host: Host, server: str) -> dict[str, Json]:
    await host.revive(server)
    connection = await host.connected(server)
    await connection.refresh_list("tools")
    await connection.settle_list("tools")
    if fault := connection.list_faults.get("tools") or connection.unconfirmed_tools:
        raise SaarthiError("unavailable", host.masker.text(f'"{server}" did not list all its tools. {fault.message}'))
    assert connection.catalog
    definition = host.definition(server)
    return {name: host.permissions.locks.form(definition, tool) for name, tool in connection.catalog.tools.items()}


@writes
def _update(host: Host, folder: Path, names: list[str], current: LockedTools, shown: str | None) -> LockReport:
    path = lock_path(folder)
    with locked(host.paths, path):
        old = read_lock(folder)
        report, servers = _compare(folder, old, names, current)
        if old and old.is_newer:
            raise SaarthiError("conflict", f"{path} was left alone. {old.fault}")
        # A repository could aim the link at any file of the user's.
        if path.is_symlink():
            raise SaarthiError("conflict", f"{path} is a link, so nothing was written. Remove it first.")
        if shown not in (None, report["digest"]):
            raise SaarthiError("conflict", "The tools changed while you were reading. Review them again.")
        if report["changes"] or "fault" in report:
            replace_file(path, _readable_again(lock_text(servers), old), 0o644)
            report["written"] = True
    return report


def _readable_again(text: str, old: LockFile | None) -> bytes:
    data = (text.replace("\n", "\r\n") if old and "\r\n" in old.stored.text else text).encode()
    fault = TOO_LARGE if len(data) > LOCK_BYTES else next((each.message for each in parse(text).problems), None)
    if fault:
        raise SaarthiError("tooLarge", f"The lock file was not written. {fault} Disable the server that causes it.")
    return data


def _compare(
    folder: Path, old: LockFile | None, names: list[str], current: LockedTools
) -> tuple[LockReport, LockedTools]:
    """A server that is disabled, or was not asked for, keeps its tools."""
    before = old.servers if old else {}
    after = {name: tools for name, tools in (before | current).items() if name in names}
    changes = list(_changes(before, after))
    headings = (
        f"{each['kind']}: {each['tool']} of {each['server']}" if "tool" in each else f"{each['kind']}: {each['server']}"
        for each in changes
    )
    report: LockReport = {
        "uri": lock_path(folder).as_uri(),
        "changes": changes,
        "text": "\n\n".join(
            f"{heading}\n{each['diff']}".strip() for heading, each in zip(headings, changes, strict=True)
        ),
        "digest": digest(after),
        "written": False,
        "toolCount": sum(map(len, after.values())),
    }
    fault = (
        f"{lock_path(folder)} does not exist."
        if old is None
        else old.fault and f"{old.path} cannot be read. {old.fault}"
    )
    return with_optional(report, fault=fault), after


def _changes(before: LockedTools, after: LockedTools) -> Iterator[LockChange]:
    for server in sorted(before.keys() | after.keys()):
        old, new = before.get(server, {}), after.get(server, {})
        if not (old or new) and (server in before) != (server in after):
            yield {"server": server, "kind": "new" if server in after else "removed", "diff": ""}
        for tool, kind, diff in tool_changes(old, new):
            yield {"server": server, "tool": tool, "kind": kind, "diff": diff}


def tool_changes(old: Json, new: Json) -> Iterator[tuple[str, Literal["new", "changed", "removed"], str]]:
    for tool in sorted(old.keys() | new.keys()):
        if old.get(tool) != new.get(tool):
            kind = "changed" if tool in old and tool in new else "new" if tool in new else "removed"
            yield tool, kind, lock_difference(old.get(tool), new[tool]) if tool in new else ""
