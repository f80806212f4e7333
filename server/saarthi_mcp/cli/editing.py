"""Commands that change the config files."""

import asyncio
import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from saarthi_mcp.cli.access import read_secret
from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import ask, indented, interactive, read_line, say, warn
from saarthi_mcp.cli.using import test_lines
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.inspection.diagnostics import diagnose
from saarthi_mcp.host.manage import adding, check_saving, editing, scaffolding
from saarthi_mcp.host.manage.drafting import AddPreview, BlankField
from saarthi_mcp.host.views import ImportResult, ImportSource
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.protocol.table import path_of
from saarthi_mcp.wire import Json

# A script that has no more to say may still keep its input open.
_SPARE_LINE_SECONDS = 1
_NOTHING_FOUND = "No other product's servers were found. Name a file: saarthi-mcp import FILE"


async def add(run: Invocation) -> bool:
    options, host = run.options, run.host
    if options.registry_name:
        from saarthi_mcp.cli import registry

        return await registry.add(run)
    params = {"scope": options.scope, "name": options.name, "permission": options.permission, **_source(options)}
    preview: AddPreview = await run.request("previewServer", **params)
    blanks = preview["blanks"] if interactive() and "fault" not in preview else []
    values = {blank["label"]: await _fill_in(blank) for blank in blanks}
    # What was typed unseen does not belong in a file.
    use_vault = bool(options.paste) or any(blank["secret"] and values[blank["label"]] for blank in blanks)
    result = await run.request("addServer", **params, values=values, useVault=use_vault)
    location = editing.location_for(host, options.scope)
    run.report(result, f"Added {', '.join(map(quote, result['added']))} to {location.path}.")
    file = next(source.saved for source in host.resolution.sources if source.saved.location == location)
    nodes = [file.entries[name].node for name in result["added"]]
    for problem in diagnose(host, file):
        if any(node.label.start <= problem.start < node.end for node in nodes):
            warn(f"note: {problem.message}")
    for note in preview["leftOut"]:
        warn(f"note: {note}")
    return True


def _source(options: Namespace) -> Json:
    if options.paste:
        text = _all_of_stdin() if options.paste == "-" else options.paste
        return {"text": text, "env": list(map(_dotenv_line, options.env)), "headers": options.header}
    try:
        return {"config": adding.typed_entry(options.words, options.url, options.env, options.header)}
    except SaarthiError as error:
        raise UsageError(error.message) from error


def _dotenv_line(assignment: str) -> str:
    """The shell has unquoted it already, so a quote or a # that is left belongs to the value."""
    name, _, value = assignment.partition("=")
    escaped = re.sub(r"['\\]", r"\\\g<0>", value)
    return f"{name}='{escaped}'" if re.search(r"""\s#|["']""", value) else assignment


def _all_of_stdin() -> str:
    data = sys.stdin.buffer.read()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise UsageError("The input is not UTF-8 text. Save it as that.") from error


async def _fill_in(blank: BlankField) -> str:
    warn(f"{blank['label']}: {blank['description']}")
    return read_secret(blank["label"]) if blank["secret"] else await ask("Its value:") or ""


async def remove(run: Invocation) -> bool:
    name, scope, before = run.options.name, run.options.scope, run.host.definitions
    result = await run.request("removeServer", server=name, scope=scope)
    location = editing.location_for(run.host, scope) if scope else before[name].location
    run.report(result, f'Removed "{name}" from {location.path}.')
    return True


async def import_servers(run: Invocation) -> bool:
    options = run.options
    result: ImportResult = await run.request("importServers", file=options.file, scope=options.scope)
    wanted = [entry for source in result["sources"] for entry in source["entries"] if "skipped" not in entry]
    if not options.json:
        say("\n".join(import_preview(result["sources"])) or _NOTHING_FOUND)
    if wanted and not options.dry_run and await run.confirmed(f"Import {len(wanted)}?"):
        only = [entry["id"] for entry in wanted]
        result = await run.request("importServers", file=options.file, scope=options.scope, write=True, only=only)
    summary = f"Imported: {', '.join(result['added'])}." if result["added"] else "Nothing was written."
    if result["added"] and any(entry["scope"] == "project" for entry in wanted):
        summary += " Servers in the project's file start once you trust them: saarthi-mcp trust"
    run.report(result, summary)
    return not any("error" in source for source in result["sources"])


def import_preview(sources: list[ImportSource]) -> Iterator[str]:
    for source in sources:
        yield f"{source['product']}: {source['file']}"
        if "error" in source or not source["entries"]:
            yield indented(source.get("error", "It has no servers to import."), "  ")
        for entry in source["entries"]:
            if "skipped" in entry:
                yield f"  - {entry['name']}: skipped. {entry['skipped']}"
            else:
                yield f"  + {entry['name']} ({entry['scope']}): {json.dumps(entry.get('config'), ensure_ascii=False)}"
                yield from (indented(note, "      ") for note in entry["notes"])


async def new(run: Invocation) -> bool:
    options, names = run.options, run.options.secret
    _check_new(run, names)
    if not names and interactive():
        answer = await ask("Names of the secrets that it needs, such as API_KEY (Enter for none):") or ""
        names = answer.replace(",", " ").split()
        _check_new(run, names)
    secrets = await _secret_values(names, run.host.vault.names())
    given = {"name": options.name, "language": options.language, "scope": options.scope, "directory": options.dir}
    result = await run.slow_request("its packages", "newServer", **given, secrets=secrets)
    report = await run.slow_request(options.name, "testServer", server=options.name)
    created = [f"Created {path_of(result['uri'])}. Saving it restarts the server."]
    if (checks := check_saving.file_for(editing.location_for(run.host, options.scope), options.name).path).exists():
        created.append(f"Its first check is in {checks}. Run it with: saarthi-mcp verify")
    run.report(result, "\n".join([*created, *test_lines(report)]))
    return report["ok"]


def _check_new(run: Invocation, secrets: list[str]) -> None:
    """Before any value is asked for."""
    options = run.options
    location, folder = editing.location_for(run.host, options.scope), path_of(options.dir) if options.dir else None
    if refused := scaffolding.refusal(run.host, options.name, location, folder, secrets):
        raise refused


async def _secret_values(names: list[str], in_vault: list[str]) -> dict[str, str | None]:
    """None stands for the vault's secret of that name. A script gives a line for every name, or for each new one."""
    if interactive():
        labels = {name: f"{name} (Enter to share the one in the vault)" if name in in_vault else name for name in names}
        return {name: read_secret(label) or None for name, label in labels.items()}
    new = [name for name in names if name not in in_vault]
    lines = [read_secret(name, one_line=True) for name in new]
    with suppress(TimeoutError):
        for name in names[len(new) :]:
            lines.append(await asyncio.wait_for(read_line(partial(_spare_line, name)), _SPARE_LINE_SECONDS))
    has_line_for_every_name = any(lines[len(new) :])
    given = dict(zip(names if has_line_for_every_name else new, lines, strict=False))
    for name in (each for each in names if each in in_vault and not given.get(each)):
        warn(f"note: {name} is in the vault already, and this server gets that value.")
    return {name: given.get(name) or None for name in names}


def _spare_line(name: str) -> str:
    with suppress(SaarthiError):
        return read_secret(name, one_line=True)
    return ""
