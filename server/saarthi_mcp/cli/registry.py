"""Commands that find a server in a registry, add it and update it."""

import os
from collections.abc import Iterator
from typing import Any

from saarthi_mcp.cli.access import read_secret
from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import ask, confirm, indented, interactive, say, warn
from saarthi_mcp.cli.using import news_lines, test_lines
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.browsing.views import (
    RegistryField,
    RegistryPage,
    RegistryPreview,
    RegistryResults,
    RegistryWay,
    ToolComparison,
    UpdateList,
    UpdatePreview,
)
from saarthi_mcp.host.manage import editing
from saarthi_mcp.wire import Json

_REGISTRY = "the registry"
_SECONDS_WITH_A_COPY = 6


async def search(run: Invocation) -> bool:
    options = run.options
    patience = {"force": True} if options.refresh else {"seconds": _SECONDS_WITH_A_COPY}
    copies = [] if options.offline else (await run.slow_request(_REGISTRY, "refreshRegistry", **patience))["copies"]
    result: RegistryResults = await run.request("searchRegistry", query=" ".join(options.query), limit=options.limit)
    result["copies"] = copies or result["copies"]
    has_copy = any(each["count"] or "copiedAt" in each for each in result["copies"])
    run.report(result, lambda _: _result_lines(result) if has_copy else ["Nothing could be searched."])
    for copy in result["copies"]:
        warn(f"{'note' if has_copy else 'error'}: {copy['summary']} {copy.get('fault', '')}".rstrip())
    if not options.refresh and any("fault" in each for each in copies) and has_copy:
        warn("To wait for the registry, add --refresh. To leave it out, add --offline.")
    return bool(result["servers"]) or _is_complete(result)


def _is_complete(result: RegistryResults) -> bool:
    return all("copiedAt" in each for each in result["copies"])


def _result_lines(result: RegistryResults) -> Iterator[str]:
    for each in result["servers"]:
        marks = ["DEPRECATED"] * each["deprecated"] + [f"added as {name}" for name in each["addedAs"]]
        yield "  ".join(filter(None, [each["name"], each["version"], ", ".join(each["kinds"]), *marks]))
        yield indented(each["description"] or each["title"])
    add = "\nAdd one with: saarthi-mcp add NAME --from REGISTRY_NAME"
    nothing = "No server matches. Try other words." if _is_complete(result) else "No server matches so far. Try again."
    yield add if result["servers"] else nothing


async def add(run: Invocation) -> bool:
    options = run.options
    page: RegistryPage = await run.slow_request(_REGISTRY, "registryServer", name=options.registry_name)
    way, name = _chosen_way(page, options.via), options.name or page["suggestedName"]
    _show(run, _page_lines(page, way))
    for caution in (*page["cautions"], *filter(None, [way.get("missing")])):
        warn(f"note: {caution}")
    params = {"name": page["name"], "revision": page["revision"], "way": way["id"], "server": name}
    params |= {"scope": options.scope, "permission": options.permission, "sandbox": bool(options.sandbox)}
    values = _given_values(options.set)
    # What is wrong already is said before any question.
    _require_no_fault(await run.request("previewRegistryServer", **params, values=values))
    if _may_ask(run):
        values |= await _ask_for([each for each in way["fields"] if each["key"] not in values])
        if options.sandbox is None and "noSandbox" not in way:
            params["sandbox"] = await confirm(
                "Run it in a sandbox, where it reads only the project and changes no file?"
            )
    preview: RegistryPreview = await run.request("previewRegistryServer", **params, values=values)
    _require_no_fault(preview)
    _show(
        run,
        [f"\n{'It connects to' if way['id'].startswith('remote') else 'It runs'}: {preview['runs']}", preview["text"]],
    )
    _warn_of(preview)
    if options.dry_run:
        run.report({**page, "preview": preview}, lambda _: [*_field_lines(way["fields"]), "Nothing was written."])
        return True
    _require_answers(preview["unanswered"], way["fields"])
    if not await run.confirmed("Add it, and start it for a test?"):
        run.report({}, "Nothing was written.")
        return False
    added = await run.request("addRegistryServer", **params, values=values)
    _show(run, [f'Added "{name}" to {editing.location_for(run.host, options.scope).path}.'])
    return await _end_in_test(run, added, scope=options.scope)


def _chosen_way(page: RegistryPage, wanted: str | None) -> RegistryWay:
    ways = {each["id"]: each for each in page["ways"]}
    if wanted and ways and wanted not in ways:
        raise UsageError(f"{page['name']} cannot run --via {wanted}. Choose from: {', '.join(ways)}")
    way = ways.get(wanted or page.get("way") or next(iter(ways), ""))
    if way is None or "fault" in way:
        raise SaarthiError("invalidConfig", way.get("fault", "") if way else page["cautions"][-1])
    return way


def _page_lines(page: RegistryPage, way: RegistryWay) -> Iterator[str]:
    yield f"{page['title']} {page['version']}, published by {page['publisher']}"
    yield from map(indented, filter(None, [page["description"], page.get("repository", "It names no repository.")]))
    if others := [each["id"] for each in page["ways"] if each is not way and "fault" not in each]:
        yield indented(f"This is its {way['id']} form. For another: --via {' or '.join(others)}")


