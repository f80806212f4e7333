"""The tools, resources and prompts of all servers, from what is known or cached."""

import asyncio
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from saarthi_mcp import wire
from saarthi_mcp.connections.catalog import Catalog, Kind
from saarthi_mcp.connections.loading import load_sdk
from saarthi_mcp.host.catalog.names import AGENT_PATTERN, qualified_names
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.views import PromptList, ResourceList, Tool
from saarthi_mcp.wire import Json

OWN_SERVER = "saarthi"
OWN_TOOLS = ("server_instructions", "create_server", "register_server", "read_result")
_BYTES_PER_TOKEN = 4
_JSON_TYPES = ("string", "number", "integer", "boolean", "array", "object")


def catalogs(host: Host, server: str | None = None) -> Iterator[tuple[Definition, Catalog]]:
    for definition in host.definitions.values() if server is None else [host.definition(server)]:
        connection = host.connections.get(definition.name)
        if connection and connection.catalog and connection.is_offered:
            yield definition, connection.catalog


def shown(host: Host, name: str, catalog: Catalog) -> Catalog:
    """The catalog without any secret that the server repeats in it. Calls and pins use the original."""
    masker, known = host.masker.distinctive, host.shown_catalogs.get(name)
    if known is None or known[0] is not catalog or known[1] != masker.revision:
        clean = catalog
        if masker.revision and masker.text(text := wire.encode(vars(catalog)).decode()) != text:
            clean = replace(
                catalog,
                tools={tool: masker.definition(each) for tool, each in catalog.tools.items()},
                resources=masker.definition(catalog.resources),
                templates=masker.definition(catalog.templates),
                prompts=masker.definition(catalog.prompts),
                instructions=masker.value(catalog.instructions),
                set_aside=masker.value(catalog.set_aside),
            )
        known = host.shown_catalogs[name] = catalog, masker.revision, clean
    return known[2]


def expire_lists(host: Host, kind: Kind) -> None:
    """Has the lists that are past their time fetched again, without waiting for them."""
    for connection in host.connections.values():
        if connection.live:
            connection.live.lister.expire(kind)


async def refresh_lists(host: Host, kind: Kind, names: Collection[str] | None = None) -> None:
    """The same, with a short wait."""
    wanted = host.connections if names is None else names
    connections = (host.connections[name] for name in wanted if name in host.connections)
    await asyncio.gather(*(each.live.lister.refresh(kind) for each in connections if each.live))


async def wait_for_lists(host: Host, kind: Kind, server: str | None) -> None:
    """A lazy server stays asleep if the cache can speak for it, unless it is asked for by name."""
    names = [
        name
        for name, each in host.connections.items()
        if not (each.config.lazy and each.state == "idle" and each.catalog)
    ]
    await host.settle(names := names if server is None else [host.definition(server).name])
    await refresh_lists(host, kind, names)
    await settle_lists(host, kind, names)


async def settle_lists(host: Host, kind: Kind, names: Collection[str]) -> None:
    """Waits until the changes that these servers have announced are listed."""
    connections = (host.connections[name] for name in names if name in host.connections)
    await asyncio.gather(*(each.live.lister.settle(kind) for each in connections if each.live))


def tool_names(host: Host, pattern: str) -> dict[tuple[str, str], str]:
    if pattern not in host.derived:
        pairs = [(definition.name, tool) for definition, catalog in catalogs(host) for tool in catalog.tools]
        host.derived[pattern] = qualified_names([*pairs, *((OWN_SERVER, tool) for tool in OWN_TOOLS)], pattern)
        host.names_given |= {name: pair for pair, name in host.derived[pattern].items()}
    return host.derived[pattern]


def look_up(host: Host, pattern: str, name: str) -> tuple[str, str] | None:
    tool_names(host, pattern)
    return host.names_given.get(name)


def estimate_tokens(value: object) -> int:
    return len(wire.encode(value)) // _BYTES_PER_TOKEN


