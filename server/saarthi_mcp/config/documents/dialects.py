"""Other products' config files, converted to Saarthi's entries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from saarthi_mcp.config.checks.fields import ENTRY_KEYS
from saarthi_mcp.config.checks.habits import folder_of_glob
from saarthi_mcp.config.checks.layout import looks_like_server
from saarthi_mcp.config.checks.shape import meant_key
from saarthi_mcp.config.format.restrictions import meant_list, restricts
from saarthi_mcp.config.format.spellings import canonical, field_sources
from saarthi_mcp.config.values.urls import redirect_fault
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import Node
from saarthi_mcp.wire import Json

_WRAPPERS = (("mcpServers",), ("servers",), ("mcp", "servers"), ("context_servers",))
_TOOL_LISTS = ("disabledTools", "enabledTools")
_CLAUDE_CODE_FILES = (".mcp.json", ".claude.json")
_OAUTH_KEYS = (
    "clientId",
    "clientSecret",
    "issuer",
    "scopes",
    "callbackPort",
    "redirectUri",
    "clientMetadataUrl",
    "grant",
    "connection",
)
_CURSOR_AUTH = {"CLIENT_ID": "clientId", "CLIENT_SECRET": "clientSecret", "scopes": "scopes"}
_INPUT = re.compile(r"\$\{input:([^{}]+)\}")
_MOST_YAML_VALUES = 100_000


@dataclass
class Converted:
    name: str
    # None if there is nothing that Saarthi could run.
    config: Json | None
    notes: list[str] = field(default_factory=list)
    # Set for an entry that a user-level file keeps for one project.
    for_project: bool = False


def convert(path: Path, text: str, project: Path | None) -> list[Converted]:
    if path.suffix.lower() in (".yaml", ".yml"):
        return _agent_yaml(text)
    document = parse(text)
    if document.problems:
        fault = document.problems[0]
        raise SaarthiError("invalidConfig", f"Line {LineIndex(text).position(fault.start)[0] + 1}: {fault.message}")
    root = document.root
    if root is None:
        return []
    holder = next(filter(None, (root.find(*wrapper) for wrapper in _WRAPPERS)), None)
    if holder:
        nodes = list(holder.members().values())
    else:
        nodes = [each for each in root.members().values() if looks_like_server(each.value)]
    found = [_entry(node, text, path) for node in nodes]
    for node in _servers_of_project(root, project) if project else ():
        found.append(converted := _entry(node, text, path))
        converted.for_project = True
    return found


def _servers_of_project(root: Node, project: Path) -> list[Node]:
    """Claude Code keeps these in the user's file, under the project's path."""
    for name in (str(project), project.as_posix()):
        if holder := root.find("projects", name, "mcpServers"):
            return list(holder.members().values())
    return []


def _entry(node: Node, text: str, path: Path) -> Converted:
    fields = {key: value for key, value in canonical(field_sources(node), text).items() if value is not None}
    notes: list[str] = []
    if not isinstance(node.value, dict) or not isinstance(node.value.get("enabled", True), bool):
        return Converted(node.name, None, ['It is not an object, or its "enabled" is neither true nor false.'])
    if unconverted := _convert_restrictions(fields):
        return Converted(node.name, None, [f'Its restriction "{unconverted}" cannot be carried over. Add it by hand.'])
    for key in [key for key in fields if key not in ENTRY_KEYS]:
        if "url" not in fields and meant_key(key, ["url"]):
            fields["url"] = fields.pop(key)
    if isinstance(command := fields.get("command"), dict):
        fields |= {key: command[key] for key in ("args", "env") if command.get(key)} | {"command": command.get("path")}
    if fields.get("type") in ("ws", "websocket"):
        return Converted(node.name, None, ["Saarthi has no WebSocket transport."])
    if not (fields.get("command") or fields.get("url")):
        return Converted(node.name, None, ["It has no command or URL, so there is nothing to import."])
    if fields.get("url") and fields.get("type") != "stdio" and fields.pop("command", None):
        notes.append('"command" was left out, as the "url" wins.')
        fields = {key: value for key, value in fields.items() if key not in ("args", "env", "cwd")}
    if isinstance(dev := fields.get("dev"), dict) and (watch := dev.get("watch")):
        fields["watchPaths"] = [folder_of_glob(each) if "*" in each else each for each in map(str, _as_list(watch))]
        fields["dev"] = {key: dev[key] for key in dev if key != "watch"}
    notes += _convert_oauth(fields, keeps_state="cline" in path.name)
    if path.name in _CLAUDE_CODE_FILES and (port := fields["oauth"].get("callbackPort")):
        # The address that its clients are registered with.
        fields["oauth"].setdefault("redirectUri", f"http://localhost:{port}/callback")
    notes += _convert_timeout(fields, in_milliseconds=path.name in _CLAUDE_CODE_FILES)
    lost = [key for key in fields if key not in ENTRY_KEYS and key != "source" and fields[key] not in ({}, False)]
    notes += [f'"{key}" cannot be carried over.' for key in lost]
    config = {key: value for key, value in fields.items() if key in ENTRY_KEYS and value not in ([], {})}
    inputs = dict.fromkeys(_INPUT.findall(quote(config)))
    notes += [f"Set its input with: saarthi-mcp secret set {_secret_name(name)}" for name in inputs]
    return Converted(node.name, _inputs_as_secrets(config), notes)


def _convert_restrictions(fields: Json) -> str | None:
    """Returns the key of a restriction that Saarthi has no field for. Dropping it would loosen the rules."""
    lists: dict[str, list[list[Any]]] = {key: [] for key in _TOOL_LISTS}
    if isinstance(fields.get("tools"), list):
        lists["enabledTools"].append(fields.pop("tools"))
    for key, value in list(fields.items()):
        meant = meant_list(key, value) or (key not in ENTRY_KEYS and meant_key(key, _TOOL_LISTS))
        if meant and isinstance(value, list):
            del fields[key]
            # Saarthi's own empty list restricts nothing.
            lists[meant] += [value] if value or key != meant else []
        # A sandbox is reported as lost, since no entry can have one.
        elif key not in ENTRY_KEYS and restricts(key, value) and "sandbox" not in key:
            return key
    if disabled := [name for names in lists["disabledTools"] for name in names]:
        fields["disabledTools"] = disabled
    if narrowing := [names for names in lists["enabledTools"] if names != ["*"]]:
        enabled = [name for name in narrowing[0] if all(name in names for names in narrowing[1:])]
        fields |= {"enabledTools": enabled} if enabled else {"permission": "deny"}
    return None


def _convert_oauth(fields: Json, *, keeps_state: bool) -> Iterator[str]:
    given = fields.pop("oauth", None)
    given = dict(given) if isinstance(given, dict) else {}
    if given and (keeps_state or "tokens" in given):
        yield "Its saved sign-in is not imported. Sign in again."
        given = {}
    if isinstance(auth := fields.get("auth"), dict):
        given |= {_CURSOR_AUTH.get(key, key): value for key, value in auth.items()}
        del fields["auth"]
    if redirect_fault(str(given.get("redirectUri"))) and given.pop("redirectUri", None):
        yield '"oauth.redirectUri" cannot be carried over, as it is not an address on this machine.'
    yield from (f'"oauth.{key}" cannot be carried over.' for key in given if key not in _OAUTH_KEYS)
    fields["oauth"] = oauth = {key: given[key] for key in _OAUTH_KEYS if key in given}
    if isinstance(oauth.get("scopes"), str):
        oauth["scopes"] = oauth["scopes"].split()


def _convert_timeout(fields: Json, *, in_milliseconds: bool) -> Iterator[str]:
    timeout = fields.get("timeout")
    if isinstance(timeout, int | float) and (in_milliseconds or timeout > 3600):
        fields["timeout"] = round(min(max(timeout / 1000, 1), 3600))
        yield f"Its timeout of {timeout} ms became {fields['timeout']} s."


def _secret_name(input_id: str) -> str:
    return re.sub(r"[^\w.-]", "_", input_id, flags=re.ASCII).lstrip(".-")


def _inputs_as_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _inputs_as_secrets(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_inputs_as_secrets(item) for item in value]
    return _INPUT.sub(lambda match: f"${{secret:{_secret_name(match[1])}}}", value) if isinstance(value, str) else value


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _as_dict(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _agent_yaml(text: str) -> list[Converted]:
    import yaml

    try:
        network = _as_dict(_as_dict(yaml.safe_load(text)).get("create_agent_network"))
    except (yaml.YAMLError, RecursionError) as error:
        raise SaarthiError("invalidConfig", f"The YAML cannot be read: {error}") from error
    budget = iter(range(_MOST_YAML_VALUES))
    assigned = (_as_dict(_as_dict(agent).get("tools")).get("mcp_assigned") for agent in network.values())
    return [_assigned_server(_as_dict(_as_json(item, budget, 0))) for items in assigned for item in _as_list(items)]


def _as_json(value: Any, budget: Iterator[int], depth: int) -> Any:
    """YAML has dates, and aliases that can repeat without end. A bare `${NAME}` there is a vault secret."""
    if next(budget, None) is None or depth > 32:
        raise SaarthiError("tooLarge", f"The YAML expands past the limit of {_MOST_YAML_VALUES:,} values or 32 levels.")
    if isinstance(value, dict):
        return {str(key): _as_json(item, budget, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item, budget, depth + 1) for item in value]
    if value is None or isinstance(value, int | float):
        return value
    return re.sub(r"\$\{(\w+)\}", r"${secret:\1}", str(value))


def _assigned_server(item: Json) -> Converted:
    name, source, tools = str(item.get("name") or "server"), _as_dict(item.get("config")), item.get("assigned_tools")
    if not source.get("url"):
        return Converted(name, None, ["It has no URL, so there is nothing to import."])
    config = {
        "transport": source.get("transport"),
        "url": source["url"],
        "headers": source.get("headers"),
        "oauth": source.get("oauth_provider_id") and {"connection": str(source["oauth_provider_id"])},
        "hitl": item.get("hitl"),
        "enabledTools": list(tools) if isinstance(tools, dict | list) else None,
        "tools": {tool: {"arguments": defaults} for tool, defaults in _as_dict(tools).items() if defaults},
    }
    lost = {key: value for key, value in source.items() if key not in config and key != "oauth_provider_id"}
    text = quote({name: {key: value for key, value in (lost | config).items() if value}})
    root = parse(text).root
    assert root
    return _entry(root.children[0], text, Path())
