"""Signing in to remote servers. A browser opens only from `login`."""

import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace

from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.config.values.secret_spotting import vault_name
from saarthi_mcp.config.values.urls import url_fault
from saarthi_mcp.connections.failure import SignInNeeded
from saarthi_mcp.connections.token_file import set_aside_if_damaged
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.reloading import reads_afresh, writes
from saarthi_mcp.host.signin import sign_out
from saarthi_mcp.host.signin.sign_in_check import OFFLINE_SCOPE, runnable_remote, survey, written_remote
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.views import ExtraName, LinkResult, SavedSignIn, SignInResult, with_optional
from saarthi_mcp.storage.sign_ins import sign_in_key
from saarthi_mcp.wire import Json

_OWN_CREDENTIALS = '"{}" signs in with the credentials in its entry.'


@reads_afresh
@writes
async def login(
    host: Host,
    name: str,
    scopes: Sequence[str] | None,
    open_url: Callable[[str], Awaitable[None]],
    without: Collection[ExtraName] = (),
) -> SignInResult:
    sign_ins = host.sign_in_service
    launch = runnable_remote(host, name)
    if _has_own_credentials(launch):
        raise SaarthiError(
            "invalidArguments", f"{_OWN_CREDENTIALS.format(name)} Check them with: saarthi-mcp test {name}"
        )
    found = await survey(host, launch, host.definition(name))
    if found.discovery is None:
        raise SaarthiError("invalidArguments", f'"{name}" does not ask for a sign-in. Use it as it is.')
    from saarthi_mcp.connections.sdk import oauth
    from saarthi_mcp.connections.sdk.login import Login

    chosen = [each["scope"] for each in found.scopes] if scopes is None else list(scopes)
    stays = "staySignedIn" not in without
    chosen = [scope for scope in chosen if stays or scope != OFFLINE_SCOPE]
    issuer, record = found.discovery.authorization_server.issuer, sign_ins.record(launch)
    key, token_folder = host.vault.key, sign_ins.token_folder(record)
    damaged = set_aside_if_damaged(token_folder.folder)
    token_folder = replace(token_folder, key=lambda: key)
    attempt = Login(oauth.for_sign_in(launch, token_folder, stays, found.discovery, found.challenge), issuer)
    try:
        async with sign_ins.attempting(name, attempt):
            # Read again, as the attempt that this one ended may have noted its port.
            record = sign_ins.record(launch)
            tokens = await attempt.run(chosen, found.challenge, record and record.port, open_url)
    finally:
        if attempt.port:
            with sign_ins.changing(launch) as saved:
                saved.port = attempt.port
    expires_at = None if tokens.refresh_token else tokens.expires_at
    with sign_ins.changing(launch) as saved:
        saved.signed_in_at, saved.expires_at, saved.issuer = time.time(), expires_at, issuer
        saved.sealed_url = host.vault.seal(launch.signs_in_at.url)
        saved.scopes, saved.wanted_scopes = list(tokens.scopes or chosen), []
    dropped = [each["scope"] for each in found.scopes if each["askedByServer"] and each["scope"] not in chosen]
    warnings = [f'The server asked for the scope "{scope}". Without it, some tools may fail.' for scope in dropped]
    if launch.uses_company_sign_in and (refusal := await oauth.why_no_token(launch, token_folder)):
        warnings.append(host.masker.text(f'You are signed in, but "{name}" cannot be used yet. {refusal}'))
    if damaged:
        warnings.append(sign_out.moved_aside(damaged))
    return with_optional({"scopes": saved.scopes, "warnings": warnings}, expiresAt=expires_at)


def _has_own_credentials(launch: RemoteLaunch) -> bool:
    return launch.authorizes_itself or launch.oauth.is_unattended


async def finish_login(host: Host, name: str, address: str) -> None:
    attempt = host.sign_in_service.in_progress.get(name)
    if attempt is None:
        raise SaarthiError("invalidArguments", f'No sign-in to "{name}" is in progress. Start one first.')
    await attempt.finish(address)


def list_sign_ins(host: Host, server: str | None = None) -> list[SavedSignIn]:
    """With `server`, only those that it could be linked to."""
    users = {
        name: sign_in_key(each.launch)
        for name, each in host.definitions.items()
        if isinstance(each.launch, RemoteLaunch)
    }
    launch = None if server is None else written_remote(host, server)
    return [
        with_optional(
            {"url": record.url, "scopes": record.scopes, "servers": [name for name in users if users[name] == key]},
            connection=record.connection,
            expiresAt=record.expires_at,
        )
        for key, record in host.sign_in_service.store.read().records.items()
        if record.signed_in_at and (launch is None or key == sign_in_key(_named(launch, record.connection)))
    ]


