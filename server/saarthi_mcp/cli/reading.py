"""Commands for resources and prompts. Each returns whether all went well."""

from collections.abc import Iterator
from contextlib import aclosing
from typing import Any

from saarthi_mcp.cli.content import Output, block_text, listed, report_content
from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import table, warn
from saarthi_mcp.cli.using import report_list, summary_of
from saarthi_mcp.config.nearest import did_you_mean
from saarthi_mcp.connections.catalog import Kind
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.serving import calls, following
from saarthi_mcp.host.views import PromptList, ResourceList
from saarthi_mcp.wire import Json


async def list_resources(run: Invocation) -> bool:
    def lines(result: ResourceList) -> list[str]:
        rows = [
            (
                each["server"],
                each.get("uriTemplate") or each["uri"],
                each.get("mimeType") or "-",
                summary_of(each) or each.get("name") or "",
            )
            for each in [*result["resources"], *result["resourceTemplates"]]
        ]
        return table([("SERVER", "URI", "TYPE", "DESCRIPTION"), *rows]) if rows else ["No resources."]

    return all([await report_list(run, "listResources", lines), _lists_are_whole(run, "resources")])


async def list_prompts(run: Invocation) -> bool:
    def lines(result: PromptList) -> list[str]:
        rows = [(each["server"], each["name"], _signature(each), summary_of(each)) for each in result["prompts"]]
        return table([("SERVER", "PROMPT", "ARGUMENTS", "DESCRIPTION"), *rows]) if rows else ["No prompts."]

    return all([await report_list(run, "listPrompts", lines), _lists_are_whole(run, "prompts")])


async def read(run: Invocation) -> bool:
    options, output = run.options, Output(run.options.output) if run.options.output else None
    uri = await _filled_in(options.uri, _given(options.pairs))

    def report(result: Json) -> None:
        blocks = [{"type": "resource", "resource": each} for each in listed(result, "contents")]
        report_content(run, result, blocks, map(block_text, blocks), output)

    if not options.follow:
        report(await run.slow_request(options.server, "readResource", server=options.server, uri=uri, origin="user"))
        return True
    # The first read is recorded, and shows a wrong URI for what it is.
    await run.slow_request(options.server, "readResource", server=options.server, uri=uri, origin="user")
    async with aclosing(following.versions(run.host, options.server, uri, run.host.user)) as states:
        async for state in states:
            warn(f"error: {state.message}") if isinstance(state, SaarthiError) else report(state)
    return True


async def prompt(run: Invocation) -> bool:
    def lines(messages: list[Json]) -> Iterator[str]:
        for message in messages:
            yield f"{message.get('role')}: " + "\n".join(map(block_text, _parts(message)))

    options, output = run.options, Output(run.options.output) if run.options.output else None
    arguments = _given(options.pairs)
    async with run.waiting(options.server) as waiting:
        if options.check:
            await _require_arguments(run, arguments)
        asked = {"server": options.server, "prompt": options.name, "arguments": arguments}
        result = await waiting.request("getPrompt", **asked, origin="user")
    messages = [each for each in listed(result, "messages") if isinstance(each, dict)]
    report_content(run, result, [part for each in messages for part in _parts(each)], lines(messages), output)
    return True


def _lists_are_whole(run: Invocation, kind: Kind) -> bool:
    """A list that is empty for a reason must not pass for one that has nothing in it."""
    wanted = run.options.server
    if wanted is not None:
        calls.refuse_denied_server(run.host, wanted, None)
    connections = (pair for pair in run.host.connections.items() if wanted in (None, pair[0]))
    faults = [(name, fault) for name, each in connections if (fault := each.list_faults.get(kind))]
    for name, fault in faults:
        warn(run.host.masker.text(f'error: "{name}" could not list its {kind}. {fault.message}'))
    return not faults


async def _require_arguments(run: Invocation, given: dict[str, str]) -> None:
    """Servers answer a missing argument with anything from a stack trace to the word "undefined"."""
    server, name = run.options.server, run.options.name
    calls.refuse_denied_server(run.host, server, None)
    await run.host.connected(server)
    known = {each["name"]: each for each in (await run.request("listPrompts", server=server, wait=True))["prompts"]}
    if name not in known:
        hint = did_you_mean(name, known) or f" See them with: saarthi-mcp prompts {server}"
        raise SaarthiError("invalidArguments", f'"{server}" lists no prompt "{name}".{hint}')
    taken = {each["name"]: each.get("required") for each in _arguments(known[name])}
    faults = [f'It needs "{each}".' for each, required in taken.items() if required and each not in given]
    faults += [f'It takes no "{each}".{did_you_mean(each, taken)}' for each in given if each not in taken]
    if faults:
        usage = f"Its arguments are: {_signature(known[name])}"
        raise SaarthiError("invalidArguments", " ".join([f'Correct the arguments of "{name}".', *faults, usage]))


async def _filled_in(uri: str, values: dict[str, str]) -> str:
    if "{" not in uri and not values:
        return uri
    await offers.load_templates()
    variables = offers.template_variables(uri)
    if unknown := [name for name in values if name not in variables]:
        raise UsageError(f'{uri} has no variable "{unknown[0]}".{did_you_mean(unknown[0], variables)}')
    if missing := [name for name in variables if name not in values and f"{{{name}}}" in uri]:
        raise UsageError(f"{uri} is a template. Add {' '.join(f'{name}=VALUE' for name in missing)}")
    return await offers.expand_template(uri, values) if variables else uri


def _given(pairs: list[str]) -> dict[str, str]:
    return {name: text for name, _, text in (pair.partition("=") for pair in pairs)}


def _arguments(prompt: Json) -> list[Json]:
    return [
        each for each in listed(prompt, "arguments") if isinstance(each, dict) and isinstance(each.get("name"), str)
    ]


def _signature(prompt: Json) -> str:
    return " ".join(each["name"] if each.get("required") else f"[{each['name']}]" for each in _arguments(prompt)) or "-"


def _parts(message: Json) -> list[Any]:
    return listed(message, "content") or [message.get("content")]