async def update(run: Invocation) -> bool:
    options, server = run.options, run.options.server
    checked: UpdateList = await run.slow_request(_REGISTRY, "checkUpdates", server=server)
    if server is None or any("newer" not in each and "fault" not in each for each in checked["servers"]):
        run.report(checked, _update_lines)
        return not any("fault" in each or "caution" in each for each in checked["servers"])
    values = _given_values(options.set)
    preview: UpdatePreview = await run.slow_request(_REGISTRY, "previewUpdate", server=server, values=values)
    _require_no_fault(preview)
    params = {"server": server, "revision": preview["revision"]}
    _show(run, [f"{server}: {preview['version']} to {preview['newer']}"])
    if _may_ask(run):
        values |= await _ask_for([each for each in preview["fields"] if each["key"] not in values])
    shown: UpdatePreview = await run.request("previewUpdate", **params, values=values)
    _require_no_fault(shown)
    _show(run, [shown["diff"]])
    _warn_of(preview)
    if options.dry_run:
        run.report(shown, lambda _: [*_field_lines(shown["fields"]), "Nothing was started or written."])
        return True
    _require_answers(shown["unanswered"], shown["fields"])
    compares = options.compare and await run.confirmed(f"Start {shown['newer']} once, to compare its tools?")
    comparison = await _compare(run, {**params, "values": values}) if compares else {}
    if not await run.confirmed("Update it?"):
        run.report({}, "Nothing was written.")
        return False
    updated = await run.request("applyUpdate", **params, values=values)
    _show(run, [f'Updated "{server}" to {shown["newer"]}.'])
    if run.host.definition(server).config.disabled:
        run.report({**updated, **comparison}, "It is switched off, and was not tested.")
        return True
    return await _end_in_test(run, {**updated, **comparison})


async def _compare(run: Invocation, params: Json) -> Json:
    try:
        comparison: ToolComparison = await run.slow_request("the new version", "compareUpdate", **params)
    except SaarthiError as error:
        message = f"{error.message}\nNothing was written. To update all the same, add --no-compare."
        raise SaarthiError(error.kind, message) from error
    changes = (f"\n{each['kind']}: {each['tool']}\n{each['diff']}".rstrip() for each in comparison["changes"])
    _show(run, [*changes, f"\n{comparison['summary']}"])
    return {"comparison": comparison}


def _update_lines(result: UpdateList) -> Iterator[str]:
    for each in result["servers"]:
        notes = [*news_lines(each["server"], each), *filter(None, [each.get("fault")])]
        yield f"{each['server']} {each['version']}{'' if notes else ' is the latest.'}"
        yield from map(indented, notes)
    if not result["servers"]:
        yield "No server came from a registry. Find one with: saarthi-mcp search WORDS"


async def _end_in_test(run: Invocation, written: Json, **place: str) -> bool:
    report = await run.slow_request(written["server"], "testServer", server=written["server"], **place)
    # The advice on tools is for a server's author.
    report["advice"] = []
    run.report({**written, "test": report}, lambda _: test_lines(report))
    if report["state"] == "needsSignIn":
        warn(f"Next: saarthi-mcp login {written['server']}")
    return report["ok"]


def _given_values(assignments: list[str]) -> dict[str, str]:
    """A bare KEY is read from the environment, which keeps a secret out of the command line."""
    values: dict[str, list[str]] = {}
    for key, equals, value in (each.partition("=") for each in assignments):
        if not equals and key not in os.environ:
            raise UsageError("Write --set KEY=VALUE, or --set KEY for a variable that is set in the environment.")
        values.setdefault(key, []).append(value if equals else os.environ[key])
    return {key: "\n".join(each) for key, each in values.items()}


def _may_ask(run: Invocation) -> bool:
    return interactive() and not (run.options.yes or run.options.dry_run)


async def _ask_for(fields: list[RegistryField]) -> dict[str, str]:
    """Only for what is required. A record may have dozens of options, and --set gives those."""
    if optional := [each["key"] for each in fields if not each["required"]]:
        warn(f"Optional, with --set KEY=VALUE: {', '.join(optional)}")
    values = {}
    for field in (each for each in fields if each["required"]):
        warn(_described(field))
        values[field["key"]] = read_secret(field["key"]) if field["secret"] else await ask("Its value:") or ""
    return values


def _described(field: RegistryField) -> str:
    traits = (
        "required" if field["required"] else "optional",
        field["secret"] and "secret",
        field["repeated"] and "may be repeated",
        f"one of {', '.join(field['choices'])}" if field["choices"] else "",
        field["default"] and f"default {field['default']}",
        field["example"] and f"such as {field['example']}",
    )
    return f"{field['key']} ({'; '.join(each for each in traits if each)}) {field['description']}".rstrip()


def _field_lines(fields: list[RegistryField]) -> list[str]:
    return ["It takes, with --set KEY=VALUE:", *(indented(_described(each)) for each in fields)] if fields else []


def _require_answers(unanswered: list[str], fields: list[RegistryField]) -> None:
    if lacking := [indented(_described(each)) for each in fields if each["key"] in unanswered]:
        raise SaarthiError("invalidArguments", "\n".join(["Nothing was written. Give with --set KEY=VALUE:", *lacking]))


def _require_no_fault(preview: Any) -> None:
    if "fault" in preview:
        raise SaarthiError("invalidArguments", preview["fault"])


def _warn_of(preview: RegistryPreview | UpdatePreview) -> None:
    for note in (*preview["leftOut"], *preview["warnings"]):
        warn(f"note: {note}")


def _show(run: Invocation, lines: Iterator[str] | list[str]) -> None:
    """With --json, stdout has only the result."""
    (warn if run.options.json else say)("\n".join(lines))