@reads_afresh
def link_sign_in(host: Host, name: str, connection: str | None, url: str | None = None) -> LinkResult:
    """A sign-in is kept by address and name together, so a name can never carry a token to another server."""
    sign_ins, launch = host.sign_in_service, _named(written_remote(host, name), connection)
    record, address = sign_ins.record(launch), sign_ins.shown_url(launch.signs_in_at.url)
    is_saved = bool(record and record.signed_in_at)
    which = f'sign-in named "{connection}"' if connection else "unnamed sign-in"
    if url is not None and (fault := url_fault(url)):
        raise SaarthiError("invalidArguments", f"The URL {fault}.")
    if url is not None and _has_own_credentials(launch):
        raise SaarthiError("invalidArguments", f"{_OWN_CREDENTIALS.format(name)} Remove them to link it.")
    if url is not None and not (is_saved and sign_ins.shown_url(url) == address):
        cause = f"its exact address has no {which}"
        if sign_ins.shown_url(url) != address:
            cause = f"that sign-in is for {sign_ins.shown_url(url)}, and its address is {address}"
        raise SaarthiError("invalidArguments", f'"{name}" was not linked: {cause}.\nNext: saarthi-mcp login {name}')
    _update_oauth(host, name, {"connection": connection})
    if _has_own_credentials(launch):
        return {"signedIn": False, "message": f"{_OWN_CREDENTIALS.format(name)} Remove them to use the {which}."}
    if is_saved:
        return {"signedIn": True, "message": f"{name} now uses the {which}."}
    return {"signedIn": False, "message": f"{name} is not signed in: there is no {which} for {address} yet."}


def _named(launch: RemoteLaunch, connection: str | None) -> RemoteLaunch:
    return replace(launch, oauth=launch.oauth.model_copy(update={"connection": connection}))


@reads_afresh
def set_client(host: Host, name: str, client_id: str | None, secret: str | None) -> None:
    oauth, reference = host.definition(name).config.oauth, None
    # Where there is an identity provider, the browser signs in with its client, which the entry cannot do without.
    at_provider = bool(oauth and oauth.identity_provider)
    if not client_id and (at_provider or not (oauth and (oauth.client_id or oauth.client_secret))):
        return
    if client_id and secret:
        from saarthi_mcp.host.manage import adding

        stored_as = adding.store_secret(host, Secret(vault_name(f"{host.definition(name).name}_CLIENT_SECRET"), secret))
        reference = f"${{secret:{stored_as}}}"
    _update_oauth(host, name, {"clientId": client_id or None, "clientSecret": reference}, at_provider=at_provider)


def _update_oauth(host: Host, name: str, fields: Json, *, at_provider: bool = False) -> None:
    def merged(old: object, new: Json) -> Json | None:
        both = (old if isinstance(old, dict) else {}) | new
        return {key: value for key, value in both.items() if value is not None} or None

    def change(entry: Json) -> Json:
        oauth = merged(entry.get("oauth"), {}) or {}
        new = {"identityProvider": merged(oauth.get("identityProvider"), fields)} if at_provider else fields
        return {"oauth": merged(oauth, new)}

    editing.update_server_with(host, name, change)


def require_scopes(host: Host, definition: Definition, scopes: Sequence[str]) -> None:
    # A company sign-in has the provider's scopes. The server's are fetched when it asks for them.
    if definition.config.oauth and definition.config.oauth.identity_provider:
        return
    record = host.sign_in_service.record(definition.launch)
    if record and record.signed_in_at and (missing := [scope for scope in scopes if scope not in record.scopes]):
        need = SignInNeeded(
            "This tool needs more than the sign-in allows.", {"error": "insufficient_scope", "scope": " ".join(missing)}
        )
        raise report_need(host, definition.name, need)


def report_need(host: Host, name: str, need: SignInNeeded) -> SaarthiError:
    """Shows the need on the server, and keeps the scopes for the next sign-in from any front end."""
    connection, wanted = host.connections.get(name), need.challenge.get("scope", "").split()
    if wanted and need.for_more_scopes:
        need = SignInNeeded(f"The server needs more scopes: {', '.join(wanted)}. Sign in again.", need.challenge)
    if connection and isinstance(connection.launch, RemoteLaunch):
        with host.sign_in_service.changing(connection.launch) as saved:
            saved.wanted_scopes = list(dict.fromkeys([*saved.wanted_scopes, *wanted]))
        connection.want_sign_in(need)
    return SaarthiError("unavailable", f'"{name}": {need.message}\nNext: saarthi-mcp login {name}')


# The released names.
logout, logout_saved = sign_out.logout, sign_out.logout_saved