def tool_tokens(host: Host, name: str, catalog: Catalog) -> dict[str, int]:
    """What each tool's name, description and schema cost in a model's context."""
    known = host.token_counts.get(name)
    if known is None or known[0] is not catalog.tools:
        parts = {tool: (tool, each.get("description"), each["inputSchema"]) for tool, each in catalog.tools.items()}
        known = host.token_counts[name] = catalog.tools, {tool: estimate_tokens(each) for tool, each in parts.items()}
    return known[1]


def list_tools(host: Host, server: str | None = None, profile: str | None = None) -> list[Tool]:
    return [
        _describe_tool(host, definition, catalog, name, profile)
        for definition, catalog in catalogs(host, server)
        for name in catalog.tools
    ]


def _describe_tool(host: Host, definition: Definition, catalog: Catalog, name: str, profile: str | None) -> Tool:
    tool = catalog.tools[name]
    decision = host.permissions.decide(definition, tool, profile)
    held_back = decision.permission == "ask" and decision.rule in ("mode", "unparsedFile")
    view: Tool = {
        "server": definition.name,
        "name": name,
        "qualifiedName": tool_names(host, AGENT_PATTERN)[definition.name, name],
        "permission": decision.permission,
        "rule": decision.rule,
        "reason": decision.reason,
        "alwaysAllow": decision.permission == "allow" or held_back,
        "tokens": tool_tokens(host, definition.name, catalog)[name],
        "definition": shown(host, definition.name, catalog).tools[name],
    }
    if name in definition.config.tools:
        view["config"] = definition.entry.fields["tools"][name]
    if decision.rule == "changed" and (change := host.permissions.change(definition, tool)):
        view["change"] = change
    return view


def list_resources(host: Host, server: str | None = None, profile: str | None = None) -> ResourceList:
    open_catalogs = _not_refused(host, server, profile)
    return {
        "resources": [{**each, "server": name} for name, catalog in open_catalogs for each in catalog.resources],
        "resourceTemplates": [
            {**each, "server": name, "variables": template_variables(each["uriTemplate"])}
            for name, catalog in open_catalogs
            for each in catalog.templates
        ],
    }


def template_variables(template: str) -> list[str]:
    expressions = re.findall(r"\{[+#./;?&]?([^{}]+)\}", template)
    return [re.split(r"[*:]", name)[0] for expression in expressions for name in expression.split(",")]


async def expand_template(template: str, values: dict[str, str]) -> str:
    await load_sdk("saarthi_mcp.connections.sdk.templates")
    from saarthi_mcp.connections.sdk.templates import expand

    return expand(template, values)


def list_prompts(host: Host, server: str | None = None, profile: str | None = None) -> PromptList:
    open_catalogs = _not_refused(host, server, profile)
    return {"prompts": [{**each, "server": name} for name, catalog in open_catalogs for each in catalog.prompts]}


def _not_refused(host: Host, server: str | None, profile: str | None) -> list[tuple[str, Catalog]]:
    found = catalogs(host, server)
    return [
        (each.name, shown(host, each.name, catalog))
        for each, catalog in found
        if not host.permissions.rules(each, profile).server_refusal
    ]


def schema_for_agents(tool: Tool) -> Json:
    """An argument that has a default is not required. The default itself may be a secret, so it is not shown."""
    schema, defaults = (
        {**tool["definition"]["inputSchema"], "type": "object"},
        tool.get("config", {}).get("arguments", ()),
    )
    # Clients reject a whole list for one schema that is not of the plainest shape here.
    if isinstance(required := schema.pop("required", None), list):
        schema["required"] = [name for name in required if isinstance(name, str) and name not in defaults]
    if "properties" in schema:
        schema["properties"] = {name: _as_object(each) for name, each in schema["properties"].items()}
    if not isinstance(schema.get("$schema", ""), str):
        del schema["$schema"]
    return schema


def _as_object(schema: object) -> Json:
    """What cannot be read accepts anything, and the server decides."""
    if isinstance(schema, dict):
        return schema
    return {"not": {}} if schema is False else {"type": schema} if schema in _JSON_TYPES else {}
