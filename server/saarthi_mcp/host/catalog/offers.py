"""The tools, resources and prompts of all servers, from what is known or cached."""

import asyncio
from collections.abc import Collection, Iterator, Mapping

from saarthi_mcp.connections import apps
from saarthi_mcp.connections.catalog import Catalog, Kind
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.loading import load_sdk
from saarthi_mcp.host.catalog import requirements
from saarthi_mcp.host.catalog.names import AGENT_PATTERN, callable_names, qualified_names
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state import tool_catalog
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.tool_catalog import Names
from saarthi_mcp.host.views import PromptList, ResourceList, Tool, with_optional
from saarthi_mcp.policy.rules import SHOW_A_CHANGE
from saarthi_mcp.wire import Json

OWN_SERVER = "saarthi"
OWN_TOOLS = ("server_instructions", "create_server", "register_server", "read_result")
_JSON_TYPES = ("string", "number", "integer", "boolean", "array", "object")


def catalogs(host: Host, server: str | None = None) -> Iterator[tuple[Definition, Catalog]]:
    for definition in host.definitions.values() if server is None else [host.definition(server)]:
        connection = host.connections.get(definition.name)
        if connection and connection.catalog and connection.is_offered:
            yield definition, connection.catalog


def listed_tools(host: Host, server: str) -> Mapping[str, Json]:
    return next((catalog.tools for _, catalog in catalogs(host, server)), {})


def expire_lists(host: Host, kind: Kind) -> None:
    """Has the lists that are past their time fetched again, without waiting for them."""
    for connection in host.connections.values():
        connection.expire_list(kind)


async def refresh_lists(host: Host, kind: Kind, names: Collection[str] | None = None) -> None:
    """Has the lists that are past their time fetched again, and waits a moment for them."""
    wanted = host.connections if names is None else names
    await asyncio.gather(*(each.refresh_list(kind) for each in _connected(host, wanted)))


async def wait_for_lists(host: Host, kind: Kind, server: str | None) -> None:
    """A lazy server stays asleep if the cache can speak for it, unless it is asked for by name."""
    if server is None:
        names = [name for name, each in host.connections.items() if not _sleeps_with_cache(each, kind)]
    else:
        names = [host.definition(server).name]
    await host.settle(names, only_to_list=server is None)
    await refresh_lists(host, kind, names)
    await settle_lists(host, kind, names)


def _sleeps_with_cache(connection: Connection, kind: Kind) -> bool:
    is_cached = connection.catalog is not None and kind not in connection.catalog.unlisted
    return connection.lazy and connection.state == "idle" and is_cached


async def settle_lists(host: Host, kind: Kind, names: Collection[str]) -> None:
    """Waits until the changes that these servers have announced are listed."""
    await asyncio.gather(*(each.settle_list(kind) for each in _connected(host, names)))


def _connected(host: Host, names: Collection[str]) -> list[Connection]:
    return [connection for name in names if (connection := host.connections.get(name)) and connection.is_connected]


def tool_names(host: Host, pattern: str) -> dict[tuple[str, str], str]:
    def make() -> Names:
        pairs = [(definition.name, tool) for definition, catalog in catalogs(host) for tool in catalog.tools]
        return qualified_names([*pairs, *((OWN_SERVER, tool) for tool in OWN_TOOLS)], pattern)

    return host.tool_catalog.names(pattern, make)


def look_up(host: Host, pattern: str, name: str) -> tuple[str, str] | None:
    """The server and the tool that a qualified name stands for, or once stood for."""
    owners = host.tool_catalog.owners(pattern, lambda: callable_names(tool_names(host, pattern), pattern))
    return owners.get(name) or host.tool_catalog.names_given.get(name)


def tool_tokens(host: Host, name: str, catalog: Catalog) -> dict[str, int]:
    return host.tool_catalog.tokens(name, catalog)


def list_tools(host: Host, server: str | None = None, profile: str | None = None) -> list[Tool]:
    return [
        _describe_tool(host, definition, catalog, name, profile)
        for definition, catalog in catalogs(host, server)
        for name in catalog.tools
    ]


def find_tool(host: Host, server: str, name: str, profile: str | None) -> Tool | None:
    for definition, catalog in catalogs(host, server):
        if name in catalog.tools:
            return _describe_tool(host, definition, catalog, name, profile)
    return None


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
        "definition": host.tool_catalog.shown(definition.name, catalog).tools[name],
    }
    if page := apps.page_of(view["definition"]):
        view["page"] = page
    if name in definition.config.tools:
        view["config"] = definition.entry.fields["tools"][name]
    if definition.config.tools or definition.trust.accepted:
        rules = host.permissions.rules(definition, profile)
        required = requirements.resolved(rules.requirements(name), definition.variables)
        limits = host.masker.value(requirements.sentences(required)) or None
        with_optional(view, limits=limits, defaulted=list(rules.default_arguments(name)) or None)
    if decision.rule in SHOW_A_CHANGE and (change := host.permissions.change(definition, tool)):
        view["change"] = change
    return view


def list_resources(host: Host, server: str | None = None, profile: str | None = None) -> ResourceList:
    offered = open_catalogs(host, server, profile)
    return {
        "resources": [{**each, "server": name} for name, catalog in offered for each in catalog.resources],
        "resourceTemplates": [
            {**each, "server": name, "variables": template_variables(each["uriTemplate"])}
            for name, catalog in offered
            for each in catalog.templates
        ],
    }


def template_variables(template: str) -> list[str]:
    """Imports the SDK. On an event loop, await `load_templates` first."""
    from saarthi_mcp.connections.sdk.templates import variable_names

    return variable_names(template)


async def load_templates() -> None:
    await load_sdk("saarthi_mcp.connections.sdk.templates")


async def expand_template(template: str, values: dict[str, str]) -> str:
    await load_templates()
    from saarthi_mcp.connections.sdk.templates import expand

    return expand(template, values)


def list_prompts(host: Host, server: str | None = None, profile: str | None = None) -> PromptList:
    offered = open_catalogs(host, server, profile)
    return {"prompts": [{**each, "server": name} for name, catalog in offered for each in catalog.prompts]}


def open_catalogs(host: Host, server: str | None, profile: str | None) -> list[tuple[str, Catalog]]:
    found = catalogs(host, server)
    return [
        (each.name, host.tool_catalog.shown(each.name, catalog))
        for each, catalog in found
        if not host.permissions.rules(each, profile).server_refusal
    ]


def schema_for_agents(tool: Tool) -> Json:
    """An argument that has a default is not required. The default itself may be a secret, so it is not shown."""
    schema = {**tool["definition"]["inputSchema"], "type": "object"}
    defaults = {*tool.get("config", {}).get("arguments", ()), *tool.get("defaulted", ())}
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
    if schema is False:
        return {"not": {}}
    return {"type": schema} if schema in _JSON_TYPES else {}


# Released under this name.
estimate_tokens = tool_catalog.estimate_tokens
