"""Converts the fields that need more than a new name. Each function changes the entry in place, and yields notes."""

from collections.abc import Iterator
from typing import Any

from saarthi_mcp.config.agents.loose import Unconvertible, as_dict, as_list, dig
from saarthi_mcp.wire import Json

_CODEX_APPROVALS = {"approve": "allow", "prompt": "ask", "writes": "ask", "auto": None}
_OAUTH_NAMES = {
    "scope": "scopes",
    "client_id": "clientId",
    "client_secret": "clientSecret",
    "callback_port": "callbackPort",
    "redirect_uri": "redirectUri",
}
_OPENCODE_CALLBACK_PORT = 19876


def unchanged(fields: Json) -> Iterator[str]:
    yield from ()


def claude_code(fields: Json) -> Iterator[str]:
    if port := dig(fields, "oauth", "callbackPort"):
        # The address that its clients are registered with.
        fields["oauth"] = {"redirectUri": f"http://localhost:{port}/callback", **fields["oauth"]}
    yield from ()


def cline(fields: Json) -> Iterator[str]:
    if fields.pop("oauth", None):
        yield "Its saved sign-in is not imported. Sign in again."


def codex(fields: Json) -> Iterator[str]:
    for key in ("environment_id", "experimental_environment"):
        if fields.pop(key, "local") != "local":
            raise Unconvertible(f'Its "{key}" runs it somewhere else, and Saarthi would run it on this machine.')
    if isinstance(milliseconds := fields.get("startup_timeout_ms"), int):
        del fields["startup_timeout_ms"]
        fields.setdefault("connectTimeout", milliseconds / 1000)
    if "oauth" in fields or "scopes" in fields:
        fields["oauth"] = _renamed(as_dict(fields.get("oauth")), {**_OAUTH_NAMES, "callback_url": "redirectUri"})
        fields["oauth"] |= {"scopes": fields.pop("scopes")} if "scopes" in fields else {}
    _refuse_star(fields, "enabled_tools")
    yield from _codex_variables(fields)
    yield from _codex_approvals(fields)


def _codex_variables(fields: Json) -> Iterator[str]:
    named = (as_dict(each).get("name", each) for each in as_list(fields.pop("env_vars", None)))
    if passed := [str(name) for name in named if str(name) not in as_dict(fields.get("env"))]:
        _add(fields, "env", {name: f"${{env:{name}:-}}" for name in passed})
        yield f"Passed on from the environment, and empty where unset: {', '.join(passed)}."
    from_variables = as_dict(fields.pop("env_http_headers", None))
    _add(fields, "headers", {header: f"${{env:{name}}}" for header, name in from_variables.items()})
    if token := fields.pop("bearer_token_env_var", None):
        _add(fields, "headers", {"Authorization": f"Bearer ${{env:{token}}}"})


def _codex_approvals(fields: Json) -> Iterator[str]:
    modes = [fields.pop("default_tools_approval_mode", "auto")]
    if for_all := _codex_permission(modes[0]):
        fields["permission"] = for_all
    for tool, settings in as_dict(fields.pop("tools", None)).items():
        rest = dict(as_dict(settings))
        if rest.pop("enabled", True) is not True:
            _add(fields, "tools", {tool: {"permission": "deny"}})
        elif mode := rest.pop("approval_mode", None):
            modes.append(mode)
            # "auto" may ask, so it must not fall back on the server's "allow".
            _add(fields, "tools", {tool: {"permission": _codex_permission(mode) or "ask"}})
        yield from (f'"tools.{tool}.{key}" cannot be carried over.' for key in rest)
    if "writes" in modes:
        yield 'The approval mode "writes" became "ask", which asks about tools that only read, too.'


def _codex_permission(mode: Any) -> str | None:
    if str(mode) not in _CODEX_APPROVALS:
        raise Unconvertible(f'Its approval mode "{mode}" is unknown. Add the server by hand.')
    return _CODEX_APPROVALS[mode]


def gemini(fields: Json) -> Iterator[str]:
    if "httpUrl" in fields:
        if "url" in fields:
            yield '"url" was left out, as the "httpUrl" wins.'
        fields |= {"type": "streamable-http", "url": fields.pop("httpUrl")}
    if (provider := fields.pop("authProviderType", "dynamic_discovery")) != "dynamic_discovery":
        raise Unconvertible(f'It signs in with "{provider}", which Saarthi does not have.')
    _refuse_star(fields, "includeTools")
    if isinstance(included := fields.get("includeTools"), list):
        # Gemini CLI ignores what follows a name in brackets.
        fields["includeTools"] = [str(name).partition("(")[0] for name in included]
    if dig(fields, "oauth", "enabled") is True:
        fields["oauth"] = {key: value for key, value in fields["oauth"].items() if key != "enabled"}


def opencode(fields: Json) -> Iterator[str]:
    if (words := fields.get("command")) and isinstance(words, list):
        fields |= {"command": words[0], "args": words[1:]}
    if isinstance(timeouts := fields.get("timeout"), dict):
        del fields["timeout"]
        known = {"startup": "connectTimeout", "execution": "timeout", "request": "timeout"}
        fields |= {known.get(key, f"timeout.{key}"): value for key, value in timeouts.items()}
    if fields.get("oauth") is False:
        yield '"oauth": false cannot be carried over. Saarthi offers a sign-in if the server asks for one.'
    oauth = fields["oauth"] = _renamed(as_dict(fields.get("oauth")), _OAUTH_NAMES)
    if "clientId" in oauth:
        port = oauth.get("callbackPort", _OPENCODE_CALLBACK_PORT)
        oauth.setdefault("redirectUri", f"http://127.0.0.1:{port}/mcp/oauth/callback")


def goose(fields: Json) -> Iterator[str]:
    if fields.get("type") in ("builtin", "platform", "frontend", "inline_python"):
        raise Unconvertible("It runs inside Goose, so there is nothing to import.")
    for label in ("name", "display_name", "bundled"):
        fields.pop(label, None)
    if fields.get("available_tools") == []:
        del fields["available_tools"]
    secrets = [str(name) for name in as_list(fields.pop("env_keys", None))]
    if "url" in fields:
        # Their values are in the address and the headers by now.
        fields.pop("env", None)
    else:
        _add(fields, "env", {name: f"${{{name}}}" for name in secrets})
    yield from (f"Goose keeps {name} to itself. Set it with: saarthi-mcp secret set {name}" for name in secrets)


def kiro(fields: Json) -> Iterator[str]:
    if scopes := fields.pop("oauthScopes", None):
        _add(fields, "oauth", {"scopes": scopes})
    yield from ()


def _refuse_star(fields: Json, key: str) -> None:
    if fields.get(key) == ["*"]:
        raise Unconvertible(f'The "*" in "{key}" matches no tool there. Remove the list, or name the tools.')


def _renamed(fields: Json, names: dict[str, str]) -> Json:
    return {names.get(key, key): value for key, value in fields.items()}


def _add(fields: Json, key: str, members: Json) -> None:
    """A field of the wrong type stays as it is, for the checks to report."""
    if members and isinstance(held := fields.get(key, {}), dict):
        fields[key] = held | members
