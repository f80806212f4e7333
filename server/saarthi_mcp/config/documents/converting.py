"""One entry of another product, converted. A field is carried or noted; if a rule would be lost, the entry is too."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from saarthi_mcp.config.agents.dialects import Dialect
from saarthi_mcp.config.agents.formats import is_yaml
from saarthi_mcp.config.agents.loose import Unconvertible, as_dict, as_list
from saarthi_mcp.config.agents.rules.outer import Surroundings, apply_rules
from saarthi_mcp.config.checks.fields import ENTRY_KEYS
from saarthi_mcp.config.checks.habits import folder_of_glob
from saarthi_mcp.config.checks.shape import meant_key
from saarthi_mcp.config.documents.sandboxes import convert_sandbox
from saarthi_mcp.config.entry import LAUNCH_FIELDS, rewrite_strings, strings_in
from saarthi_mcp.config.format.restrictions import meant_list, restricts
from saarthi_mcp.config.format.spellings import canonical, field_sources
from saarthi_mcp.config.format.tool_names import is_pattern
from saarthi_mcp.config.values.urls import redirect_fault
from saarthi_mcp.config.values.variables import references
from saarthi_mcp.jsonc.tree import Node
from saarthi_mcp.wire import Json

_TOOL_LISTS = ("disabledTools", "enabledTools")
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
    "identityProvider",
    "assertion",
    "assertionFile",
    "dpop",
)
_CURSOR_AUTH = {"CLIENT_ID": "clientId", "CLIENT_SECRET": "clientSecret", "scopes": "scopes"}
_WITH_VARIABLES = (*LAUNCH_FIELDS, "httpUrl", "auth", "dev", "watchPaths", "sandbox")
_LONGEST_SECONDS = 3600


@dataclass
class Converted:
    name: str
    # None if there is nothing that Saarthi could run.
    config: Json | None
    notes: list[str] = field(default_factory=list)
    # Set for an entry that a user-level file keeps for one project.
    for_project: bool = False


def convert_entry(node: Node, text: str, dialect: Dialect, around: Surroundings) -> Converted:
    if not isinstance(node.value, dict) or not isinstance(node.value.get("enabled", True), bool):
        return Converted(node.name, None, ['It is not an object, or its "enabled" is neither true nor false.'])
    values = (*as_list(node.value.get("args")), *as_dict(node.value.get("envs")).values())
    if is_yaml(around.path) and any(isinstance(each, float) for each in values):
        return Converted(node.name, None, ["A number in it may lose digits, as 3.10 would. Put it in quotes."])
    written = canonical(field_sources(node), text)
    fields = {dialect.names.get(key, key): value for key, value in written.items() if value is not None}
    try:
        notes = list(convert_sandbox(fields, around.content.get("sandbox"), around.project))
        notes += [*_convert_fields(fields, dialect), *apply_rules(fields, dialect.rules(around, node.name, node.value))]
    except Unconvertible as reason:
        return Converted(node.name, None, [str(reason)])
    lost = [key for key in fields if key not in ENTRY_KEYS and key != "source" and fields[key] not in ({}, [], False)]
    notes += [f'"{key}" cannot be carried over.' for key in lost]
    config = {key: value for key, value in fields.items() if key in ENTRY_KEYS and value not in ([], {}, "")}
    config |= {"sandbox": True} if fields.get("sandbox") == {} else {}
    used = (each for _, string in strings_in((), config) for each in references(string))
    notes += [f"Set its input with: saarthi-mcp secret set {each.name}" for each in used if each.source == "secret"]
    if dialect.hides_switches and not config.get("disabled"):
        notes.append("If you switched it or its tools off in the app, do so here too: that is not in the file.")
    return Converted(node.name, config, list(dict.fromkeys(notes)))


def _convert_fields(fields: Json, dialect: Dialect) -> Iterator[str]:
    if isinstance(command := fields.get("command"), dict):
        fields |= {key: command[key] for key in ("args", "env") if command.get(key)} | {"command": command.get("path")}
    env = as_dict(fields.get("env"))
    for key in fields.keys() & _WITH_VARIABLES:
        fields[key] = rewrite_strings(fields[key], lambda text, key=key: dialect.variables(text, key, env))
    yield from dialect.reshape(fields)
    yield from _without_allowing_patterns(fields)
    if unconverted := _convert_restrictions(fields):
        raise Unconvertible(f'Its restriction "{unconverted}" cannot be carried over. Add it by hand.')
    yield from _convert_transport(fields)
    if isinstance(dev := fields.get("dev"), dict) and (watch := dev.get("watch")):
        fields["watchPaths"] = [folder_of_glob(each) if "*" in each else each for each in map(str, as_list(watch))]
        fields["dev"] = {key: dev[key] for key in dev if key != "watch"}
    yield from _convert_oauth(fields)
    yield from _convert_timeouts(fields, dialect.time_unit)


def _convert_transport(fields: Json) -> Iterator[str]:
    for key in [key for key in fields if key not in ENTRY_KEYS]:
        if "url" not in fields and meant_key(key, ["url"]):
            fields["url"] = fields.pop(key)
    if fields.get("type") in ("ws", "websocket") or "tcp" in fields:
        raise Unconvertible("Saarthi has no WebSocket transport.")
    if not (fields.get("command") or fields.get("url")):
        raise Unconvertible("It has no command or URL, so there is nothing to import.")
    if fields.get("url") and fields.get("type") != "stdio" and fields.pop("command", None):
        yield '"command" was left out, as the "url" wins.'
        for key in ("args", "env", "cwd"):
            fields.pop(key, None)


def _without_allowing_patterns(fields: Json) -> Iterator[str]:
    """Other products take such a pattern for a name, so here it would let in what they keep out."""
    for key, names in fields.items():
        allows = key in ("alwaysAllow", "enabledTools", "tools") or meant_list(key, names) == "enabledTools"
        if allows and isinstance(names, list):
            patterns = [each for each in names if isinstance(each, str) and each != "*" and is_pattern(each)]
            fields[key] = [each for each in names if each not in patterns]
            if patterns and not fields[key] and key != "alwaysAllow":
                raise Unconvertible(f'The patterns in its "{key}" match no tool there. Add it by hand.')
            yield from (
                f'"{each}" is left out of "{key}": it matches no tool there, but would here.' for each in patterns
            )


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
        elif key not in ENTRY_KEYS and restricts(key, value):
            return key
    if disabled := [name for names in lists["disabledTools"] for name in names]:
        fields["disabledTools"] = disabled
    if narrowing := [names for names in lists["enabledTools"] if names != ["*"]]:
        enabled = [name for name in narrowing[0] if all(name in names for names in narrowing[1:])]
        fields |= {"enabledTools": enabled} if enabled else {"permission": "deny"}
    return None


def _convert_oauth(fields: Json) -> Iterator[str]:
    given = fields.pop("oauth", None)
    given = dict(given) if isinstance(given, dict) else {}
    if "tokens" in given:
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


def _convert_timeouts(fields: Json, unit: str | None) -> Iterator[str]:
    for key in ("timeout", "connectTimeout"):
        if isinstance(given := fields.get(key), bool) or not isinstance(given, int | float):
            continue
        given_unit = unit or ("ms" if given > _LONGEST_SECONDS else "s")
        if not given > 0:
            del fields[key]
            yield f"Its {key} of {given} cannot be carried over, so the default applies."
            continue
        per_second = 1000 if given_unit == "ms" else 1
        seconds = max(min(given, _LONGEST_SECONDS * per_second) / per_second, 1)
        fields[key] = int(seconds) if seconds == int(seconds) else seconds
        if fields[key] != given or given_unit == "ms":
            yield f"Its {key} of {given} {given_unit} became {fields[key]} s."
